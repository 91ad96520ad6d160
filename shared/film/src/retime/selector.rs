//! The elements of a page's source that a CSS selector may mean.

use super::page::Page;
use crate::markup::Element;

/// The parts of `text` between the separators that lie outside any brackets, each with its offset.
pub(super) fn split(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<(usize, &str)> {
    let (mut parts, mut depth, mut from) = (Vec::new(), 0, 0);
    for (at, character) in text.char_indices() {
        match character {
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            _ if depth == 0 && is_separator(character) => {
                parts.push((from, &text[from..at]));
                from = at + character.len_utf8();
            }
            _ => {}
        }
    }
    parts.push((from, &text[from..]));
    parts.retain(|(_, part)| !part.trim().is_empty());
    parts
}

/// Only the tag, id and classes count, so it may match more than a browser would.
fn fits(element: &Element, compound: &str) -> bool {
    let plain = &compound[..compound.find([':', '[']).unwrap_or(compound.len())];
    split(plain, |character| ['#', '.'].contains(&character)).into_iter().all(|(at, name)| {
        match plain[..at].chars().next_back() {
            Some('#') => element.attribute("id") == Some(name),
            Some(_) => element.attribute("class").is_some_and(|all| all.split_whitespace().any(|one| one == name)),
            None => name == "*" || element.tag.eq_ignore_ascii_case(name),
        }
    })
}

/// The selectors within one that is wholly a `:where()` or an `:is()`, and else itself.
fn unwrapped((at, selector): (usize, &str)) -> Vec<(usize, &str)> {
    let is_alone = split(selector, |character| character.is_whitespace() || ">+~:.#".contains(character)).len() == 1;
    let inner = [":where(", ":is("].iter().find_map(|start| selector.trim().strip_prefix(start)?.strip_suffix(')'));
    inner.filter(|_| is_alone).map_or(vec![(at, selector)], |inner| split(inner, |character| character == ','))
}

/// Where the source has no such element, a script makes it, and those that it would lie in stand for it.
pub(super) fn select(page: &Page, selectors: &str) -> Vec<usize> {
    let of_one = |(_, selector): (usize, &str)| {
        let mut steps = split(selector, |character| character.is_whitespace() || ">+~".contains(character));
        // A sibling says nothing about what is around an element.
        let after_sibling = steps.iter().rposition(|(at, _)| selector[..*at].trim_end().ends_with(['+', '~']));
        steps.drain(..after_sibling.unwrap_or(0));
        while let Some((_, last)) = steps.pop() {
            let is_match = |element: &&Element| {
                let mut around = page.around(element.index);
                fits(element, last) && steps.iter().rev().all(|(_, step)| around.any(|above| fits(above, step)))
            };
            let found: Vec<usize> = page.markup.elements.iter().filter(is_match).map(|one| one.index).collect();
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    };
    split(selectors, |character| character == ',').into_iter().flat_map(unwrapped).flat_map(of_one).collect()
}
