//! [`Skipper`]: H.264 pictures that only say "as before", put among those of a stream. Clauses are those of ITU-T H.264.

use h264_reader::Context;
use h264_reader::nal::pps::PicParameterSet;
use h264_reader::nal::sps::{FrameMbsFlags, PicOrderCntType, SeqParameterSet};
use h264_reader::rbsp::{BitRead, BitReader, BitWrite, BitWriter, ByteWriter, decode_nal};
use std::io::{Error, Result, Write};

/// The types of NAL unit that hold a slice, and the header of one that later pictures refer to.
const SLICE: u8 = 1;
const IDR_SLICE: u8 = 5;
const REFERENCE_SLICE: u8 = 0x40 | SLICE;

/// Takes a stream's samples in order. A sample is NAL units, each after its length in four bytes.
///
/// A picture whose every macroblock is skipped is an exact copy of the one before. So where each picture refers only
/// to the last, those that follow a copy decode as they did, once they are renumbered.
pub(crate) struct Skipper {
    sequence: SeqParameterSet,
    picture: PicParameterSet,
    /// The last picture's `frame_num`, before it wraps.
    number: u32,
}

fn malformed(error: impl std::fmt::Debug) -> Error {
    Error::other(format!("{error:?}"))
}

impl Skipper {
    /// From the stream's parameter sets. It refuses one in which a copy would change other pictures, or needs CABAC.
    pub fn new(sequence: &[u8], picture: &[u8]) -> Result<Self> {
        let sequence = SeqParameterSet::from_bits(BitReader::new(&*decode_nal(sequence)?)).map_err(malformed)?;
        let mut context = Context::new();
        context.put_seq_param_set(sequence.clone());
        let picture =
            PicParameterSet::from_bits(&context, BitReader::new(&*decode_nal(picture)?)).map_err(malformed)?;
        let is_plain = sequence.max_num_ref_frames == 1
            && sequence.pic_order_cnt == PicOrderCntType::TypeTwo
            && sequence.frame_mbs_flags == FrameMbsFlags::Frames
            && picture.deblocking_filter_control_present_flag
            && !(picture.entropy_coding_mode_flag || picture.weighted_pred_flag);
        let skipper = is_plain.then_some(Self { sequence, picture, number: 0 });
        skipper.ok_or_else(|| Error::other("x264 did not keep to the settings that it was given"))
    }

    fn number_bits(&self) -> u32 {
        self.sequence.log2_max_frame_num().into()
    }

    /// The encoder's next sample, renumbered.
    pub fn pass(&mut self, mut sample: &[u8]) -> Result<Vec<u8>> {
        let mut passed = Vec::with_capacity(sample.len());
        self.number += 1;
        while let Some((length, rest)) = sample.split_first_chunk() {
            let length = u32::from_be_bytes(*length) as usize;
            let (unit, rest) = rest.split_at_checked(length).ok_or_else(|| Error::other("a sample is cut short"))?;
            let kind = unit.first().map(|header| header & 0x1f);
            if kind == Some(IDR_SLICE) {
                self.number = 0;
            }
            match kind {
                Some(SLICE) => add_unit(&mut passed, unit[0], &self.renumbered(decode_nal(unit)?.into_owned())?)?,
                _ => passed.extend_from_slice(&sample[..4 + length]),
            }
            sample = rest;
        }
        Ok(passed)
    }

    /// `frame_num` is a slice's fourth field (7.3.3).
    fn renumbered(&self, mut slice: Vec<u8>) -> Result<Vec<u8>> {
        let (mut fields, mut start) = (BitReader::new(&*slice), 0);
        for name in ["first_mb_in_slice", "slice_type", "pic_parameter_set_id"] {
            start += 2 * (fields.read_ue(name).map_err(malformed)? + 1).ilog2() + 1;
        }
        fields.skip(self.number_bits(), "frame_num").map_err(malformed)?;
        for (place, at) in (start..start + self.number_bits()).rev().enumerate() {
            let (byte, mask) = (&mut slice[at as usize / 8], 0x80 >> (at % 8));
            *byte = if self.number >> place & 1 == 1 { *byte | mask } else { *byte & !mask };
        }
        Ok(slice)
    }

    /// A sample that repeats the last: one P slice (7.3.3) whose data is one run of skips (7.3.4).
    pub fn repeat(&mut self) -> Result<Vec<u8>> {
        const ONLY_P_SLICES: u32 = 5;
        const NO_DEBLOCKING: u32 = 1;
        self.number += 1;
        let mut slice = BitWriter::new(Vec::new());
        for field in [0, ONLY_P_SLICES, self.picture.pic_parameter_set_id.id().into()] {
            slice.write_ue(field)?;
        }
        slice.write_var(self.number_bits(), self.number % (1 << self.number_bits()))?;
        // It changes neither the count of references, nor their order, nor how they are kept, nor the quantiser.
        slice.write::<3, u8>(0)?;
        slice.write_se(0)?;
        slice.write_ue(NO_DEBLOCKING)?;
        slice.write_ue(self.sequence.pic_size_in_map_units())?;
        slice.write_rbsp_trailing_bits()?;
        let mut sample = Vec::new();
        add_unit(&mut sample, REFERENCE_SLICE, &slice.into_writer()).map(|()| sample)
    }
}

fn add_unit(sample: &mut Vec<u8>, header: u8, payload: &[u8]) -> Result<()> {
    let mut escaped = ByteWriter::new(vec![header]);
    escaped.write_all(payload)?;
    let unit = escaped.into_writer();
    sample.extend((unit.len() as u32).to_be_bytes());
    sample.write_all(&unit)
}
