//! [`Svg`]: a drawing as a design tool saved it, or as it was copied out of a page.

use crate::MAX_BYTES;
use encoding_rs::{Encoding, UTF_8};
use std::borrow::Cow;
use std::io::Read;
use xmlparser::{ElementEnd, Token, Tokenizer};

const GZIP: &[u8] = &[0x1f, 0x8b];
const NAMESPACE: &str = r#" xmlns="http://www.w3.org/2000/svg""#;
const LINK_NAMESPACE: &str = r#" xmlns:xlink="http://www.w3.org/1999/xlink""#;
/// In CSS pixels.
const UNITS: [(&str, f64); 7] =
    [("px", 1.0), ("pt", 96.0 / 72.0), ("pc", 16.0), ("in", 96.0), ("cm", 96.0 / 2.54), ("mm", 96.0 / 25.4), ("", 1.0)];

#[derive(Debug, Clone, PartialEq)]
pub struct Svg {
    /// In pixels: as stated, or else that of its `viewBox`.
    pub size: Option<(u32, u32)>,
    /// What to store in its place, if a browser would not show the file as a picture.
    pub mended: Option<Vec<u8>>,
}

impl Svg {
    /// Whether a file that starts with these bytes has `svg` as its root.
    pub fn starts(header: &[u8]) -> bool {
        let bytes = unpacked(header);
        let text = decoded(&bytes).0;
        let root = Tokenizer::from(text.trim_start()).map_while(Result::ok).find_map(|token| match token {
            Token::ElementStart { local, .. } => Some(local),
            _ => None,
        });
        root.is_some_and(|name| name == "svg")
    }

    /// The error says what is wrong, and where.
    pub fn read(file: &[u8]) -> Result<Self, String> {
        let bytes = unpacked(file);
        let (whole, is_malformed) = decoded(&bytes);
        if is_malformed {
            return Err("its text is not in the encoding that it declares".into());
        }
        let text = whole.trim_start();
        let root = Root::of(text)?;
        let lacks = |name| root.attribute(name).is_none();
        let lacking = [
            (NAMESPACE, !root.has_prefix && lacks("xmlns")),
            (LINK_NAMESPACE, text.contains("xlink:href") && !text.contains("xmlns:xlink")),
        ];
        let added: String = lacking.iter().filter(|(_, is_lacking)| *is_lacking).map(|(words, _)| *words).collect();
        let follows_space = root.declaration_end > 0 && text.len() < whole.len();
        // The declaration goes, as the encoding that it names may no longer be true.
        let mended = (file.starts_with(GZIP) || follows_space || !added.is_empty())
            .then(|| [&text[root.declaration_end..root.name_end], &added, &text[root.name_end..]].concat());
        Ok(Self { size: root.size(), mended: mended.map(String::into_bytes) })
    }
}

/// As much as there is of a compressed drawing, an `.svgz`.
fn unpacked(file: &[u8]) -> Cow<'_, [u8]> {
    if !file.starts_with(GZIP) {
        return file.into();
    }
    let mut bytes = Vec::new();
    let _ = flate2::read::GzDecoder::new(file).take(MAX_BYTES).read_to_end(&mut bytes);
    bytes.into()
}

/// By its byte order mark, or else its declaration. The flag says whether some bytes were malformed.
fn decoded(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let declared = match Tokenizer::from(start.trim_start()).next() {
        Some(Ok(Token::Declaration { encoding: Some(label), .. })) => Encoding::for_label(label.as_bytes()),
        _ => None,
    };
    // A declaration that reads as ASCII is not UTF-16, whatever it says.
    let (text, _, is_malformed) = declared.map_or(UTF_8, Encoding::output_encoding).decode(bytes);
    (text, is_malformed)
}

#[derive(Default)]
struct Root<'a> {
    declaration_end: usize,
    name_end: usize,
    has_prefix: bool,
    /// Those without a prefix.
    attributes: Vec<(&'a str, &'a str)>,
}

impl<'a> Root<'a> {
    /// Fails unless all of the text is XML whose elements nest.
    fn of(text: &'a str) -> Result<Self, String> {
        let (mut root, mut open) = (Self::default(), Vec::new());
        for token in Tokenizer::from(text) {
            match token.map_err(|error| format!("line {} is not XML", error.pos().row))? {
                Token::Declaration { span, .. } => root.declaration_end = span.end(),
                Token::ElementStart { prefix, local, span } => {
                    if open.is_empty() {
                        (root.name_end, root.has_prefix) = (span.end(), !prefix.is_empty());
                    }
                    open.push((prefix.as_str(), local.as_str()));
                }
                Token::Attribute { prefix, local, value, .. } if open.len() == 1 && prefix.is_empty() => {
                    root.attributes.push((local.as_str(), value.as_str()));
                }
                Token::ElementEnd { end: ElementEnd::Empty, .. } => _ = open.pop(),
                Token::ElementEnd { end: ElementEnd::Close(prefix, local), span } => {
                    let expected = open.pop();
                    if expected != Some((prefix.as_str(), local.as_str())) {
                        let line = text[..span.start()].matches('\n').count() + 1;
                        return Err(format!("line {line} closes an element that is not the open one"));
                    }
                }
                _ => {}
            }
        }
        if root.name_end > 0 && open.is_empty() { Ok(root) } else { Err("it ends before its </svg>".into()) }
    }

