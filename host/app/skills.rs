//! The skills in `skills/`, which are compiled in.

use include_dir::{Dir, File, include_dir};

static SKILLS: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/skills");

/// One file of a skill.
#[derive(Debug, Clone, Copy)]
pub struct Skill(&'static File<'static>);

pub fn files() -> Vec<Skill> {
    fn under(dir: &'static Dir<'static>) -> Vec<Skill> {
        dir.files().map(Skill).chain(dir.dirs().flat_map(under)).collect()
    }
    under(&SKILLS)
}

impl Skill {
    /// Such as `motion-production/SKILL.md`.
    pub fn path(self) -> &'static str {
        self.0.path().to_str().expect("it was written in the source")
    }

    pub fn text(self) -> &'static str {
        self.0.contents_utf8().expect("skills are text")
    }

    pub fn uri(self) -> String {
        format!("skill://{}", self.path())
    }

    pub fn media_type(self) -> &'static str {
        mime_guess::from_path(self.path()).first_raw().unwrap_or("text/plain")
    }

    /// The one in a SKILL.md's front matter, or else the file's title.
    pub fn description(self) -> Option<&'static str> {
        self.text().lines().find_map(|line| line.strip_prefix("description: ").or(line.strip_prefix("# ")))
    }
}
