//! [`Font`]: the type and the names of a TrueType, OpenType, WOFF or WOFF2 file.

use encoding_rs::{MACINTOSH, UTF_16BE};
use std::io::{self, Read};

/// Of the tables together, once unpacked.
const MAX_UNPACKED_BYTES: u64 = 256 << 20;
const MAX_NAME_TABLE_BYTES: usize = 4 << 20;
const MAX_NAME_CHARACTERS: usize = 100;
/// The numbers of names. The first of each pair spans all weights, and not every font has it.
const FAMILY: [usize; 2] = [16, 1];
const STYLE: [usize; 2] = [17, 2];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Font {
    pub mime_type: &'static str,
    pub extension: &'static str,
    /// A font for the web may have had its names taken out. A collection has those of its first font.
    pub family: Option<String>,
    /// Such as `Bold Italic`.
    pub style: Option<String>,
}

/// The media type and the extension.
fn type_of(header: &[u8]) -> Option<(&'static str, &'static str)> {
    // A text may start with the same letters, but no font has 256 tables.
    let has_few_tables = header.get(4) == Some(&0);
    match header.get(..4)? {
        b"\0\x01\0\0" | b"true" if has_few_tables => Some(("font/ttf", "ttf")),
        b"OTTO" if has_few_tables => Some(("font/otf", "otf")),
        b"ttcf" => Some(("font/collection", "ttc")),
        b"wOFF" => Some(("font/woff", "woff")),
        b"wOF2" => Some(("font/woff2", "woff2")),
        _ => None,
    }
}

impl Font {
    /// Whether a file that starts with these bytes claims to be a font.
    pub fn starts(header: &[u8]) -> bool {
        type_of(header).is_some()
    }

    /// None unless all of its tables are there.
    pub fn read(file: &[u8]) -> Option<Self> {
        let (mime_type, extension) = type_of(file)?;
        let names = match extension {
            "woff2" => woff2_names(file),
            "woff" => woff_names(file),
            "ttc" => plain_names(file, number(file, 12, 4)?),
            _ => plain_names(file, 0),
        }?;
        let first = |ids: [usize; 2]| ids.into_iter().find_map(|id| name(&names, id));
        Some(Self { mime_type, extension, family: first(FAMILY), style: first(STYLE) })
    }
}

fn part(bytes: &[u8], at: usize, length: usize) -> Option<&[u8]> {
    bytes.get(at..)?.get(..length)
}

fn number(bytes: &[u8], at: usize, length: usize) -> Option<usize> {
    Some(part(bytes, at, length)?.iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte)))
}

/// The `name` table and its record. Each record starts with a tag, and has an offset and a length from `place` on.
fn name_table<'a>(file: &'a [u8], records: &'a [u8], size: usize, place: usize) -> Option<(&'a [u8], &'a [u8])> {
    let table = |record| Some((part(file, number(record, place, 4)?, number(record, place + 4, 4)?)?, record));
    let tables = records.chunks_exact(size).map(table).collect::<Option<Vec<_>>>()?;
    let find = |tag: &[u8]| tables.iter().copied().find(|(_, record)| record.starts_with(tag));
    find(b"cmap").and(find(b"name"))
}

fn plain_names(file: &[u8], start: usize) -> Option<Vec<u8>> {
    let header = file.get(start..)?;
    Some(name_table(file, part(header, 12, 16 * number(header, 4, 2)?)?, 16, 8)?.0.to_vec())
}

fn woff_names(file: &[u8]) -> Option<Vec<u8>> {
    let (packed, record) = name_table(file, part(file, 44, 20 * number(file, 12, 2)?)?, 20, 4)?;
    let length = number(record, 12, 4)?;
    if length == packed.len() { Some(packed.to_vec()) } else { take(flate2::read::ZlibDecoder::new(packed), length) }
}

/// All tables are one Brotli stream, in the order of a directory whose entries vary in length.
fn woff2_names(file: &[u8]) -> Option<Vec<u8>> {
    const NAME: u8 = 5;
    const GLYF: u8 = 10;
    const LOCA: u8 = 11;
    const OWN_TAG: u8 = 63;
    let (mut rest, mut total, mut found) = (file.get(48..)?, 0, None);
    for _ in 0..number(file, 12, 2)? {
        let flags = *rest.split_off_first()?;
        let (tag, transform) = (flags & 63, flags >> 6);
        let is_name = if tag == OWN_TAG { rest.split_off(..4)? == b"name" } else { tag == NAME };
        let is_transformed = transform != if [GLYF, LOCA].contains(&tag) { 3 } else { 0 };
        let original = base128(&mut rest)?;
        let length = if is_transformed { base128(&mut rest)? } else { original };
        found = found.or(is_name.then_some((total, length)));
        total += length;
    }
    let (start, length) = found.filter(|_| total <= MAX_UNPACKED_BYTES)?;
    let mut tables = brotli_decompressor::Decompressor::new(part(rest, 0, number(file, 20, 4)?)?, 1 << 16);
    io::copy(&mut tables.by_ref().take(start), &mut io::sink()).ok()?;
    take(tables, usize::try_from(length).ok()?)
}

