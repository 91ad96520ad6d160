//! The limits on how sub-compositions nest and multiply.

use crate::place::Place;
use motionbox_model::Finding;
use std::collections::HashMap;

const MAX_DEPTH: usize = 20;
const MAX_MOUNTS: u32 = 2000;
/// Of the entry and every mounted copy together.
const MAX_PAGE_BYTES: u64 = 48 << 20;

#[derive(Debug, Default)]
pub(super) struct Page {
    pub bytes: u64,
    /// The line and the file of each host.
    pub hosts: Vec<(u32, String)>,
}

/// Mounts the files as the page would, and stops at the first limit.
pub(super) fn check(entry: &str, pages: &HashMap<String, Page>) -> Option<Finding> {
    mount(&mut vec![entry], pages, &mut (0, pages.get(entry)?.bytes))
}

fn mount<'a>(chain: &mut Vec<&'a str>, pages: &'a HashMap<String, Page>, total: &mut (u32, u64)) -> Option<Finding> {
    let file = *chain.last()?;
    for (line, part) in &pages.get(file)?.hosts {
        *total = (total.0 + 1, total.1 + pages.get(part).map_or(0, |page| page.bytes));
        let problem = if chain.contains(&part.as_str()) {
            format!("{part} is mounted inside itself")
        } else if chain.len() > MAX_DEPTH {
            format!("sub-compositions nest more than {MAX_DEPTH} deep")
        } else if total.0 > MAX_MOUNTS {
            format!("the film mounts more than {MAX_MOUNTS} sub-compositions")
        } else if total.1 > MAX_PAGE_BYTES {
            format!("with its sub-compositions the page has more than {MAX_PAGE_BYTES} bytes")
        } else {
            chain.push(part);
            let found = mount(chain, pages, total);
            chain.pop();
            if found.is_some() {
                return found;
            }
            continue;
        };
        return Some(Place { file, line: *line }.error("nesting_limit", problem, "Flatten or split the film."));
    }
    None
}
