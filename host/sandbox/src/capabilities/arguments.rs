//! The paths that a call names. The guest gives a pointer into the arguments, so it can reach no path of its own choosing.

use crate::bindings::motionbox::host::types::Error;
use crate::state::{Result, State};
use motionbox_files::{Files, Folder, OpenFile, split};
use motionbox_registry::{Access, ArgumentKind, Scope};
use serde_json::Value;
use std::path::{Path, PathBuf};

const MAX_PATH_BYTES: usize = 4096;

impl State {
    pub(super) fn open_argument_file(&self, pointer: &str) -> Result<OpenFile> {
        let (root, path) = self.locate(pointer, ArgumentKind::File)?;
        Ok(root.open(&path)?)
    }

    pub(super) fn open_argument_folder(&self, pointer: &str) -> Result<Folder> {
        let (root, path) = self.locate(pointer, ArgumentKind::Folder)?;
        Ok(root.folder(&path)?)
    }

    pub(super) fn check_argument_destination(&self, pointer: &str) -> Result<PathBuf> {
        let (root, path) = self.locate(pointer, ArgumentKind::NewFile)?;
        let whole = root.path().join(&path);
        if self.environment().protected.iter().any(|folder| whole.starts_with(folder)) {
            return Err(Error::Denied(format!("{} lies in motionbox's own data", whole.display())).into());
        }
        if path.is_empty() || root.stat(&path)?.is_some() {
            return Err(Error::Exists(format!("{} already exists", whole.display())).into());
        }
        // Missing folders are made when the file is, but a file in the way of one is known now.
        if let Some(file) =
            Path::new(split(&path).0).ancestors().map(|part| root.path().join(part)).find(|part| part.is_file())
        {
            return Err(Error::Exists(format!("{} is a file, not a folder", file.display())).into());
        }
        Ok(whole)
    }

    /// The places that this call reaches through its arguments, at or under `pointer`.
    pub(super) fn named_places(&self, pointer: &str) -> Vec<(PathBuf, Access)> {
        let within =
            |key: String| self.named_places(&format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")));
        match (self.arguments.pointer(pointer), self.tool.grants.argument(pointer).map(|grant| grant.kind)) {
            (Some(Value::Array(items)), _) => {
                (0..items.len()).map(|index| index.to_string()).flat_map(within).collect()
            }
            (Some(Value::Object(fields)), _) => fields.keys().cloned().flat_map(within).collect(),
            (_, Some(kind)) => {
                let read = match kind {
                    ArgumentKind::File => self.open_argument_file(pointer).map(|file| file.location().to_owned()),
                    _ => self.open_argument_folder(pointer).map(|folder| folder.path().to_owned()),
                };
                let new = self.check_argument_destination(pointer).map(|path| (path, Access::Write));
                read.map(|path| (path, Access::Read)).or(new).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    /// Resolves the links in the named path, and returns the folder that it must stay in and the rest of it.
    /// That rest is opened without following links, so one that is swapped in afterwards leads nowhere.
    fn locate(&self, pointer: &str, kind: ArgumentKind) -> Result<(Folder, String)> {
        let grant = self.tool.grants.argument(pointer).filter(|grant| {
            grant.kind == kind || (grant.kind == ArgumentKind::AnyFolder && kind != ArgumentKind::File)
        });
        let grant = grant.ok_or_else(|| self.denied(format_args!("the argument {pointer} as a {kind:?}")))?;
        let text = self.arguments.pointer(pointer).and_then(|value| value.as_str());
        let text = text.ok_or_else(|| Error::NotFound(format!("the call has no path at {pointer}")))?;
        if text.len() > MAX_PATH_BYTES {
            return Err(Error::Denied(format!("the path at {pointer} is longer than {MAX_PATH_BYTES} bytes")).into());
        }
        let start = self.environment().workspaces.first().filter(|_| grant.within == Scope::Films && !text.is_empty());
        let given = start.map_or_else(|| text.into(), |start| start.join(text));
        if !given.is_absolute() {
            return Err(Error::Denied(format!("{text:?} is not an absolute, local path")).into());
        }
        let resolve = |part: &Path| Some(part.canonicalize().ok()?.join(given.strip_prefix(part).ok()?));
        let resolved: PathBuf = given.ancestors().find_map(resolve).unwrap_or_default().components().collect();
        let is_lent = |(place, access): &(PathBuf, Access)| {
            resolved.starts_with(place) && (kind != ArgumentKind::NewFile || *access == Access::Write)
        };
        if self.origin.lent.as_ref().is_some_and(|places| !places.iter().any(is_lent)) {
            let caller = self.origin.caller.as_deref().unwrap_or_default();
            return Err(Error::Denied(format!("{caller} does not reach {text}, and is not granted anyPath")).into());
        }
        let root = match grant.within {
            Scope::Anywhere => resolved.ancestors().skip(1).find(|parent| parent.is_dir()),
            Scope::Films if self.environment().services.is_project_film(&resolved) => Some(resolved.as_path()),
            Scope::Films if self.environment().protected.iter().any(|folder| resolved.starts_with(folder)) => {
                return Err(Error::Denied(format!("{text} lies in motionbox's own data")).into());
            }
            Scope::Workspace | Scope::Films => {
                self.environment().workspaces.iter().map(PathBuf::as_path).find(|root| resolved.starts_with(root))
            }
        };
        let Some((root, rest)) = root.and_then(|root| Some((root, resolved.strip_prefix(root).ok()?.to_str()?))) else {
            let workspaces = &self.environment().workspaces;
            let message = format!("{text} is outside the workspaces {workspaces:?}, which --workspace sets");
            return Err(Error::Denied(message).into());
        };
        Ok((Folder::at(root)?, rest.to_owned()))
    }
}
