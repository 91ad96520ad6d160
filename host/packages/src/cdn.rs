//! From a CDN's URL to a file of an npm package.

use crate::archive::Package;
use crate::{Answer, Error, Packages, Result, modules};
use percent_encoding::percent_decode_str;
use url::Url;

pub(crate) const JSDELIVR: &str = "https://cdn.jsdelivr.net";

/// The cdnjs libraries whose npm name is not their own in lower case, less any `.js`.
const CDNJS_NAMES: [(&str, &str); 9] = [
    ("Chart.js", "chart.js"),
    ("bodymovin", "lottie-web"),
    ("font-awesome", "@fortawesome/fontawesome-free"),
    ("highlight.js", "@highlightjs/cdn-assets"),
    ("lottie-player", "@lottiefiles/lottie-player"),
    ("pixi.js", "pixi.js"),
    ("prism", "prismjs"),
    ("rough.js", "roughjs"),
    ("tween.js", "@tweenjs/tween.js"),
];

/// Splits `name@version/path`, where the version and the path may be missing.
pub(crate) fn split(text: &str) -> (&str, &str, &str) {
    let end = text.match_indices('/').nth(usize::from(text.starts_with('@'))).map_or(text.len(), |(at, _)| at);
    let (package, path) = (&text[..end], text[end..].trim_start_matches('/'));
    let (name, version) = package.rsplit_once('@').filter(|(name, _)| !name.is_empty()).unwrap_or((package, "latest"));
    (name, version, path)
}

pub(crate) fn answer(packages: &Packages, url: &Url) -> Result<Answer> {
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    let is_unpkg = url.host_str() == Some("unpkg.com");
    let (route, rest) = if is_unpkg { ("npm", &path[1..]) } else { path[1..].split_once('/').unwrap_or_default() };
    if route == "ajax" {
        return cdnjs(packages, rest);
    }
    let plain = rest.strip_suffix("/+esm");
    let (name, version, path) = split(plain.unwrap_or(rest));
    let package = packages.package(name, version)?;
    if plain.is_some() || url.query() == Some("module") || route == "esm" {
        return modules::answer(&package, path, route == "esm");
    }
    let fields: &[&str] = if is_unpkg { &["unpkg", "main"] } else { &["jsdelivr", "browser", "main"] };
    let default = fields.iter().find_map(|field| package.manifest[field].as_str()).unwrap_or("index.js");
    let wanted = if path.is_empty() { default.trim_start_matches("./") } else { path };
    let found = spellings(wanted).into_iter().find(|path| package.has(path)).ok_or_else(|| package.lacks(wanted))?;
    if path.is_empty() && is_unpkg {
        return Ok(Answer::Redirect(format!("https://unpkg.com/{}/{found}", package.id)));
    }
    file(&package, found)
}

/// CDNs minify on request, and add a missing extension.
pub(crate) fn spellings(path: &str) -> [String; 4] {
    [path.to_owned(), path.replace(".min.", "."), format!("{path}.js"), format!("{path}/index.js")]
}

fn file(package: &Package, name: String) -> Result<Answer> {
    Ok(Answer::Bytes { bytes: package.bytes(&name)?, name })
}

/// cdnjs serves one folder of a package, which is nearly always its build.
fn cdnjs(packages: &Packages, rest: &str) -> Result<Answer> {
    let [_, library, version, path] = rest.splitn(4, '/').collect::<Vec<_>>()[..] else {
        return Err(Error::Absent("it names no file on cdnjs".into()));
    };
    let name = CDNJS_NAMES.iter().find(|(known, _)| *known == library);
    let name =
        name.map_or_else(|| library.to_lowercase().trim_end_matches(".js").to_owned(), |(_, name)| name.to_string());
    // Three.js numbered its releases r128 and so on.
    let version = version.strip_prefix('r').map_or(version.to_owned(), |release| format!("0.{release}.0"));
    let package = packages.package(&name, &version)?;
    let find = |wanted: String| {
        let suffix = format!("/{wanted}");
        let is_source = |path: &str| !["dist/", "build/", "lib/"].iter().any(|folder| path.starts_with(folder));
        let matching = package.paths().filter(|path| *path == wanted || path.ends_with(&suffix));
        matching.min_by_key(|path| (is_source(path), path.len())).map(str::to_owned)
    };
    file(&package, spellings(path).into_iter().find_map(find).ok_or_else(|| package.lacks(path))?)
}
