//! From a CDN's URL to a file of an npm package.

use crate::archive::Package;
use crate::urls::{JSDELIVR, spellings, split};
use crate::{Answer, Error, Packages, Result, cdnjs, modules};
use motionbox_film::Network;
use percent_encoding::percent_decode_str;
use url::Url;

pub(crate) fn answer(packages: &Packages, url: &Url) -> Result<Answer> {
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    let is_unpkg = url.host_str() == Some("unpkg.com");
    let (route, rest) = if is_unpkg { ("npm", &path[1..]) } else { path[1..].split_once('/').unwrap_or_default() };
    if route == "ajax" {
        return from_cdnjs(packages, url, rest);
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

fn file(package: &Package, name: String) -> Result<Answer> {
    Ok(Answer::Bytes { bytes: package.bytes(&name)?, name })
}

/// cdnjs serves one folder of a package, which is nearly always its build.
fn from_cdnjs(packages: &Packages, url: &Url, rest: &str) -> Result<Answer> {
    let [_, library, version, path] = rest.splitn(4, '/').collect::<Vec<_>>()[..] else {
        return Err(Error::Absent("it names no file on cdnjs".into()));
    };
    let package = match cdnjs::release(library, version) {
        Some((name, version)) => packages.package(name, &version)?,
        None if packages.network == Network::Open => return packages.download(url),
        None => {
            return Err(Error::Failed(format!(
                "the npm package of cdnjs's {library:?} is not known. Name it yourself, as {JSDELIVR}/npm/NAME@{version}/PATH, or run motionbox with --network open."
            )));
        }
    };
    let find = |wanted: String| {
        let suffix = format!("/{wanted}");
        let is_source = |path: &str| !["dist/", "build/", "lib/"].iter().any(|folder| path.starts_with(folder));
        let matching = package.paths().filter(|path| *path == wanted || path.ends_with(&suffix));
        matching.min_by_key(|path| (is_source(path), path.len())).map(str::to_owned)
    };
    file(&package, spellings(path).into_iter().find_map(find).ok_or_else(|| package.lacks(path))?)
}
