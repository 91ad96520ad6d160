//! What undo and redo would restore. Both follow from the history alone, so every page and process agrees on them.

use crate::{Host, Project, Role, Version};
use motionbox_model::Result;

impl<H: Host> Project<H> {
    /// The newest version with other content before the one that the film now stands for.
    pub fn undo_target(&self) -> Result<Option<Version>> {
        let mut origin = self.current.clone();
        while let (Some(Role::Undo | Role::Redo), Some(restored)) = (origin.role, origin.restored) {
            origin = self.version(restored.min(origin.number - 1))?;
        }
        // A write and its merge are one step.
        let first = origin.number - u32::from(origin.role == Some(Role::Merge));
        for number in (1..first).rev() {
            let version = self.version(number)?;
            if version.revision != self.current.revision {
                return Ok(Some(version));
            }
        }
        Ok(None)
    }

    /// What the newest undo that is not yet redone took away. Any other change leaves nothing to redo.
    pub fn redo_target(&self) -> Result<Option<Version>> {
        let mut redone = 0_u32;
        for number in (2..=self.current.number).rev() {
            match self.version(number)?.role {
                Some(Role::Undo) if redone == 0 => return self.version(number - 1).map(Some),
                Some(Role::Undo) => redone -= 1,
                Some(Role::Redo) => redone += 1,
                _ => break,
            }
        }
        Ok(None)
    }
}
