//! [`add_repeats`]: the frames that an encoder was spared, put into its MP4.

use crate::skip::Skipper;
use mp4_atom::{Atom, Codec, Header, Mdat, Moov, ReadAtom, ReadFrom, Stco, StscEntry, StszSamples, SttsEntry, WriteTo};
use std::fs::File;
use std::io::{BufWriter, Error, Read, Result, Seek, SeekFrom, Write};
use std::path::Path;

/// Of a box with a 64-bit size.
const LONG_HEADER: u64 = 16;

fn unexpected(what: &str) -> Error {
    Error::other(format!("FFmpeg wrote an MP4 with {what}"))
}

/// Has each picture of an MP4 show for so many frames, of `ticks` each. The file has one track, whose samples lie in
/// order before its index.
pub(crate) fn add_repeats(path: &Path, counts: &[u32], ticks: u32) -> Result<()> {
    let mut source = File::open(path)?;
    let mut index = read_index(&mut source)?;
    let [track] = &mut index.trak[..] else { return Err(unexpected("several tracks")) };
    let table = &mut track.mdia.minf.stbl;
    let [Codec::Avc1(codec)] = &table.stsd.codecs[..] else { return Err(unexpected("no H.264")) };
    let ([sequence], [picture]) = (&codec.avcc.sequence_parameter_sets[..], &codec.avcc.picture_parameter_sets[..])
    else {
        return Err(unexpected("several parameter sets"));
    };
    let mut skipper = Skipper::new(sequence, picture)?;
    let encoded = match &table.stsz.samples {
        StszSamples::Identical { count, size } => vec![*size; *count as usize],
        StszSamples::Different { sizes } => sizes.clone(),
    };
    if encoded.len() != counts.len() {
        return Err(unexpected(&format!("{} of its {} pictures", encoded.len(), counts.len())));
    }

    let fuller = path.with_extension("fuller");
    let mut target = BufWriter::new(File::create(&fuller)?);
    source.rewind()?;
    let start = copy_to_samples(&mut source, &mut target)?;
    let (mut sizes, mut numbers) = (Vec::new(), Vec::new());
    for (&size, &count) in encoded.iter().zip(counts) {
        let mut sample = vec![0; size as usize];
        source.read_exact(&mut sample)?;
        numbers.push(sizes.len() as u32 + 1);
        for turn in 0..count {
            let own = if turn == 0 { skipper.pass(&sample) } else { skipper.repeat() }?;
            sizes.push(own.len() as u32);
            target.write_all(&own)?;
        }
    }
    let (frames, length) = (sizes.len() as u32, target.stream_position()? - start);

    // With no list of key frames, every sample is one.
    let keys = table.stss.take().map_or(numbers.clone(), |keys| {
        keys.entries.iter().filter_map(|key| numbers.get(key.wrapping_sub(1) as usize).copied()).collect()
    });
    table.stss = Some(mp4_atom::Stss { entries: keys });
    table.stsz.samples = StszSamples::Different { sizes };
    table.stts.entries = vec![SttsEntry { sample_count: frames, sample_delta: ticks }];
    table.stsc.entries = vec![StscEntry { first_chunk: 1, samples_per_chunk: frames, sample_description_index: 1 }];
    (table.stco, table.co64) = (Some(Stco { entries: vec![(start + LONG_HEADER) as u32] }), None);
    let duration = u64::from(frames) * u64::from(ticks);
    (track.mdia.mdhd.duration, track.tkhd.duration, track.edts) = (duration, duration, None);
    (index.mvhd.timescale, index.mvhd.duration) = (track.mdia.mdhd.timescale, duration);
    index.write_to(&mut target).map_err(Error::other)?;
    target.seek(SeekFrom::Start(start + 8))?;
    target.write_all(&length.to_be_bytes())?;
    target.flush()?;
    std::fs::rename(fuller, path)
}

/// Leaves the file just after the header of the next box of this kind, and gives that header and where it began.
fn find(file: &mut File, kind: mp4_atom::FourCC) -> Result<(Header, u64)> {
    loop {
        let (start, header) = (file.stream_position()?, Header::read_from(file).map_err(Error::other)?);
        if header.kind == kind {
            return Ok((header, start));
        }
        file.seek_relative(header.size.ok_or_else(|| unexpected("a box of no size"))? as i64)?;
    }
}

fn read_index(file: &mut File) -> Result<Moov> {
    let (header, _) = find(file, Moov::KIND)?;
    Moov::read_atom(&header, file).map_err(Error::other)
}

/// Copies what comes before the box of samples, and begins that box with its size left open. Gives where it begins.
fn copy_to_samples(source: &mut File, target: &mut impl Write) -> Result<u64> {
    let (_, start) = find(source, Mdat::KIND)?;
    let mut head = vec![0; start as usize];
    std::os::unix::fs::FileExt::read_exact_at(source, &mut head, 0)?;
    target.write_all(&[&head[..], b"\0\0\0\x01mdat", &[0; 8]].concat()).map(|()| start)
}
