//! The cues of a page's scripts: positions on a GSAP timeline, delays of `animate()`, and code that keeps its own time.

use super::bindings::{Bindings, Call, argument, method};
use super::code::Code;
use super::cue::{Anchor, Constant, Cue, Form, Motion, Time};
use super::page::{Draft, Page};
use super::selector::select;
use super::values::{Sum, Term, text};
use crate::composition::number;
use crate::script::{last_name, with_stack_for};
use oxc_allocator::Allocator;
use oxc_ast::ast::{CallExpression, Expression};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType, Span};
use std::collections::HashMap;

/// A script that has one of these takes its times from the clips.
const READS_CLIPS: [&str; 3] = ["dataset.start", "getAttribute(\"data-start\")", "getAttribute('data-start')"];
/// With these a script keeps time by itself, or hands that to code that is not read here.
const CLOCKS: [&str; 12] = [
    "hf-seek",
    "requestAnimationFrame(",
    "performance.now(",
    "setTimeout(",
    "setInterval(",
    "anime(",
    "anime.",
    "__hfAnime",
    "loadAnimation(",
    "AudioContext(",
    "from \"./",
    "from './",
];
/// With these it makes clips.
const MAKES_CLIPS: [&str; 6] =
    ["dataset.start =", "dataset.start=", "dataset, { start", "data-start=", "\"data-start\",", "'data-start',"];
/// GSAP's default.
const TWEEN_SECONDS: f64 = 0.5;

/// The expressions that time one animation. A helper function's callers give them anew.
#[derive(Clone, Copy)]
struct Timed<'a> {
    at: &'a Expression<'a>,
    /// How many of its units make a second, and the seconds that are added to it.
    scale: f64,
    offset: f64,
    length: Option<(&'a Expression<'a>, f64)>,
    target: Option<&'a Expression<'a>>,
}

/// What GSAP's relative positions count from, so far.
#[derive(Default)]
struct Sequence {
    /// The index of a cue, with its start and end.
    previous: Option<(usize, f64, f64)>,
    latest: Option<(usize, f64)>,
    labels: HashMap<String, (usize, f64)>,
    has_begun: bool,
    is_estimate: bool,
}

struct Reader<'a> {
    code: &'a Code,
    page: &'a Page,
    names: &'a Bindings<'a>,
    cues: Vec<Cue>,
    /// The cue of each argument that a helper function takes as a time.
    arguments: HashMap<Span, usize>,
}

/// `scope` is the composition whose timelines count, or with `is_flat` all do.
pub(super) fn cues(draft: &Draft<'_>, page: &Page, scope: Option<usize>, is_flat: bool) -> Vec<Cue> {
    let code = Code::of(draft, page);
    if code.text.is_empty() {
        return code.unread;
    }
    let read = || {
        let allocator = Allocator::default();
        let source_type = if code.has_module { SourceType::mjs() } else { SourceType::script() };
        let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
        let parsed = Parser::new(&allocator, &code.text, source_type).with_options(options).parse();
        if !parsed.diagnostics.is_empty() {
            return None;
        }
        let names = Bindings::of(&parsed.program);
        let mut reader = Reader { code: &code, page, names: &names, cues: Vec::new(), arguments: HashMap::new() };
        reader.timelines(|key| {
            let own =
                page.markup.elements.iter().find(|one| key.is_some() && one.attribute("data-composition-id") == key);
            let own = own.map(|one| if page.is_scope(one) { Some(one.index) } else { page.scope_of(one.index) });
            is_flat || own.unwrap_or(page.root()) == scope
        });
        names.calls.iter().for_each(|call| reader.animation(call));
        let comments: Vec<Span> = parsed.program.comments.iter().map(|comment| comment.span).collect();
        reader.clocks(&comments);
        Some(reader.cues)
    };
    let mut cues = with_stack_for(&code.text, read).flatten().unwrap_or_else(|| vec![code.cue(0)]);
    cues.extend(code.unread);
    cues
}

/// Which argument of a timeline's method is its position.
fn position_index(method: &str) -> Option<usize> {
    match method {
        "addPause" => Some(0),
        "add" | "addLabel" => Some(1),
        "to" | "from" | "set" | "call" => Some(2),
        "fromTo" => Some(3),
        _ => None,
    }
}

impl<'a> Reader<'a> {
    fn reads_clips(&self, span: Span) -> bool {
        self.names.derives(span, |span| READS_CLIPS.iter().any(|mark| span.source_text(&self.code.text).contains(mark)))
    }

