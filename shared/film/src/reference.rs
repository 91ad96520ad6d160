//! How a film's URLs and its files' paths map to each other.

use percent_encoding::percent_decode_str;
use url::Url;

/// The virtual origin that a film is rendered on. `.invalid` is reserved, so it names no real host.
pub const ORIGIN: &str = "https://film.invalid";

/// What stands in for a local copy of GSAP that the film lacks.
const GSAP: &str = "https://cdn.jsdelivr.net/npm/gsap@3.15.0/dist/";

/// A film's files, by project-relative path.
pub trait Source {
    /// The length in bytes, or `None` if the film has no such file.
    fn size(&self, path: &str) -> Option<u64>;
    fn read(&self, path: &str) -> Result<Vec<u8>, String>;
    /// The path of a file that differs from this one only in letter case.
    fn in_other_case(&self, _path: &str) -> Option<String> {
        None
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Reference {
    File(String),
    Remote(Url),
    /// A `file:` URL, or text that is no URL.
    Unreachable,
    /// Data held in the URL, or a part of the same document.
    Inline,
}

fn url_of(path: &str) -> Url {
    let mut url = Url::parse(ORIGIN).expect("the origin is a URL");
    url.path_segments_mut().expect("the origin has a path").pop().extend(path.split('/'));
    url
}

/// The escaped, root-relative URL of a film's file.
pub fn file_url(path: &str) -> String {
    url_of(path).path().to_owned()
}

/// The path of the film's file at an absolute URL, or `None` for a URL of another origin.
pub fn file_path(url: &str) -> Option<String> {
    let url = Url::parse(url).ok().filter(|url| url.origin().ascii_serialization() == ORIGIN)?;
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    // An escaped slash hides dots from the URL's parser. As there, they stop at the top.
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => _ = names.pop(),
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}

/// Resolves `text` as the browser would, in the file `from`, under that file's `<base>` if it has one.
pub(crate) fn resolve(from: &str, base: Option<&str>, text: &str) -> Reference {
    if text.trim().is_empty() || text.trim_start().starts_with('#') {
        return Reference::Inline;
    }
    let Ok(url) = url_of(from).join(base.unwrap_or("")).and_then(|base| base.join(text)) else {
        return Reference::Unreachable;
    };
    match url.scheme() {
        "http" | "https" => file_path(url.as_str()).map_or(Reference::Remote(url), Reference::File),
        "data" | "blob" | "about" => Reference::Inline,
        _ => Reference::Unreachable,
    }
}

/// Where the URLs of one file are looked for.
#[derive(Clone, Copy)]
pub(crate) struct Locator<'a> {
    pub source: &'a dyn Source,
    pub file: &'a str,
    pub base: Option<&'a str>,
    /// A sub-composition's URL may also count from the top of the film.
    pub is_part: bool,
}

impl Locator<'_> {
    /// What the author meant by `text`. A file that does not exist is given as the browser would look for it.
    pub fn locate(&self, text: &str) -> Reference {
        let first = resolve(self.file, self.base, text);
        let Reference::File(path) = &first else { return first };
        let from_top = self.is_part && !text.trim_start().starts_with("../");
        // People paste a name such as "take #2 100%.mp4" as it is.
        let literal = text.replace('%', "%25").replace('#', "%23").replace('?', "%3F");
        let places = [Some(self.file), from_top.then_some("top")].into_iter().flatten();
        let mut candidates =
            places.flat_map(|from| [resolve(from, self.base, text), resolve(from, self.base, &literal)]);
        let found = candidates.find(|one| matches!(one, Reference::File(path) if self.source.size(path).is_some()));
        let gsap = path.rsplit_once("/dist/").filter(|(folder, _)| folder.contains("gsap"));
        let gsap = gsap.and_then(|(_, name)| Url::parse(GSAP).ok()?.join(name).ok());
        found.or(gsap.map(Reference::Remote)).unwrap_or(first)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_escaped_slash_does_not_lead_out_of_the_film() {
        for (text, path) in [("..%2Fa", "a"), ("..%2f..%2F%2e%2e%2Fa", "a"), (".%2Fart%2F..a", "scenes/art/..a")] {
            assert_eq!(resolve("scenes/a.html", None, text), Reference::File(path.into()), "{text}");
        }
    }
}
