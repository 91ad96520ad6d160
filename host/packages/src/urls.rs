//! How CDNs name a package's files.

pub(crate) const JSDELIVR: &str = "https://cdn.jsdelivr.net";

/// Splits `name@version/path`, where the version and the path may be missing.
pub(crate) fn split(text: &str) -> (&str, &str, &str) {
    let end = text.match_indices('/').nth(usize::from(text.starts_with('@'))).map_or(text.len(), |(at, _)| at);
    let (package, path) = (&text[..end], text[end..].trim_start_matches('/'));
    let (name, version) = package.rsplit_once('@').filter(|(name, _)| !name.is_empty()).unwrap_or((package, "latest"));
    (name, version, path)
}

/// CDNs minify on request, and add a missing extension.
pub(crate) fn spellings(path: &str) -> [String; 4] {
    [path.to_owned(), path.replace(".min.", "."), format!("{path}.js"), format!("{path}/index.js")]
}
