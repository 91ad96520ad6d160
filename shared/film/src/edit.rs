//! Small edits to a page's source, which change no byte that they need not.

use crate::markup::Markup;
use crate::rewrite::{Edits, apply};
use lol_html::{RewriteStrSettings, element, rewrite_str};
use serde_json::Value;
use serde_json::value::RawValue;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

const DECLARATIONS: &str = "data-composition-variables";

/// Where an attribute's name and value lie in the page.
struct Written {
    name: Range<usize>,
    value: Option<Range<usize>>,
}

/// The attributes of the element with this index, and where a new one goes.
fn attributes(html: &str, index: usize) -> Option<(HashMap<String, Written>, usize)> {
    let (mut count, mut found) = (0, None);
    let settings =
        RewriteStrSettings::new().with_strict(false).append_element_content_handler(element!("*", |element| {
            if count == index {
                let written = element.attributes().iter().rev().filter_map(|attribute| {
                    let (name, value) = (attribute.name_source_location()?.bytes(), attribute.value_source_location());
                    Some((attribute.name(), Written { name, value: value.map(|value| value.bytes()) }))
                });
                found =
                    Some((written.collect(), element.source_location().bytes().start + 1 + element.tag_name().len()));
            }
            count += 1;
            Ok(())
        }));
    rewrite_str(html, settings).ok()?;
    found
}

fn quote_before(html: &str, value: &Range<usize>) -> Option<char> {
    html[..value.start].chars().next_back().filter(|before| ['"', '\''].contains(before))
}

fn escaped(text: &str, quote: char) -> String {
    text.replace('&', "&amp;").replace(quote, if quote == '"' { "&quot;" } else { "&#39;" })
}

/// Puts `text` in place of a `part` of an attribute's `value`.
fn replace(html: &str, value: Range<usize>, part: Range<usize>, text: &str) -> Edits {
    let is_bare = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-+".contains(c));
    match quote_before(html, &value) {
        Some(quote) => vec![(part, escaped(text, quote))],
        None if is_bare => vec![(part, text.to_owned())],
        None => {
            let [before, after] =
                [value.start..part.start, part.end..value.end].map(|side| html[side].replace('"', "&quot;"));
            vec![(value, format!("\"{before}{}{after}\"", escaped(text, '"')))]
        }
    }
}

/// `index` counts the page's start tags from 0. The names are plain and in lower case.
pub(crate) fn set_attributes(html: &str, index: usize, values: &BTreeMap<String, String>) -> Result<String, String> {
    let (written, name_end) = attributes(html, index).ok_or("the file has no such element")?;
    let edits = values.iter().flat_map(|(name, text)| match written.get(name) {
        Some(Written { value: Some(value), .. }) => replace(html, value.clone(), value.clone(), text),
        Some(Written { name, value: None }) => vec![(name.end..name.end, format!("=\"{}\"", escaped(text, '"')))],
        None => vec![(name_end..name_end, format!(" {name}=\"{}\"", escaped(text, '"')))],
    });
    Ok(apply(html, edits.collect()))
}

/// Where the byte at `offset` of the decoded text lies in `raw`.
fn raw_offset(raw: &str, offset: usize) -> usize {
    let edges: Vec<usize> =
        [0].into_iter().chain(raw.match_indices('&').map(|(at, _)| at)).chain([raw.len()]).collect();
    let mut passed = 0;
    // A piece is at most one entity, and then plain text.
    for piece in edges.windows(2) {
        let length = html_escape::decode_html_entities(&raw[piece[0]..piece[1]]).len();
        match offset - passed {
            0 => return piece[0],
            inside if inside < length => return piece[1] - (length - inside),
            _ => passed += length,
        }
    }
    raw.len()
}

