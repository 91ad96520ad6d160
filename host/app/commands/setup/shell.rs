//! [`Archive`]: the ZIP of Chrome's headless shell, which is checked before anything of it is unpacked.

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressFinish};
use motionbox_browser::FETCHED_BROWSER;
use motionbox_film::Network;
use motionbox_model::sha256;
use motionbox_packages::Packages;
use std::env::consts::{ARCH, OS};
use std::path::Path;
use std::time::Duration;
use url::Url;

const VERSION: &str = "156.0.8078.4";
/// Beside the shell. It holds the hash of the ZIP that was unpacked.
const RECORD: &str = "motionbox.sha256";

pub struct Archive {
    pub url: Url,
    pub sha256: String,
}

impl Archive {
    /// The one for this machine.
    pub fn pinned() -> Result<Self> {
        let (platform, sha256) = match (OS, ARCH) {
            ("linux", "x86_64") => ("linux64", "c3e50596aef52c58f8fda3c6b3411c33d34c88b177b3ed1c2243359fd3b8ba20"),
            ("linux", "aarch64") => ("linux-arm64", "81ab9d4d3c301dc5fdfb6c541b9e6632b16fc819a6a854460f40a76fe2b2c476"),
            ("macos", "x86_64") => ("mac-x64", "8a9e4a32ba5b1a796f8b16d01896e355cf6662544d9743296394fd999d782331"),
            ("macos", "aarch64") => ("mac-arm64", "94e4337b70cbc5638f0935fbc46b9f242bc7416f657e3fbe924baf348404b53d"),
            _ => bail!("there is no headless shell for {OS} on {ARCH}; install Chromium"),
        };
        let url = format!(
            "https://storage.googleapis.com/chrome-for-testing-public/{VERSION}/{platform}/chrome-headless-shell-{platform}.zip"
        );
        Ok(Self { url: url.parse()?, sha256: sha256.into() })
    }

    pub fn is_unpacked_in(&self, folder: &Path) -> bool {
        folder.join(FETCHED_BROWSER).is_file()
            && std::fs::read_to_string(folder.join(RECORD)).is_ok_and(|hash| hash == self.sha256)
    }

    /// `folder` appears whole or not at all.
    pub fn install(&self, folder: &Path) -> Result<()> {
        let spinner = ProgressBar::new_spinner().with_message("Downloading").with_finish(ProgressFinish::AndClear);
        spinner.enable_steady_tick(Duration::from_millis(100));
        let downloads = Packages::new(Network::Open, None);
        let bytes =
            std::fs::read(downloads.file(self.url.as_str()).with_context(|| format!("cannot fetch {}", self.url))?)?;
        let found = sha256(&bytes);
        ensure!(found == self.sha256, "{} has the SHA-256 {found}, not {}, so nothing was kept", self.url, self.sha256);

        let parent = folder.parent().context("the cache has no folder")?;
        std::fs::create_dir_all(parent).with_context(|| format!("cannot make {}", parent.display()))?;
        let draft = motionbox_child::Scratch::within(parent)?;
        let unpacked = draft.path().join("new");
        zip::ZipArchive::new(std::io::Cursor::new(bytes))
            .and_then(|mut zip| zip.extract_unwrapped_root_dir(&unpacked, zip::read::root_dir_common_filter))
            .with_context(|| format!("cannot unpack {}", self.url))?;
        ensure!(unpacked.join(FETCHED_BROWSER).is_file(), "{} holds no {FETCHED_BROWSER}", self.url);
        std::fs::write(unpacked.join(RECORD), &self.sha256)?;
        if folder.exists() {
            std::fs::rename(folder, draft.path().join("old"))?;
        }
        Ok(std::fs::rename(unpacked, folder)?)
    }
}
