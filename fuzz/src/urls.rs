//! A film's URLs, a package's, a catalogue's and an OCI reference.

#![no_main]
#![allow(dead_code, reason = "private modules are taken whole")]

#[path = "../../host/packages/src/urls.rs"]
mod package;
#[path = "../../shared/film/src/reference.rs"]
mod reference;

use motionbox_blocks::{base_url, without_login};
use url::Url;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (name, version, path) = package::split(text);
    assert!(text.starts_with(name) && text.ends_with(path) && (version == "latest" || text.contains(version)));

    let (base, own) = text.split_once('\n').unwrap_or(("", text));
    if let reference::Reference::File(path) = reference::resolve("scenes/a.html", Some(base), own) {
        assert!(!path.split('/').any(|name| name == ".."), "{own:?} leads to {path:?}");
    }
    if let Some(url) = Url::parse(text).ok().filter(|url| url.scheme().starts_with("http") && url.is_special()) {
        let kept = Url::parse(&without_login(base_url(url.as_str()))).expect("a URL's folder is a URL");
        assert_eq!((kept.origin(), kept.username(), kept.password()), (url.origin(), "", None));
    }
    if let Ok(reference) = text.parse::<motionbox_oci::Reference>() {
        let written = reference.to_string();
        assert!(!written.contains(['?', '#', '%', '\\', ' ']) && !written.contains("/../"), "{written}");
        assert_eq!(written.parse::<motionbox_oci::Reference>().unwrap(), reference);
    }
});