fn base128(rest: &mut &[u8]) -> Option<u64> {
    let length = rest.iter().take(5).position(|byte| byte & 128 == 0)? + 1;
    Some(rest.split_off(..length)?.iter().fold(0, |sum, byte| sum << 7 | u64::from(byte & 127)))
}

fn take(mut source: impl Read, length: usize) -> Option<Vec<u8>> {
    let mut bytes = (length <= MAX_NAME_TABLE_BYTES).then(|| vec![0; length])?;
    source.read_exact(&mut bytes).ok().map(|()| bytes)
}

/// In English, if it has that.
fn name(table: &[u8], id: usize) -> Option<String> {
    let (records, texts) = (part(table, 6, 12 * number(table, 2, 2)?)?, table.get(number(table, 4, 2)?..)?);
    let ranked = records.chunks_exact(12).filter(|record| number(record, 6, 2) == Some(id)).filter_map(|record| {
        let field = |index: usize| number(record, 2 * index, 2);
        // The platform, its encoding and the language.
        let (rank, encoding) = match (field(0)?, field(1)?, field(2)?) {
            (3, 0 | 1 | 10, 0x409) => (0, UTF_16BE),
            (1, 0, 0) => (1, MACINTOSH),
            (0, ..) | (3, 0 | 1 | 10, _) => (2, UTF_16BE),
            _ => return None,
        };
        Some((rank, encoding, part(texts, field(5)?, field(4)?)?))
    });
    let (_, encoding, bytes) = ranked.min_by_key(|(rank, ..)| *rank)?;
    let text = encoding.decode(bytes).0;
    let plain: String = text.trim().chars().filter(|c| !c.is_control()).take(MAX_NAME_CHARACTERS).collect();
    (!plain.is_empty()).then_some(plain)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    /// A TrueType file whose names are each a language, a number and a text.
    fn font(names: &[(usize, usize, &str)]) -> Vec<u8> {
        let words = |all: &[usize]| all.iter().flat_map(|&word| (word as u16).to_be_bytes()).collect::<Vec<_>>();
        let (mut table, mut texts) = (words(&[0, names.len(), 6 + 12 * names.len()]), Vec::new());
        for &(language, id, text) in names {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            table.extend(words(&[3, 1, language, id, bytes.len(), texts.len()]));
            texts.extend(bytes);
        }
        table.extend(texts);
        let record = |tag: &[u8], length| [tag, &words(&[0, 0, 0, 44, 0, length])].concat();
        [words(&[1, 0, 2, 0, 0, 0]), record(b"cmap", 0), record(b"name", table.len()), table].concat()
    }

    #[test]
    fn the_family_is_the_one_of_all_weights_in_english_if_it_can_be() {
        let names = |all: &[_]| Font::read(&font(all)).map(|font| (font.family, font.style)).unwrap();
        let weighted = [(0x409, 1, "Acme Light"), (0x804, 16, "黑体"), (0x409, 16, "Acme"), (0x409, 17, "Light")];
        assert_eq!(names(&weighted), (Some("Acme".into()), Some("Light".into())));
        assert_eq!(names(&[(0x804, 1, "黑体")]), (Some("黑体".into()), None));
        assert_eq!(names(&[]), (None, None));
    }

    #[test]
    fn a_font_that_is_cut_short_is_refused_and_a_text_is_none() {
        let whole = font(&[(0x409, 1, "Acme")]);
        assert!((0..whole.len()).all(|end| Font::read(&whole[..end]).is_none()));
        assert!(Font::starts(&whole) && !Font::starts(b"true, false") && !Font::starts(b"OTTO said"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_changed_byte_gives_a_refusal_or_a_plain_name(at in 4..70_usize, byte: u8, tag in "ttcf|wOFF|wOF2|OTTO") {
            let mut file = font(&[(0x409, 1, "Acme")]);
            file[..4].copy_from_slice(tag.as_bytes());
            file[at] = byte;
            prop_assert!(Font::read(&file).and_then(|font| font.family).is_none_or(|name| !name.contains(char::is_control)));
        }
    }
}
