//! [`Pattern`]: the names of a batch's files, which a cell fills in and never leads out of.

use motionbox_model::Size;
use unicode_normalization::UnicodeNormalization;

/// In bytes. File systems take 255.
const MAX_CELL: usize = 100;
const MAX_NAME: usize = 250;
/// What turns the direction of text, and so could disguise an extension.
const DIRECTIONS: [std::ops::RangeInclusive<char>; 2] = ['\u{202a}'..='\u{202e}', '\u{2066}'..='\u{2069}'];

/// Such as `{team}/{name}.mp4`.
pub(super) struct Pattern<'a> {
    /// Each field, with the text before it.
    pub fields: Vec<(&'a str, &'a str)>,
    end: &'a str,
}

/// Without what Linux, macOS or Windows refuses in a name or reads as a path, and what a shell's programs take for a flag.
pub(super) fn plain(text: &str) -> String {
    let is_refused = |c: char| {
        c.is_control()
            || c.is_whitespace()
            || "/\\:*?\"<>|".contains(c)
            || DIRECTIONS.iter().any(|all| all.contains(&c))
    };
    let text: String = text.nfc().collect();
    let text = text.split(is_refused).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let text = text.trim_start_matches(['.', ' ', '-']);
    text[..text.floor_char_boundary(MAX_CELL)].trim_end_matches(['.', ' ']).to_owned()
}

/// The same for names that some file system takes for one.
pub(super) fn folded(name: &str) -> String {
    name.nfd().flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

impl<'a> Pattern<'a> {
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let (mut fields, mut end) = (Vec::new(), text);
        while let Some((before, rest)) = end.split_once('{') {
            let (field, after) = rest.split_once('}').ok_or_else(|| format!("{text} has a {{ that is never closed"))?;
            fields.push((before, field.trim()));
            end = after;
        }
        let is_plain = end.contains('.') && text.split('/').all(|name| !name.is_empty() && !name.starts_with('.'));
        let refusal = || format!("{text} needs an extension, and none of its names may begin with a dot");
        is_plain.then_some(Self { fields, end }).ok_or_else(refusal)
    }

    /// `text_of` gives each field's text. A `size` is put before the extension.
    pub fn fill(&self, text_of: impl Fn(&str) -> String, size: Option<Size>) -> Result<String, String> {
        let mut name = String::new();
        for (before, field) in &self.fields {
            let text = Some(plain(&text_of(field))).filter(|text| !text.is_empty());
            name.extend([before, &*text.ok_or_else(|| format!("its {field} has nothing to name a file with"))?]);
        }
        let (stem, extension) = self.end.rsplit_once('.').expect("it was parsed with one");
        name += &format!("{stem}{}.{extension}", size.map(|size| format!("-{size}")).unwrap_or_default());
        let fits = name.split('/').all(|part| part.len() <= MAX_NAME);
        fits.then_some(name).ok_or_else(|| format!("its file's name would have over {MAX_NAME} bytes"))
    }
}
