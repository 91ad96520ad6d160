//! A folder with all that one run has fetched, from which other machines answer without a network.

use crate::{Answer, Error, Packages, Result};
use motionbox_film::Network;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const DOWNLOADS: &str = "downloads.json";

/// By URL: a file's name and its content type, or where it leads.
type Downloads = BTreeMap<String, std::result::Result<(String, Option<String>), String>>;

impl Packages {
    /// Fills such a folder.
    pub fn carry(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder)?;
        // A copy would keep a temporary file's private mode.
        let copy = |path: &Path, name: &str| {
            std::io::copy(&mut std::fs::File::open(path)?, &mut std::fs::File::create(folder.join(name))?)
        };
        for name in self.used.lock().iter() {
            self.places(name).find(|path| path.is_file()).map(|path| copy(&path, name)).transpose()?;
        }
        let mut downloads = Downloads::new();
        for (index, (url, answer)) in self.downloads.found().into_iter().enumerate() {
            let entry = match answer {
                Answer::Download { path, content_type } => {
                    let name = format!("download-{index}");
                    copy(&path, &name).map(|_| Ok((name, content_type)))?
                }
                Answer::Redirect(place) => Err(place),
                Answer::Bytes { .. } => continue,
            };
            downloads.insert(url, entry);
        }
        Ok(std::fs::write(folder.join(DOWNLOADS), serde_json::to_vec(&downloads).map_err(std::io::Error::from)?)?)
    }

    /// Answers from such a folder alone. `network` is that of the run that filled it.
    pub fn carried(network: Network, folder: PathBuf) -> Result<Self> {
        let downloads: Downloads =
            serde_json::from_slice(&std::fs::read(folder.join(DOWNLOADS))?).map_err(std::io::Error::from)?;
        let packages = Self::new(network, Some(folder.clone()));
        let _ = packages.client.set(Err(Error::Failed("the film did not load it when it was planned.".into())));
        for (url, entry) in downloads {
            let file = |(name, content_type)| Answer::Download { path: folder.join::<String>(name), content_type };
            packages.downloads.get(&url, || Ok(entry.map_or_else(Answer::Redirect, file)))?;
        }
        Ok(packages)
    }
}
