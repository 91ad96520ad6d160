//! jsDelivr's `/+esm` and unpkg's `?module`: a package's own ES modules, with their bare imports made into URLs.
//!
//! They are served under `/esm/`, so that a module's relative imports get the same treatment.

use crate::archive::Package;
use crate::urls::{self, JSDELIVR};
use crate::{Answer, Result};
use regex::bytes::{Captures, Regex};
use serde_json::Value;
use std::sync::LazyLock;

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)(\b(?:from|import)[ (]*["'])([@\w][-@\w./]*)(["'])"#).expect("the pattern is valid")
});

/// `is_resolved` says that `path` is a file's, and not a name in the package's `exports`.
pub(crate) fn answer(package: &Package, path: &str, is_resolved: bool) -> Result<Answer> {
    let fallback =
        ["module", "main"].iter().find_map(|field| package.manifest[field].as_str()).filter(|_| path.is_empty());
    let exported = exported(&package.manifest["exports"], path).filter(|_| !is_resolved);
    let wanted = exported.as_deref().or(fallback).unwrap_or(if path.is_empty() { "index.js" } else { path });
    let found = urls::spellings(wanted.trim_start_matches("./")).into_iter().find(|path| package.has(path));
    let name = found.ok_or_else(|| package.lacks(wanted))?;
    // One URL for each file, or a module would run twice.
    if !is_resolved || name != path {
        return Ok(Answer::Redirect(format!("{JSDELIVR}/esm/{}/{name}", package.id)));
    }
    let bytes = package.bytes(&name)?;
    let bytes =
        IMPORT.replace_all(&bytes, |found: &Captures<'_>| match url_of(package, &String::from_utf8_lossy(&found[2])) {
            Some(url) => [&found[1], url.as_bytes(), &found[3]].concat(),
            None => found[0].to_vec(),
        });
    Ok(Answer::Bytes { name, bytes: bytes.into_owned() })
}

/// None unless `specifier` names the package itself or one that it depends on.
fn url_of(package: &Package, specifier: &str) -> Option<String> {
    let ((name, _, path), manifest) = (urls::split(specifier), &package.manifest);
    let own = manifest["version"].as_str().filter(|_| manifest["name"] == name);
    let range = own.or(["dependencies", "peerDependencies"].iter().find_map(|list| manifest[list][name].as_str()))?;
    let range =
        percent_encoding::utf8_percent_encode(range, const { &percent_encoding::NON_ALPHANUMERIC.remove(b'.') })
            .to_string();
    Some(format!("{JSDELIVR}/npm/{name}@{range}{}{path}/+esm", if path.is_empty() { "" } else { "/" }))
}

/// The file that `exports` gives a browser's `import` of `path`.
fn exported(exports: &Value, path: &str) -> Option<String> {
    let key = if path.is_empty() { ".".to_owned() } else { format!("./{path}") };
    let Some(paths) = exports.as_object().filter(|map| map.keys().any(|key| key.starts_with('.'))) else {
        return target(exports).filter(|_| path.is_empty()).map(str::to_owned);
    };
    paths.get(&key).and_then(target).map(str::to_owned).or_else(|| {
        paths.iter().find_map(|(pattern, value)| {
            let (start, end) = pattern.split_once('*')?;
            Some(target(value)?.replace('*', key.strip_prefix(start)?.strip_suffix(end)?))
        })
    })
}

fn target(value: &Value) -> Option<&str> {
    let is_ours =
        |(condition, _): &(&String, &Value)| ["browser", "module", "import", "default"].contains(&condition.as_str());
    value.as_str().or_else(|| value.as_object()?.iter().filter(is_ours).find_map(|(_, inner)| target(inner)))
}
