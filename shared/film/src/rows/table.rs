//! [`Rows`]: a table as spreadsheets and programs save it, in CSV or JSON.

use crate::decode;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use unicode_normalization::UnicodeNormalization;

pub const MAX_ROWS_BYTES: u64 = 16 << 20;
const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many rows may stand above the header.
const MAX_TITLE_ROWS: usize = 30;
/// A last row of our own, which a quote that is never closed would swallow.
const END: &str = "\u{1}end";

#[derive(Debug, Default)]
pub(super) struct Rows {
    pub rows: Vec<Row>,
    /// The columns that were wanted and found.
    pub columns: BTreeSet<String>,
    /// The other columns, as they are written.
    pub ignored: BTreeSet<String>,
    /// None for JSON.
    pub separator: Option<u8>,
}

#[derive(Debug, Default)]
pub(super) struct Row {
    pub cells: BTreeMap<String, Value>,
    pub problem: Option<String>,
}

/// Gives the column that a heading means, if it is wanted.
pub(super) type Wanted<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The same for `First name`, `first_name` and `firstName`.
pub(super) fn loosely(name: &str) -> String {
    name.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Rows {
    /// Reads no more than one row past `limit`.
    pub fn read(bytes: &[u8], wanted: Wanted<'_>, limit: usize) -> Result<Self, String> {
        if bytes.len() as u64 > MAX_ROWS_BYTES {
            return Err(format!("they have over {MAX_ROWS_BYTES} bytes. Split them"));
        }
        match decode(bytes) {
            (text, false) if text.trim_start().starts_with(['[', '{']) => Self::from_json(&text, wanted, limit),
            (text, false) => Self::from_csv(&text.replace("\r\n", "\n"), wanted, limit),
            (_, true) => Err("they are not UTF-8 text. Save them as CSV UTF-8".into()),
        }
    }

    fn column(&mut self, heading: &str, wanted: Wanted<'_>) -> Option<String> {
        let column = wanted(heading);
        match &column {
            Some(column) => self.columns.insert(column.clone()),
            None => !heading.is_empty() && self.ignored.insert(heading.to_owned()),
        };
        column
    }

    /// An array of objects, that as the field `rows`, or an object on each line.
    fn from_json(text: &str, wanted: Wanted<'_>, limit: usize) -> Result<Self, String> {
        let mut all = Self::default();
        for value in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
            let mut value = value.map_err(|error| format!("they are not valid JSON: {error}"))?;
            let list = match value.get_mut("rows").filter(|rows| rows.is_array()).map(Value::take).unwrap_or(value) {
                Value::Array(list) => list,
                one => vec![one],
            };
            for value in list.into_iter().take(limit + 1 - all.rows.len()) {
                let problem = (!value.is_object()).then(|| "it is not an object".to_owned());
                let mut row = Row { problem, ..Row::default() };
                for (heading, cell) in value.as_object().into_iter().flatten() {
                    let column = all.column(heading, wanted);
                    if column.is_some_and(|column| row.cells.insert(column, cell.clone()).is_some()) {
                        row.problem = Some(format!("it has {heading:?} twice"));
                    }
                }
                all.rows.push(row);
            }
        }
        Ok(all)
    }

    fn from_csv(text: &str, wanted: Wanted<'_>, limit: usize) -> Result<Self, String> {
        let text = format!("{text}\n{END}");
        let records = |separator| {
            let mut reader = csv::ReaderBuilder::new();
            reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
            let all = reader.from_reader(text.as_bytes()).into_records().flatten();
            all.filter(|record| record.iter().any(|cell| !cell.is_empty()))
        };
        // The header is the first row that names the most of what is wanted, by the separator that splits it most.
        let headers = SEPARATORS.into_iter().flat_map(|separator| {
            records(separator).take(MAX_TITLE_ROWS).enumerate().map(move |(index, record)| (separator, index, record))
        });
        let rank = |(_, index, record): &(u8, usize, csv::StringRecord)| {
            let found: BTreeSet<String> = record.iter().filter_map(wanted).collect();
            (usize::MAX - found.len(), *index, usize::MAX - record.len())
        };
        let (separator, index, header) = headers.min_by_key(rank).expect("there is our own row");
        let mut all = Self { separator: Some(separator), ..Self::default() };
        let mut columns = Vec::new();
        for (at, heading) in header.iter().enumerate().filter(|(_, heading)| *heading != END) {
            if wanted(heading).is_some_and(|column| all.columns.contains(&column)) {
                return Err(format!("two columns mean {heading:?}. Rename one"));
            }
            columns.extend(all.column(heading, wanted).map(|column| (at, column)));
        }
        let mut is_whole = false;
        for record in records(separator).skip(index) {
            is_whole = record.iter().eq([END]) || all.rows.len() > limit;
            if is_whole {
                break;
            } else if record != header {
                let cell = |(at, column): &(usize, String)| (column.clone(), record.get(*at).unwrap_or("").into());
                let extra = record.iter().skip(header.len()).find(|cell| !cell.is_empty());
                let problem = extra.map(|cell| {
                    let cell: String = cell.chars().take(100).collect();
                    format!("{cell:?} is under no heading. Put a cell that has {:?} in quotes", char::from(separator))
                });
                all.rows.push(Row { cells: columns.iter().map(cell).collect(), problem });
            }
        }
        if is_whole { Ok(all) } else { Err(format!("row {} opens a quote and never closes it", all.rows.len())) }
    }
}
