//! An entry of a registry of tools, and an item of a catalogue of blocks.

#![no_main]

use motionbox_blocks::{Catalogue, Film, INDEX, install};
use motionbox_model::Result;
use motionbox_registry::Pinned;

/// Has one block, whose manifest and files all hold these bytes.
struct One<'a>(&'a [u8]);

impl Catalogue for One<'_> {
    fn location(&self) -> Option<String> {
        None
    }

    fn read(&self, path: &str, _: u64) -> Result<Vec<u8>> {
        assert!(!path.split('/').any(|name| name == ".."), "it reads {path:?}");
        Ok(if path == INDEX {
            br#"{"items": [{"name": "a", "type": "hyperframes:block"}]}"#.into()
        } else {
            self.0.into()
        })
    }

    fn download(&self, _: &str, _: u64) -> Result<Vec<u8>> {
        Ok(self.0.into())
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(Pinned { grants, limits, labels, descriptor, .. }) = serde_json::from_slice(bytes) {
        for line in [grants.in_plain_words(&labels), limits.in_plain_words(&grants)].concat() {
            assert!(!line.contains(char::is_control), "a terminal would obey {line:?}");
        }
        for grant in &grants.tools {
            let (given, named) = (&descriptor.input_schema, grant.arguments.as_ref());
            let has_other = named.is_some_and(|named| given.keys().any(|name| !named.contains_key(name)));
            assert!(!has_other || grant.refused_in(given).is_some());
        }
        assert!(grants.http.iter().all(|grant| !grant.allows("TRACE") && !grant.allows("CONNECT")));
    }
    let film = Film { hash: &|_| Ok(None), record: None, overwrites: false };
    let installed = install(&["a".into()], &[&One(bytes)], &film).unwrap_or_default();
    for path in installed.files.keys() {
        let is_plain = |name: &str| !name.is_empty() && !name.starts_with('.') && !name.contains(['\\', '\0']);
        assert!(path.split('/').all(is_plain) && !path.eq_ignore_ascii_case("index.html"), "it writes {path:?}");
    }
    for mount in installed.blocks.iter().filter_map(|block| block.mount.as_ref()) {
        assert!(mount.matches('<').count() == 2 && mount.matches('"').count() % 2 == 0, "it gives {mount:?}");
    }
});