    fn attribute(&self, name: &str) -> Option<&'a str> {
        self.attributes.iter().find(|(own, _)| *own == name).map(|(_, value)| value.trim())
    }

    fn size(&self) -> Option<(u32, u32)> {
        let length = |name| {
            let text = self.attribute(name)?;
            UNITS.iter().find_map(|(unit, pixels)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * pixels))
        };
        let numbers = self.attribute("viewBox").unwrap_or_default().split([' ', ',', '\t', '\n', '\r']);
        let view = match numbers.flat_map(str::parse).collect::<Vec<f64>>()[..] {
            [_, _, width, height] if width > 0.0 && height > 0.0 => Some((width, height)),
            _ => None,
        };
        let (width, height) = match (length("width"), length("height"), view) {
            (Some(width), Some(height), _) => (width, height),
            (Some(width), None, Some((across, down))) => (width, width * down / across),
            (None, Some(height), Some((across, down))) => (height * across / down, height),
            _ => view?,
        };
        (width > 0.0 && height > 0.0).then(|| ((width.round() as u32).max(1), (height.round() as u32).max(1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use std::io::Write;

    fn drawing(attributes: &str) -> String {
        format!("<svg{NAMESPACE} {attributes}><title>标志</title><rect width='9' height='9'/></svg>")
    }

    fn read(file: impl AsRef<[u8]>) -> Svg {
        assert!(Svg::starts(file.as_ref()));
        Svg::read(file.as_ref()).unwrap()
    }

    #[test]
    fn what_browsers_show_is_kept_as_it_is() {
        let plain = drawing("width='40' height='30'");
        let illustrator = format!(
            "<?xml version=\"1.0\" encoding=\"utf-8\"?>\r\n<!-- Generator: <b>Illustrator</b> -->\r\n<!DOCTYPE svg PUBLIC \"-//W3C//DTD SVG 1.1//EN\" \"svg11.dtd\" [\r\n\t<!ENTITY ns_svg \"http://www.w3.org/2000/svg\">\r\n]>\r\n{}\r\n",
            plain.replace(NAMESPACE, " xmlns=\"&ns_svg;\"")
        );
        let wide = format!("\u{feff}<?xml version='1.0' encoding='UTF-16'?>{plain}");
        let chinese = format!("<?xml version='1.0' encoding='GB2312'?>{plain}");
        for file in [
            format!("\n{plain}").into_bytes(),
            format!("\u{feff}{illustrator}").into_bytes(),
            wide.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            encoding_rs::GBK.encode(&chinese).0.into_owned(),
            b"<s:svg xmlns:s='http://www.w3.org/2000/svg' width='40' height='30'/>".to_vec(),
        ] {
            assert_eq!(read(file), Svg { size: Some((40, 30)), mended: None });
        }
    }

    #[test]
    fn what_browsers_refuse_as_a_picture_is_mended() {
        let plain = drawing("");
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(plain.as_bytes()).unwrap();
        let late = format!("\n<?xml version='1.0'?>{plain}");
        for file in [packer.finish().unwrap(), late.into_bytes(), plain.replace(NAMESPACE, "").into_bytes()] {
            assert_eq!(read(file).mended, Some(plain.clone().into_bytes()));
        }
        let linked = read("<svg><use xlink:href='#a'/></svg>").mended.unwrap();
        assert_eq!(linked, format!("<svg{NAMESPACE}{LINK_NAMESPACE}><use xlink:href='#a'/></svg>").as_bytes());
    }

    #[test]
    fn the_size_is_the_stated_one_or_that_of_the_view() {
        for (attributes, size) in [
            ("width='210mm' height='1in'", Some((794, 96))),
            ("width='12pt' height='7.6px' viewBox='0 0 1 1'", Some((16, 8))),
            ("width='100%' height='100%' viewBox='-5,-5, 24 12'", Some((24, 12))),
            ("width='48' viewBox='0 0 24 12'", Some((48, 24))),
            ("height='48' viewBox='0 0 24 12'", Some((96, 48))),
            ("width='1em'", None),
        ] {
            assert_eq!(read(drawing(attributes)).size, size, "{attributes}");
        }
    }

    #[test]
    fn other_markup_is_no_drawing_and_a_broken_one_is_refused() {
        for other in ["<!doctype html><svg/>", "<html><svg/></html>", "<?xml version='1.0'?><feed/>", "svg", ""] {
            assert!(!Svg::starts(other.as_bytes()), "{other}");
        }
        assert_eq!(Svg::read(b"<svg>\n<g>\n</svg>").unwrap_err(), "line 3 closes an element that is not the open one");
        assert_eq!(Svg::read(b"<svg>\n<g a=1/></svg>").unwrap_err(), "line 2 is not XML");
        assert!(Svg::read(b"<svg>\xe9</svg>").is_err());
        let whole = drawing("width='4'").into_bytes();
        assert!((0..whole.len()).all(|end| Svg::read(&whole[..end]).is_err()));
        assert!(
            Svg::read(format!("<svg>{}{}</svg>", "<g>".repeat(100_000), "</g>".repeat(100_000)).as_bytes()).is_ok()
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_mended_drawing_needs_no_more(start in "[ \n]{0,2}(<\\?xml version='1[.]0'\\?>)?(<!--é-->)?", inner in "[a-z封 ]{0,5}(<a xlink:href=''/>)?") {
            let mended = read(format!("{start}<svg width='3' height='2'>{inner}</svg>")).mended.unwrap();
            prop_assert_eq!(read(mended), Svg { size: Some((3, 2)), mended: None });
        }
    }
}
