//! [`Page`]: an HTML file as a tree, and [`Draft`]: the film's files with the changes so far.

use crate::Source;
use crate::markup::{Element, Markup, Nesting};
use crate::reference::{Locator, Reference};
use std::collections::BTreeMap;

/// Why an item cannot be applied.
#[derive(Debug)]
pub(super) struct Refusal {
    pub field: &'static str,
    /// For the Studio, which words it itself.
    pub reason: &'static str,
    /// Completes a sentence that begins with the field.
    pub problem: String,
}

pub(super) type Outcome<T> = Result<T, Refusal>;

pub(super) fn refuse<T>(field: &'static str, reason: &'static str, problem: String) -> Outcome<T> {
    Err(Refusal { field, reason, problem })
}

pub(super) struct Draft<'a> {
    pub source: &'a dyn Source,
    pub pages: &'a [String],
    pub texts: BTreeMap<String, String>,
}

impl Draft<'_> {
    /// With any byte-order mark, so that it is written back.
    pub fn text(&self, path: &str) -> Option<String> {
        self.texts.get(path).cloned().or_else(|| {
            self.source.size(path).filter(|size| *size <= crate::MAX_SOURCE_BYTES)?;
            String::from_utf8(self.source.read(path).ok()?).ok()
        })
    }

    pub fn page(&self, path: &str) -> Outcome<Page> {
        match self.text(path) {
            Some(text) => Ok(Page { path: path.to_owned(), markup: Markup::parse(&text), text }),
            None => refuse("path", "unreadable", format!("names {path}, which is missing or is not UTF-8 text.")),
        }
    }

    /// The file of the film that an attribute of `page` names.
    pub fn locate(&self, page: &Page, url: &str) -> Option<String> {
        match (Locator { source: self.source, file: &page.path, base: page.markup.base(), is_part: true }).locate(url) {
            Reference::File(path) => Some(path),
            _ => None,
        }
    }

    /// The file that fills a host. Its path counts from the top of the film.
    pub fn part_of(&self, host: &Element) -> Option<String> {
        let locator = Locator { source: self.source, file: "top", base: None, is_part: false };
        match locator.locate(host.attribute("data-composition-src")?) {
            Reference::File(path) => Some(path),
            _ => None,
        }
    }

    /// The file and index of each element that shows the composition `scope` of a page. The film's root has none.
    pub fn hosts(&self, page: &Page, scope: Option<usize>) -> Vec<(String, usize)> {
        if let Some(inline) = scope.filter(|&scope| page.scope_of(scope).is_some()) {
            return vec![(page.path.clone(), inline)];
        }
        let template = scope.and_then(|scope| page.around(scope).find(|above| above.tag == "template"));
        let named = template.and_then(|template| template.attribute("id")?.strip_suffix("-template"));
        let own = page.markup.elements.iter().filter(|one| {
            named.is_some() && one.nesting == Nesting::Document && one.attribute("data-composition-id") == named
        });
        let mut hosts: Vec<_> = own.map(|one| (page.path.clone(), one.index)).collect();
        for path in self.pages.iter().filter(|path| **path != page.path) {
            let text = self.text(path).filter(|text| text.to_ascii_lowercase().contains("data-composition-src"));
            let elements = text.map(|text| Markup::parse(&text).elements).unwrap_or_default();
            let found = elements.iter().filter(|one| self.part_of(one).as_ref() == Some(&page.path));
            hosts.extend(found.map(|one| (path.clone(), one.index)));
        }
        hosts
    }

    /// Whether a page other than `page` names this script or style sheet, so that a change would reach that too.
    pub fn is_shared(&self, page: &Page, file: &str) -> bool {
        let name = file.rsplit('/').next().unwrap_or(file);
        let mut others = self.pages.iter().filter(|path| **path != page.path);
        file != page.path && others.any(|path| self.text(path).is_some_and(|text| text.contains(name)))
    }
}

pub(super) struct Page {
    pub path: String,
    pub text: String,
    pub markup: Markup,
}

impl Page {
    pub fn at(&self, index: usize) -> &Element {
        &self.markup.elements[index]
    }

    /// An element's ancestors, nearest first.
    pub fn around(&self, index: usize) -> impl Iterator<Item = &Element> {
        let parent = |element: &Element| element.parent.map(|parent| self.at(parent));
        std::iter::successors(parent(self.at(index)), move |element| parent(element))
    }

    /// Whether times count from it. An inner composition without a start shares the clock around it.
    pub fn is_scope(&self, element: &Element) -> bool {
        let is_named = |one: &Element| one.attribute("data-composition-id").is_some();
        is_named(element) && (element.attribute("data-start").is_some() || !self.around(element.index).any(is_named))
    }

    /// The composition that an element's times count from. A sub-composition's file may have none.
    pub fn scope_of(&self, index: usize) -> Option<usize> {
        self.around(index).find(|above| self.is_scope(above)).map(|above| above.index)
    }

    /// The file's outermost composition.
    pub fn root(&self) -> Option<usize> {
        let roots = self.markup.elements.iter().filter(|one| {
            one.attribute("data-composition-id").is_some() && one.attribute("data-composition-src").is_none()
        });
        roots.min_by_key(|one| one.nesting != Nesting::Document).map(|one| one.index)
    }

    pub fn named(&self, id: &str) -> Option<&Element> {
        let elements = &self.markup.elements;
        let by = |name: &str| elements.iter().find(|one| one.attribute(name) == Some(id));
        let by_place = || elements.get(id.strip_prefix('@')?.parse::<usize>().ok()?);
        by("id").or_else(|| by("data-composition-id")).or_else(by_place)
    }
}
