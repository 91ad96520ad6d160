//! The npm package behind a cdnjs library. Their names often differ, and a guess would run a stranger's code.

use std::collections::HashMap;
use std::sync::LazyLock;

/// By cdnjs's own records, at github.com/cdnjs/packages. `NAME@MAJOR` is for versions that npm has under another name.
static PACKAGES: LazyLock<HashMap<&str, &str>> =
    LazyLock::new(|| serde_json::from_str(include_str!("cdnjs.json")).expect("a test reads it"));

/// The name and the version on npm, if the library is known.
pub(crate) fn release(library: &str, version: &str) -> Option<(&'static str, String)> {
    // Three.js numbered its releases r128 and so on.
    let numbered = version.strip_prefix('r').or((library == "three.js" && !version.contains('.')).then_some(version));
    let version = numbered.map_or(version.to_owned(), |release| format!("0.{release}.0"));
    let of_major = format!("{library}@{}", version.split('.').next()?);
    Some((PACKAGES.get(of_major.as_str()).or(PACKAGES.get(library))?, version))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_is_the_package_that_its_authors_publish() {
        let cases = [
            ("typed.js", "2.0.12", "typed.js@2.0.12"),
            ("particles.js", "2.0.0", "particles.js@2.0.0"),
            ("countup.js", "2.8.0", "countup.js@2.8.0"),
            ("lodash.js", "4.17.21", "lodash@4.17.21"),
            ("three.js", "r128", "three@0.128.0"),
            ("three.js", "110", "three@0.110.0"),
            ("font-awesome", "4.7.0", "font-awesome@4.7.0"),
            ("font-awesome", "6.5.0", "@fortawesome/fontawesome-free@6.5.0"),
        ];
        for (library, version, id) in cases {
            assert_eq!(release(library, version).map(|(name, version)| format!("{name}@{version}")).unwrap(), id);
        }
    }

    #[test]
    fn an_unknown_library_is_not_guessed() {
        assert_eq!(release("some-library.js", "1.0.0"), None);
    }
}