    fn unknown(&mut self, span: Span, anchor: Anchor) {
        if !self.reads_clips(span) {
            self.cues.push(Cue { anchor, ..self.code.cue(span.start as usize) });
        }
    }

    fn time(&self, expression: &Expression<'_>, sum: Sum, scale: f64) -> Time {
        let number = |term: Term| {
            self.code.spot(
                term.span.start as usize..term.span.end as usize,
                Form::Number(term.value),
                scale / term.weight,
            )
        };
        let end = expression.span().end as usize;
        // In `{ duration }` there is no room for another term.
        let is_shorthand = self.code.text[..expression.span().start as usize].trim_end().ends_with([',', '{'])
            && ["delay", "duration"].contains(&last_name(expression));
        Time {
            seconds: sum.value / scale,
            spot: sum.term.map(number).or_else(|| (!is_shorthand).then(|| self.code.spot(end..end, Form::Sum, scale))),
            constant: sum.constant.map(|(term, reads)| Constant { spot: number(term), reads }),
        }
    }

    /// `cue` with its line, length and targets.
    fn described(
        &self,
        cue: &Cue,
        at: Span,
        timed: (Option<(&'a Expression<'a>, f64)>, Option<&'a Expression<'a>>),
    ) -> Cue {
        let length = timed.0.and_then(|(expression, scale)| {
            Some(self.time(expression, self.names.sum(expression).filter(|sum| sum.parameter.is_none())?, scale))
        });
        let selector = timed.1.and_then(|target| self.names.selector(target));
        let targets = selector.map(|selector| select(self.page, &selector)).unwrap_or_default();
        let Cue { file, line, .. } = self.code.cue(at.start as usize);
        Cue { file, line, length: length.or(cue.length.clone()), targets, ..cue.clone() }
    }

    /// Adds the cue of an absolute time, and gives its index. If the time is a parameter, each caller gets a cue.
    fn absolute(&mut self, cue: &Cue, timed: Timed<'a>, depth: u32) -> Option<usize> {
        let span = timed.at.span();
        let is_traceable = |sum: &Sum| {
            sum.parameter.is_none_or(|(function, _, weight)| {
                depth < 3 && weight > 0.0 && !self.names.callers(function).is_empty()
            })
        };
        let Some(sum) = self.names.sum(timed.at).filter(is_traceable) else {
            self.unknown(span, cue.anchor);
            return None;
        };
        let Some((function, index, weight)) = sum.parameter else {
            let mut time = self.time(timed.at, sum, timed.scale);
            time.seconds += timed.offset;
            if let Some(&known) = self.arguments.get(&span) {
                let earlier = &mut self.cues[known];
                earlier.is_group |= earlier.time.as_ref().is_some_and(|own| (own.seconds - time.seconds).abs() > 1.0);
                return None;
            }
            self.arguments.insert(span, self.cues.len());
            self.cues.push(Cue { time: Some(time), ..self.described(cue, span, (timed.length, timed.target)) });
            return Some(self.cues.len() - 1);
        };
        let names = self.names;
        for call in names.callers(function).iter().filter(|call| !call.is_deferred) {
            let given = |expression: &'a Expression<'a>| {
                let (_, index, weight) = names.sum(expression)?.parameter.filter(|own| own.0 == function)?;
                Some((argument(call.node, index)?, weight))
            };
            let Some(at) = argument(call.node, index) else { continue };
            let length =
                timed.length.and_then(|(own, scale)| given(own).map(|(given, weight)| (given, scale / weight)));
            // A length in the helper is every caller's, so it is known and cannot be rewritten.
            let own = timed.length.and_then(|(own, scale)| Some(names.number(own)? / scale));
            let cue = Cue { length: own.map(|seconds| Time { seconds, ..Time::default() }), ..cue.clone() };
            let target = timed.target.map(|own| given(own).map_or(own, |(given, _)| given));
            let (scale, offset) = (timed.scale / weight, timed.offset + sum.value / timed.scale);
            self.absolute(&cue, Timed { at, scale, offset, length, target }, depth + 1);
        }
        None
    }

