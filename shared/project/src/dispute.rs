//! [`Dispute`]: the person's edits that a write replaced, kept until they take one side or the other.

use crate::diff::{Difference, differences};
use crate::head::Sides;
use crate::merge::{Merge, Side};
use crate::{Batch, Blob, Host, Manifest, Project, Role, Version};
use motionbox_model::Result;

/// A file as it is now, and as it would be with the person's side.
#[derive(Debug)]
pub struct Dispute {
    /// The number of the version that the write made. The files of one write are settled together.
    pub version: u32,
    pub path: String,
    pub current: String,
    pub persons: String,
}

impl<H: Host> Project<H> {
    pub(crate) fn open_dispute(&mut self, path: String, standing: Blob, persons: Blob) {
        self.head.disputes.push(Sides { version: self.head.version + 1, path, standing, persons });
    }

    fn dispute(&self, Sides { version, path, standing, persons }: &Sides) -> Option<Dispute> {
        let current = self.text(self.current.files.get(path)?)?;
        let persons = Merge::of(&self.text(standing)?, &self.text(persons)?, &current).text(Side::Mine);
        (persons != current).then(|| Dispute { version: *version, path: path.clone(), current, persons })
    }

    /// Those in which the film does not have the person's side now. Oldest first.
    pub fn disputes(&self) -> Vec<Dispute> {
        self.head.disputes.iter().filter_map(|sides| self.dispute(sides)).collect()
    }

    /// Ends the disputes of one write, and leaves the film as it is.
    pub fn settle(&mut self, version: u32) -> Result<()> {
        self.head.disputes.retain(|sides| sides.version != version);
        self.publish(self.begin()?)
    }

    /// Wherever the person makes the film into `files`, that is their choice.
    pub(crate) fn settle_edited(&mut self, batch: &mut Batch<H>, files: &Manifest) -> Result<()> {
        for mut sides in std::mem::take(&mut self.head.disputes) {
            let Some(Dispute { current, persons, .. }) = self.dispute(&sides) else { continue };
            if let Some(blob) = files.get(&sides.path)
                && let Some(edited) = self.staged_text(batch, blob).filter(|edited| *edited != current)
            {
                let rest = Merge::of(&current, &persons, &edited).text(Side::Theirs);
                if rest == edited {
                    continue;
                }
                (sides.standing, sides.persons) = (blob.clone(), batch.add_bytes(rest.as_bytes())?);
            }
            self.head.disputes.push(sides);
        }
        Ok(())
    }

    /// The stored content that only disputes may name.
    pub(crate) fn disputed_blobs(&self) -> impl Iterator<Item = &Blob> {
        self.head.disputes.iter().map(|sides| &sides.persons)
    }

    /// What an agent should know about the person's edits at a version.
    pub fn notice(&self, version: &Version) -> Option<String> {
        let merged = (version.role == Some(Role::Merge)).then(|| {
            format!(
                "The write saved as v{} lacked edits that the person had made in the Studio, so this version has both. Read the files again before you write them whole. To change one of those edits on purpose, use replacements.",
                version.number - 1
            )
        });
        // Each costs a merge, so only the newest that is open is worked out.
        let open = self
            .head
            .disputes
            .iter()
            .rev()
            .filter(|_| version.number == self.current.number)
            .find_map(|sides| self.dispute(sides));
        let disputed = open.map(|Dispute { version, path, current, persons }| {
            let first = differences(&current, &persons, 1).0.pop();
            let place = first.map(|Difference { line, old, new }| format!(":{line} has {old:?} where they had {new:?}"));
            format!(
                "v{version} replaced what the person had set in the Studio ({path}{}), so an export lacks it. The Studio asks them which to keep. Tell them so, or put theirs back.",
                place.unwrap_or_default()
            )
        });
        merged.into_iter().chain(disputed).reduce(|first, second| format!("{first} {second}"))
    }
}
