//! [`Fonts`]: the faces that a film gets from the package cache.

use motionbox_film::Family;
use motionbox_packages::{Packages, unfetched_face};

/// The rules for the families that a film names without bringing them.
#[derive(Debug, Clone, Default)]
pub struct Fonts {
    pub(crate) css: String,
    /// Why some could not be had.
    pub notices: Vec<String>,
}

impl Fonts {
    /// Fetches the families that are not in the cache, side by side. One that Google Fonts lacks is the machine's,
    /// and one that cannot be fetched fails the page if any text needs it.
    pub fn fetch(families: &[Family], packages: &Packages) -> Self {
        let mut fonts = Self::default();
        std::thread::scope(|scope| {
            let fetches: Vec<_> = families.iter().map(|family| scope.spawn(|| packages.family_sheet(family))).collect();
            let mut failed = Vec::new();
            for (family, fetch) in families.iter().zip(fetches) {
                match fetch.join().expect("a fetch does not panic") {
                    Ok(css) => fonts.css += &css,
                    Err(motionbox_packages::Error::Absent(_)) => {}
                    Err(motionbox_packages::Error::Failed(cause)) => {
                        fonts.css += &unfetched_face(family);
                        failed.push((family.name.as_str(), cause));
                    }
                }
            }
            if let Some((_, cause)) = failed.first() {
                let names = failed.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
                fonts.notices.push(format!("{names} could not be fetched: {cause}"));
            }
        });
        fonts
    }
}
