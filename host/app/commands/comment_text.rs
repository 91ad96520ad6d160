//! Comments as `motionbox inbox` prints them for an agent to read.

use motionbox_files::{Files, Folder};
use motionbox_project::{Comment, Pointing, SourceLine};
use serde_json::json;

/// The lines of source shown on each side of an element's.
const AROUND: usize = 3;
const MAX_LINE_CHARACTERS: usize = 240;

fn heading(Comment { id, said, .. }: &Comment, size: Option<(u32, u32)>) -> String {
    let Pointing { t, frame, fps, x, y, scene, target, .. } = said;
    let size = said.size.map(|own| (own.width, own.height)).or(size);
    let size = size.map(|(width, height)| format!(" of {width}×{height}")).unwrap_or_default();
    let parts = [
        Some(t.map_or("no time".into(), |time| format!("{time:.2}s"))),
        frame.zip(*fps).map(|(frame, fps)| format!("frame {frame} at {} fps", (fps * 100.0).round() / 100.0)),
        scene.as_ref().map(|scene| format!("scene {scene:?}")),
        target.as_ref().map(|target| format!("on #{target}")),
        x.zip(*y).map(|(x, y)| format!("at x={x:.0} y={y:.0}{size}")),
    ];
    format!("{id}  ({})", parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

fn thread(comment: &Comment) -> String {
    comment.thread.iter().map(|reply| format!("\n  {}: “{}”", reply.who, reply.text)).collect()
}

fn removal(SourceLine { file, line }: &SourceLine) -> String {
    format!("the element is no longer in {file}; it was on line {line}")
}

pub fn list(comments: &[Comment]) -> String {
    let line = |comment: &Comment| {
        let Comment { said, status, removed_from, .. } = comment;
        let place = said.source.as_ref().map(|SourceLine { file, line }| format!("{file}:{line}"));
        let element = said.element.as_ref().map(|html| {
            html.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_LINE_CHARACTERS).collect()
        });
        let facts = [place.or(removed_from.as_ref().map(removal)), element].into_iter().flatten();
        format!(
            "{:9} {}\n  “{}”{}{}",
            json!(status).as_str().unwrap_or_default(),
            heading(comment, None),
            said.text,
            thread(comment),
            facts.map(|fact| format!("\n  {fact}")).collect::<String>()
        )
    };
    if comments.is_empty() { "no comments".into() } else { comments.iter().map(line).collect::<Vec<_>>().join("\n") }
}

fn source(film: &Folder, place: Option<&SourceLine>) -> String {
    let file = place.map_or("index.html", |place| &place.file);
    let (bytes, at) =
        (place.and_then(|_| film.read(file).ok()).unwrap_or_default(), place.map_or(0, |place| place.line as usize));
    let text = motionbox_film::decode(&bytes).0;
    let near = (1..).zip(text.lines()).filter(|(number, _)| at.abs_diff(*number) <= AROUND);
    let rows = near
        .map(|(number, code)| format!("\n  {number}: {}", code.chars().take(MAX_LINE_CHARACTERS).collect::<String>()));
    format!("SOURCE {}/{file}{}", film.location(), rows.collect::<String>())
}

pub fn whole(film: &Folder, comment: &Comment) -> String {
    let (Comment { id, said, removed_from, .. }, place) = (comment, film.location());
    let report = motionbox_page::lint(
        film,
        said.entry.as_deref().unwrap_or("index.html"),
        Default::default(),
        &Default::default(),
    );
    let size = report.composition.map(|composition| (composition.width, composition.height));
    let variables =
        said.variables.iter().flatten().map(|(id, value)| format!("\n  {id} = {value}")).collect::<String>();
    let blocks = [
        Some(format!("COMMENT {}\n“{}”{}", heading(comment, size), said.text, thread(comment))),
        Some(match removed_from {
            Some(was) => format!("SOURCE {place}/{}\n  {}", was.file, removal(was)),
            None => source(film, said.source.as_ref()),
        }),
        said.element.as_ref().map(|html| format!("ELEMENT\n  {html}")),
        (!variables.is_empty()).then(|| format!("VARIABLES{variables}")),
        Some(format!("LOOK\n  motionbox look {id} {place:?}")),
        Some(format!("NEXT\n  Edit the film, then: motionbox done {id} {place:?} --note \"what you changed\"")),
    ];
    blocks.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}
