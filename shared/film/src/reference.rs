//! How a film's URLs and its files' paths map to each other.

use percent_encoding::percent_decode_str;
use url::Url;

/// The virtual origin that a film is rendered on. `.invalid` is reserved, so it names no real host.
pub const ORIGIN: &str = "https://film.invalid";

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Reference {
    File(String),
    Remote,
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
    Some(path.split('/').filter(|name| !name.is_empty()).collect::<Vec<_>>().join("/"))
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
        "http" | "https" => file_path(url.as_str()).map_or(Reference::Remote, Reference::File),
        "data" | "blob" | "about" => Reference::Inline,
        _ => Reference::Unreachable,
    }
}