    fn timelines(&mut self, counts: impl Fn(Option<&str>) -> bool) {
        let names = self.names;
        let mut own = HashMap::new();
        for (key, value) in names.registered() {
            match (names.timeline(value), counts(key.as_deref())) {
                (Some(made), true) => _ = own.insert(made.span, Sequence::default()),
                (None, true) => self.unknown(value.span(), Anchor::Composition),
                (_, false) => {}
            }
        }
        for call in &names.calls {
            let Some((object, name)) = method(call.node) else { continue };
            let Some(index) = position_index(name) else { continue };
            match names.timeline(object).map(|made| (made, own.get_mut(&made.span))) {
                Some((made, Some(sequence))) => self.tween(call, made, sequence),
                // Another timeline's positions count from where it is added.
                Some(_) => {}
                None if index < 2 || !matches!(argument(call.node, 1), Some(Expression::ObjectExpression(_))) => {}
                None => argument(call.node, index)
                    .into_iter()
                    .for_each(|position| self.unknown(position.span(), Anchor::Composition)),
            }
        }
    }

    fn tween(&mut self, call: &Call<'a>, made: &'a CallExpression<'a>, sequence: &mut Sequence) {
        let (names, node) = (self.names, call.node);
        let Some((name, index)) = method(node).and_then(|(_, name)| Some((name, position_index(name)?))) else {
            return;
        };
        let is_tween = ["to", "from", "fromTo", "set"].contains(&name);
        let first = argument(node, 0);
        let field = |name: &str| names.property(argument(node, index.checked_sub(1)?).filter(|_| is_tween)?, name);
        let opacity = field("opacity").or(field("autoAlpha")).and_then(|value| names.number(value));
        let motion = match opacity {
            _ if name == "from" => Motion::Enters,
            Some(opacity) if opacity <= 0.0 => Motion::Leaves,
            Some(_) => Motion::Enters,
            None => Motion::Other,
        };
        let label = first.and_then(text).filter(|_| name.starts_with("add")).map(str::to_owned);
        let is_group = name == "add" && label.is_none() && !first.is_some_and(Expression::is_function);
        let defaults = argument(made, 0).and_then(|options| names.property(options, "defaults"));
        let usual = defaults.and_then(|defaults| names.number(names.property(defaults, "duration")?));
        let seconds = if is_tween && name != "set" { usual.unwrap_or(TWEEN_SECONDS) } else { 0.0 };
        let length = field("duration").is_none().then(|| Time { seconds, ..Time::default() });
        let cue = Cue { motion, label: label.clone(), is_group, length, ..Cue::default() };
        let delay = field("delay").map_or(Some(0.0), |delay| names.number(delay));
        let (length, target) = (field("duration").map(|length| (length, 1.0)), first.filter(|_| is_tween));

        let position = argument(node, index);
        let added = match position.filter(|position| text(position).is_none()) {
            Some(at) => self.absolute(&cue, Timed { at, scale: 1.0, offset: delay.unwrap_or(0.0), length, target }, 0),
            None => {
                let place = position.or(first).map_or(node.span, GetSpan::span);
                let mut cue = self.described(&cue, place, (length, target));
                let runs_once = names.calls.iter().any(|one| one.node.span == made.span && one.body == call.body);
                match self.relative(node, index, sequence, runs_once) {
                    Some(Some((anchor, mut time))) => {
                        time.seconds += delay.unwrap_or(0.0);
                        cue.is_estimate = sequence.is_estimate && matches!(anchor, Anchor::End(_));
                        self.cues.push(Cue { time: Some(time), anchor, ..cue });
                        Some(self.cues.len() - 1)
                    }
                    Some(None) => None,
                    None => {
                        self.cues.push(self.code.cue(place.start as usize));
                        None
                    }
                }
            }
        };
        let placed = added.and_then(|at| Some((at, self.cues[at].time.as_ref()?.seconds, &self.cues[at].length)));
        let has_more = is_group || delay.is_none() || field("stagger").or(field("repeat")).is_some();
        sequence.is_estimate |= has_more || placed.is_none_or(|(.., length)| length.is_none());
        sequence.has_begun = true;
        let placed =
            placed.map(|(at, start, length)| (at, start, start + length.as_ref().map_or(0.0, |one| one.seconds)));
        match (label, placed) {
            (Some(label), placed) => sequence.labels.extend(placed.map(|(at, start, _)| (label, (at, start)))),
            (None, placed) => {
                let ends = sequence.latest.into_iter().chain(placed.map(|(at, _, end)| (at, end)));
                (sequence.previous, sequence.latest) = (placed, ends.max_by(|a, b| a.1.total_cmp(&b.1)));
            }
        }
    }

