//! [`Code`]: a page's own scripts as one text, since they share their names, and the way back to each one's file.

use super::cue::{Cue, Form, Spot};
use super::page::{Draft, Page};
use crate::markup::{Lines, ScriptKind};
use crate::script::MAX_SCRIPT_BYTES;
use std::ops::Range;

struct Piece {
    file: String,
    /// Where it starts in the whole text, and in its file.
    at: usize,
    offset: usize,
    line: u32,
}

pub(super) struct Code {
    pub text: String,
    pub has_module: bool,
    /// The scripts that are too long to read.
    pub unread: Vec<Cue>,
    pieces: Vec<Piece>,
    lines: Lines,
}

/// Someone else's code holds none of this film's times. It is known by its place, its name or its banner.
fn is_library(file: &str, script: &str) -> bool {
    let start = &script[..script.floor_char_boundary(300)];
    let is_elsewhere = file.split('/').any(|name| ["vendor", "node_modules", "om.js"].contains(&name));
    is_elsewhere || file.ends_with(".min.js") || start.contains("/*!") || start.contains("@license")
}

impl Code {
    pub fn of(draft: &Draft<'_>, page: &Page) -> Self {
        let (mut text, mut pieces, mut unread, mut has_module) = (String::new(), Vec::new(), Vec::new(), false);
        for element in page.markup.elements.iter().filter(|element| element.script_kind().is_some()) {
            let (file, script, offset, line) = match element.attribute("src").map(|url| draft.locate(page, url)) {
                Some(Some(file)) => match draft.text(&file).filter(|script| !is_library(&file, script)) {
                    Some(script) => (file, script, 0, 1),
                    None => continue,
                },
                Some(None) => continue,
                None => {
                    let script = page.text[element.text.clone()].to_owned();
                    (page.path.clone(), script, element.text.start, element.text_line)
                }
            };
            if text.len() + script.len() > MAX_SCRIPT_BYTES {
                unread.push(Cue { file, line, ..Cue::default() });
                continue;
            }
            has_module |= element.script_kind() == Some(ScriptKind::Module);
            pieces.push(Piece { file, at: text.len(), offset, line });
            text.extend([&script, "\n;\n"]);
        }
        Self { lines: Lines::of(&text), text, has_module, unread, pieces }
    }

    fn piece(&self, at: usize) -> &Piece {
        &self.pieces[self.pieces.partition_point(|piece| piece.at <= at) - 1]
    }

    /// A cue of unknown time on the line of this offset.
    pub fn cue(&self, at: usize) -> Cue {
        let piece = self.piece(at);
        Cue {
            file: piece.file.clone(),
            line: piece.line + self.lines.at(at) - self.lines.at(piece.at),
            ..Cue::default()
        }
    }

    pub fn spot(&self, bytes: Range<usize>, form: Form, scale: f64) -> Spot {
        let Piece { file, at, offset, .. } = self.piece(bytes.start);
        Spot { file: file.clone(), bytes: bytes.start - at + offset..bytes.end - at + offset, form, scale }
    }
}
