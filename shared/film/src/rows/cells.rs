//! From a cell to the value of its variable.

use crate::variables::{checked_default, refusal};
use serde_json::Value;

/// A number as a spreadsheet shows it, without its groups and with a decimal point. None if it can be read in two ways.
fn plain_number(text: &str, separator: u8) -> Option<String> {
    let text: String = text.replace('−', "-").chars().filter(|c| !c.is_whitespace() && !"'’".contains(*c)).collect();
    let Some(last) = text.rfind([',', '.']) else { return Some(text) };
    let (whole, mark, rest) = (&text[..last], char::from(text.as_bytes()[last]), &text[last + 1..]);
    let is_grouped = |digits: &str, mark: char| {
        let (first, others) = digits.trim_start_matches(['-', '+']).split_once(mark).unwrap_or(("0", ""));
        (1..=3).contains(&first.len()) && !first.starts_with('0') && others.split(mark).all(|group| group.len() == 3)
    };
    let other = if mark == ',' { '.' } else { ',' };
    if whole.contains(other) {
        return Some(if is_grouped(whole, other) { format!("{}.{rest}", whole.replace(other, "")) } else { text });
    }
    // Where commas separate the cells, a point is decimal. Elsewhere 1.234 and 1,234 may be either.
    match (is_grouped(&text, mark), whole.contains(mark), separator, mark) {
        (true, true, ..) | (true, _, b',', ',') => Some(text.replace(mark, "")),
        (true, _, b',', _) | (false, ..) => Some(format!("{whole}.{rest}")),
        (true, ..) => None,
    }
}

/// None leaves the variable as it is. `separator` is that of a CSV file.
pub(super) fn value_of(
    declared: &Value,
    cell: &Value,
    separator: Option<u8>,
    has_file: impl Fn(&str) -> bool,
) -> Result<Option<Value>, String> {
    let value = match (declared["type"].as_str().unwrap_or_default(), cell.as_str(), separator) {
        _ if cell.is_null() => return Ok(None),
        // Another row's name or price must not stand in for one that is missing.
        (kind, Some(""), _) if !["string", "number"].contains(&kind) => return Ok(None),
        ("number", Some(text), Some(separator)) => {
            let ambiguity = || format!("{text:?} may have thousands or decimals. Write it without groups, or add a 0");
            plain_number(text, separator).ok_or_else(ambiguity)?.into()
        }
        ("boolean", Some(text), _) => match text.to_lowercase().as_str() {
            "yes" | "y" | "1" => true.into(),
            "no" | "n" | "0" => false.into(),
            _ => cell.clone(),
        },
        _ => cell.clone(),
    };
    checked_default(declared, &value, "top", has_file).map(Some).ok_or_else(|| refusal(declared, cell))
}