    /// A position that is text or is left out. None if it is unknown, and nothing if it goes with a tween that has no cue.
    fn relative(
        &self,
        call: &'a CallExpression<'a>,
        index: usize,
        sequence: &Sequence,
        runs_once: bool,
    ) -> Option<Option<(Anchor, Time)>> {
        let position = argument(call, index);
        let words = position.and_then(text).unwrap_or("");
        let end = position.map_or(0, |position| position.span().end as usize - 1);
        let tail = |length: usize, form| Some(self.code.spot(end.checked_sub(length)?..end, form, 1.0));
        if let Some(seconds) = number(words) {
            let spot = tail(words.len(), Form::Number(seconds));
            return Some(Some((Anchor::Composition, Time { seconds, spot, constant: None })));
        }
        let after_mark = || if words.starts_with(['<', '>']) { 1 } else { words.len() };
        let (base, offset) = words.split_at(words.find("+=").or(words.find("-=")).unwrap_or_else(after_mark));
        let shift = if offset.is_empty() { 0.0 } else { number(&offset.replace('=', ""))? };
        let (anchor, from) = match (base, sequence.previous) {
            ("<", Some((at, start, _))) => (Anchor::Start(at), start),
            (">", Some((at, _, end))) => (Anchor::End(at), end),
            ("<" | ">", None) if sequence.has_begun => return Some(None),
            ("" | "<" | ">", _) if runs_once && !sequence.has_begun => (Anchor::Composition, 0.0),
            ("", _) if runs_once => match sequence.latest {
                Some((at, end)) => (Anchor::End(at), end),
                None => (!sequence.is_estimate).then_some((Anchor::Composition, 0.0))?,
            },
            (label, _) => sequence.labels.get(label).map(|&(at, start)| (Anchor::Start(at), start))?,
        };
        let spot = match (position, call.arguments.last()) {
            (Some(_), _) => tail(offset.len(), Form::Offset(shift)),
            (None, last) => last.filter(|_| call.arguments.len() == index).map(|last| {
                let end = last.span().end as usize;
                self.code.spot(end..end, Form::Absent, 1.0)
            }),
        };
        Some(Some((anchor, Time { seconds: from + shift, spot, constant: None })))
    }

    /// `element.animate()` at the load counts from the start of the film.
    fn animation(&mut self, call: &Call<'a>) {
        let Some((target, "animate")) = method(call.node).filter(|_| !call.is_deferred) else { return };
        let Some(options) = argument(call.node, 1) else { return };
        let is_endless = self.names.property(options, "iterations").is_some();
        let length = self.names.property(options, "duration").filter(|_| !is_endless).map(|length| (length, 1e3));
        let cue = Cue { anchor: Anchor::Film, ..Cue::default() };
        match (self.names.property(options, "delay"), self.names.value(options).unwrap_or(options)) {
            (Some(at), _) => {
                _ = self.absolute(&cue, Timed { at, scale: 1e3, offset: 0.0, length, target: Some(target) }, 0)
            }
            (None, Expression::ObjectExpression(_) | Expression::NumericLiteral(_)) => {
                let cue = self.described(&cue, options.span(), (length, Some(target)));
                self.cues.extend((!cue.targets.is_empty()).then(|| Cue { time: Some(Time::default()), ..cue }));
            }
            (None, _) => self.unknown(options.span(), Anchor::Film),
        }
    }

    fn clocks(&mut self, comments: &[Span]) {
        let text = &self.code.text;
        let is_code = |at: &usize| !comments.iter().any(|span| (span.start as usize..span.end as usize).contains(at));
        let places = |marks: &[&str]| -> Vec<usize> {
            marks.iter().flat_map(|mark| text.match_indices(mark)).map(|(at, _)| at).filter(is_code).collect()
        };
        let made = places(&MAKES_CLIPS);
        let follows = places(&READS_CLIPS).iter().any(|at| !made.contains(at));
        let clocks = places(&CLOCKS).into_iter().filter(|_| !follows);
        let readers = places(&["dataset.start", "dataset.duration"]).into_iter().filter(|_| !text.contains("trimmed"));
        self.cues.extend(readers.map(|at| Cue { reads_clips: true, ..self.code.cue(at) }));
        let clocks = clocks.map(|at| Cue { anchor: Anchor::Film, ..self.code.cue(at) });
        self.cues.extend(clocks.chain(made.into_iter().map(|at| self.code.cue(at))));
    }
}
