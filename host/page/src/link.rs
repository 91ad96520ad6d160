//! [`link`]: the runtime's modules as one file, since each of some fifty requests costs a browser about 3 ms.
//!
//! It knows only the forms that the runtime uses. Any other `import` or `export` ends up inside a function, which no
//! browser parses.

use regex::{Captures, Regex};
use std::collections::BTreeMap;
use std::sync::LazyLock;
use url::Url;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)^import (?:(?:\* as )?([^";]+) from )?"([^"]+)";|await import\("([^"]+)"\)"#));
static EXPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^export ((?:async function|function|class|const) ([0-9A-Z_a-z]+))"));

const LOADER: &str = "const linked = {}, evaluated = {}, use = (name) => (evaluated[name] ??= linked[name]());\n";

/// `entry` and all that it imports, in their order of evaluation. Only the entry can `await` at its top.
pub(crate) fn link(entry: &str, source: impl Fn(&str) -> &'static str) -> String {
    let (mut bodies, mut wanted) = (BTreeMap::new(), vec![entry.to_owned()]);
    while let Some(name) = wanted.pop() {
        if bodies.contains_key(&name) {
            continue;
        }
        let own = Url::parse(&format!("file:///{name}")).expect("it is a path");
        let body = IMPORT.replace_all(source(&name), |found: &Captures<'_>| {
            let path = found.get(2).or(found.get(3)).expect("either form has one").as_str();
            let other = own.join(path).expect("it is a path").path()[1..].to_owned();
            let call = format!("use({other:?})");
            wanted.push(other);
            match (found.get(1), found.get(3)) {
                (Some(names), _) => format!("const {} = {call};", names.as_str()),
                (None, None) => call + ";",
                (None, Some(_)) => call,
            }
        });
        bodies.insert(name, body.into_owned());
    }
    let top = bodies.remove(entry).expect("it came first");
    let modules = bodies.iter().map(|(name, body)| {
        let names: Vec<&str> = EXPORT.captures_iter(body).map(|found| found.extract::<2>().1[1]).collect();
        format!(
            "linked[{name:?}] = () => {{\n{}return {{ {} }};\n}};\n",
            EXPORT.replace_all(body, "$1"),
            names.join(", ")
        )
    });
    [LOADER.to_owned()].into_iter().chain(modules).chain([top]).collect()
}