/// The bytes of `json` that give way to a variable's new default, and what must come before it.
fn default_of(json: &str, id: &str) -> Option<(Range<usize>, &'static str)> {
    let start = |part: &RawValue| part.get().as_ptr().addr() - json.as_ptr().addr();
    serde_json::from_str::<Vec<&RawValue>>(json).ok()?.into_iter().rev().find_map(|entry| {
        let fields: HashMap<String, &RawValue> = serde_json::from_str(entry.get()).ok()?;
        let own =
            fields.get("id").filter(|own| serde_json::from_str::<String>(own.get()).is_ok_and(|own| own == id))?;
        Some(match fields.get("default") {
            Some(old) => (start(old)..start(old) + old.get().len(), ""),
            None => (start(own) + own.get().len()..start(own) + own.get().len(), r#","default":"#),
        })
    })
}

/// Changes the default of the declaration that counts: the root's, or else that of `<html>`.
pub fn set_default(html: &str, id: &str, value: &Value) -> Result<String, String> {
    let elements = Markup::parse(html).elements;
    let root = elements.iter().position(|element| element.attribute("data-composition-id").is_some());
    let top = elements.iter().position(|element| element.tag == "html");
    let edits = [root, top].into_iter().flatten().find_map(|index| {
        let whole = attributes(html, index)?.0.remove(DECLARATIONS)?.value?;
        let raw = &html[whole.clone()];
        let (part, lead) = default_of(&html_escape::decode_html_entities(raw), id)?;
        let part = whole.start + raw_offset(raw, part.start)..whole.start + raw_offset(raw, part.end);
        Some(replace(html, whole, part, &format!("{lead}{value}")))
    });
    Ok(apply(html, edits.ok_or_else(|| format!("the file declares no variable {id:?}"))?))
}

/// The line of the first element whose `data-om-id` is `target`.
pub fn line_of_target(html: &str, target: &str) -> Option<u32> {
    Markup::parse(html)
        .elements
        .iter()
        .find(|element| element.attribute("data-om-id") == Some(target))
        .map(|element| element.line)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    #[test]
    fn an_attribute_keeps_its_quotes_and_its_neighbours() {
        let values = BTreeMap::from([("data-start".to_owned(), "2.5".to_owned())]);
        for (before, after) in [
            ("\u{feff}<p>\r\n<B DATA-START = '1' data-start=9>", "\u{feff}<p>\r\n<B DATA-START = '2.5' data-start=9>"),
            ("<p><b data-start=1 id=a>", "<p><b data-start=2.5 id=a>"),
            ("<p><b data-start=\"\">", "<p><b data-start=\"2.5\">"),
            ("<p><b data-start id=a>", "<p><b data-start=\"2.5\" id=a>"),
            ("<p><b id=a>", "<p><b data-start=\"2.5\" id=a>"),
        ] {
            assert_eq!(set_attributes(before, 1, &values).as_deref(), Ok(after));
        }
        let values = BTreeMap::from([("data-start".to_owned(), "a + 1".to_owned())]);
        assert_eq!(set_attributes("<b data-start=a>", 0, &values).unwrap(), "<b data-start=\"a + 1\">");
        assert!(set_attributes("<b>", 1, &values).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_default_reads_back_and_nothing_else_moves(texts in prop::array::uniform3("[a &;'\"<>\\\\\n好]{0,8}"), quote in prop::sample::select(vec!['"', '\''])) {
            let page = |value: &str| {
                let json = format!("[{{\"id\": \"a\", \"default\": {}}},\r\n  {{ \"default\" :{} ,\"id\":\"b\"}} ]", json!(texts[0]), json!(value));
                format!("\u{feff}<HTML {DECLARATIONS}={quote}{}{quote} lang=en>\r\n<div data-composition-id=m>", escaped(&json, quote))
            };
            let edited = set_default(&page(&texts[1]), "b", &json!(texts[2])).unwrap();
            prop_assert_eq!(&edited, &page(&texts[2]));
            let read: Value = serde_json::from_str(Markup::parse(&edited).elements[0].attribute(DECLARATIONS).unwrap()).unwrap();
            prop_assert_eq!(&read[1]["default"], &json!(texts[2]));
        }
    }
}
