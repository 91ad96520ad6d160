//! [`check`]: lint, and then a play of the film with a look at sampled frames.

use crate::inspect::text::Inspector;
use motionbox_film::Variables;
use motionbox_model::{Code, Error, Finding, Result, Severity, Size, VideoSpec};
use motionbox_page::{Film, FilmFiles, Page, Prepared, Toolchain, lint};
use motionbox_picture::{Frame, Thumbnail};
use std::collections::BTreeSet;

/// Where in the film a jump is compared with playing.
const JUMPS: [f64; 4] = [0.23, 0.47, 0.71, 0.93];
/// How far the two may differ, overall and in one place, in levels of 255.
const MAX_DISTANCE: (f32, f32) = (0.25, 16.0);

/// Errors first. With no `samples`, or if lint finds an error, only the source is read.
pub fn check(
    tools: &Toolchain,
    files: &dyn FilmFiles,
    entry: &str,
    (values, size): (Variables, Option<Size>),
    samples: usize,
) -> Result<Vec<Finding>> {
    let report = lint(files, entry, tools.packages.network, &values);
    let mut findings = report.findings.clone();
    let can_run = samples > 0 && report.errors().next().is_none();
    let Some(film) = Film::of(files, entry, report, values).filter(|_| can_run) else { return Ok(findings) };
    let film = Prepared::new(tools, film.resized(size, None)?)?;
    let mut checker = Checker { film: &film, findings: Vec::new() };
    match checker.look(samples) {
        Ok(()) => {}
        Err(Error {
            code: Code::RenderFailed | Code::ProjectValidationFailed | Code::MediaUnreadable | Code::RenderStalled,
            message,
            ..
        }) => {
            checker.add(Severity::Error, "page-error", None, message, "An export would fail. Correct the cause.");
        }
        Err(error) => return Err(error),
    }
    findings.append(&mut checker.findings);
    findings.sort_by_key(|finding| finding.severity);
    Ok(findings)
}

struct Checker<'a> {
    film: &'a Prepared<'a>,
    findings: Vec<Finding>,
}

/// The first and last frames, some between the edges of clips, and the rest evenly spread.
fn choose(expected: &VideoSpec, clip_edges: &[f64], count: usize) -> BTreeSet<u32> {
    let last = expected.frames - 1;
    let stride = clip_edges.len().div_ceil(count.div_ceil(2)).max(1);
    let mut edges = clip_edges.to_vec();
    edges.push(expected.seconds());
    edges.sort_by(f64::total_cmp);
    // By then an entrance has mostly ended, and an exit has not begun.
    let settled = edges.windows(2).step_by(stride).map(|pair| pair[0] + (pair[1] - pair[0]) * 0.6);
    let marked = settled.map(|time| expected.rate.frame_at(time).min(last));
    let mut frames: BTreeSet<u32> = [0, last].into_iter().chain(marked).take(count).collect();
    let spare = (count - frames.len()) as u64;
    frames.extend((1..=spare).map(|index| (u64::from(last) * index / (spare + 1)) as u32));
    frames
}

impl Checker<'_> {
    fn add(&mut self, severity: Severity, code: &'static str, frame: Option<u32>, message: String, fix: &str) {
        let time = frame.map(|frame| (self.film.composition.rate.time_of(frame) * 1000.0).round() / 1000.0);
        // A script's error begins with its place.
        let place = message.split_once(": ").and_then(|(place, _)| place.rsplit_once(':'));
        let place = place.and_then(|(file, line)| Some((file.to_owned(), line.parse().ok()?)));
        let (file, line) = place.unwrap_or((self.film.entry.to_owned(), 1));
        if self.findings.iter().all(|known| known.message != message) {
            self.findings.push(Finding { severity, code: code.into(), file, line, time, message, fix: fix.into() });
        }
    }

    fn look(&mut self, count: usize) -> Result<()> {
        for notice in &self.film.fonts.notices {
            self.add(
                Severity::Warning,
                "font-unavailable",
                None,
                notice.clone(),
                "Run `motionbox packages fetch` while online.",
            );
        }
        let (mut page, _) = Page::start_fastest(self.film)?;
        page.tab.server.tolerated = Some(Vec::new());
        let played = self.play(&mut page, count);
        for (frame, problem) in page.tab.server.tolerated.replace(Vec::new()).unwrap_or_default() {
            self.add(Severity::Error, "page-error", Some(frame), problem, "An export would fail. Correct the cause.");
        }
        let (expected, played) = played?;

        let mut picture = Frame::new(&expected);
        page.restart()?;
        page.load()?;
        for (frame, thumbnail) in played {
            page.jump(frame)?;
            page.tab.capture(&mut picture)?;
            let (mean, worst) = picture.thumbnail(Thumbnail::FINE).distance(&thumbnail);
            if mean > MAX_DISTANCE.0 || worst > MAX_DISTANCE.1 {
                let message = "this frame differs when it is sought and when it is played to".to_owned();
                let fix = "Draw each frame from the time alone, with no counters, transitions or real clocks.";
                self.add(Severity::Warning, "history-dependent", Some(frame), message, fix);
            }
        }
        Ok(())
    }

    /// Inspects the samples, and gives the frames at [`JUMPS`].
    fn play(&mut self, page: &mut Page<'_>, count: usize) -> Result<(VideoSpec, Vec<(u32, Thumbnail)>)> {
        let expected = page.load()?;
        let clip_edges = page.clip_edges()?;
        let jumps = JUMPS.map(|share| (f64::from(expected.frames) * share) as u32);
        let frames: BTreeSet<u32> = choose(&expected, &clip_edges, count).into_iter().chain(jumps).collect();
        let mut inspector = Inspector::watch(page, Some(0..expected.frames))?;
        let (mut picture, mut played) = (Frame::new(&expected), Vec::new());
        for frame in frames {
            picture.fill(&inspector.picture(page, frame)?.pixels())?;
            if jumps.contains(&frame) {
                played.push((frame, picture.thumbnail(Thumbnail::FINE)));
            }
            let end = [(0, "first"), (expected.frames - 1, "last")].into_iter().find(|(end, _)| *end == frame);
            if let Some((_, which)) = end.filter(|_| picture.is_blank()) {
                let fix = "Players show the first frame as the poster, and stop on the last. Put something on it.";
                self.add(Severity::Warning, "blank-frame", Some(frame), format!("the {which} frame is blank"), fix);
            }
        }
        inspector.play_to(page, expected.frames)?;
        self.findings.splice(0..0, inspector.findings(page)?);
        if page.sound(false)?.lacks_soundtrack {
            let (message, fix) =
                ("the film's om-score or om-cues are in no soundtrack", "Let om write assets/sound.wav.");
            self.add(Severity::Warning, "music-missing", None, message.into(), fix);
        }
        Ok((expected, played))
    }
}
