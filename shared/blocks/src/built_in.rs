//! [`BuiltIn`]: the blocks in `shared/blocks/blocks`, which are compiled in.

use crate::catalogue::{Catalogue, INDEX};
use include_dir::{Dir, include_dir};
use motionbox_model::{Code, Result};
use serde_json::json;

static BLOCKS: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/blocks");

pub struct BuiltIn;

impl Catalogue for BuiltIn {
    fn location(&self) -> Option<String> {
        None
    }

    fn read(&self, path: &str, _: u64) -> Result<Vec<u8>> {
        if path == INDEX {
            let items: Vec<_> =
                BLOCKS.dirs().map(|dir| json!({ "name": dir.path(), "type": "hyperframes:block" })).collect();
            return Ok(json!({ "items": items }).to_string().into());
        }
        let file = path.strip_prefix("blocks/").and_then(|path| BLOCKS.get_file(path));
        file.map(|file| file.contents().to_vec())
            .ok_or_else(|| Code::FileNotFound.with(format!("{path} is not built in")))
    }

    fn download(&self, url: &str, limit: u64) -> Result<Vec<u8>> {
        self.read(url, limit)
    }
}
