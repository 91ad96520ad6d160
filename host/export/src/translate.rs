//! Between a job's stored records and the engine's types.

use motionbox_engine::{self as engine, Motion, Options, Rendered, Sound};
use motionbox_project::{Audio, Check, Finding, Format, Order, Outcome, Qa, Quality, Remark, Severity};

/// How many entries of a list a job keeps.
const KEPT: usize = 30;
const CURVE_POINTS: usize = 60;

pub(crate) fn options(order: &Order, project: String) -> Options {
    let format = match order.format {
        Format::Mp4 => engine::Format::Mp4,
        Format::Webm => engine::Format::Webm,
        Format::Gif => engine::Format::Gif,
        Format::Mov => engine::Format::Mov,
    };
    let quality = match order.quality {
        Quality::Draft => engine::Quality::Draft,
        Quality::Standard => engine::Quality::Standard,
        Quality::High => engine::Quality::High,
    };
    let sound = match order.audio {
        Audio::Required => Sound::Required,
        Audio::Silent => Sound::Silent,
        Audio::Optional => Sound::Optional,
    };
    // The request was refused if its rate did not parse.
    let rate = order.fps.as_ref().and_then(|text| text.parse().ok());
    let (start, end) = (order.range.start, order.range.end);
    Options {
        format,
        quality,
        sound,
        rate,
        transparent: order.transparent,
        start,
        end,
        workers: None,
        reuse_as: Some(project),
    }
}

pub(crate) fn describe(rendered: &Rendered, outcome: &mut Outcome) {
    let checks = rendered.checks.iter().cloned();
    outcome.verification =
        checks.map(|one| Check { name: one.name.into_owned(), passed: one.passed, detail: one.detail }).collect();
    outcome.notices = rendered.notices.iter().take(KEPT).map(|notice| notice.chars().take(600).collect()).collect();
    let finding = |motionbox_film::Finding { code, file, line, time, message, fix, .. }| Finding {
        severity: Severity::Warning,
        code: code.into(),
        file,
        line,
        time,
        message,
        fix,
    };
    outcome.findings = rendered.findings.iter().take(KEPT).cloned().map(finding).collect();
    outcome.qa = rendered.motion.as_ref().map(qa);
}

fn qa(motion: &Motion) -> Qa {
    let (remarks, seconds) = (motion.remarks(), &motion.motion.per_second);
    let remark =
        |engine::Remark { code, is_fault, time, message }| Remark { code: code.into(), is_fault, time, message };
    let points = seconds.len().min(CURVE_POINTS);
    let point = |index: usize| {
        let part = &seconds[index * seconds.len() / points..(index + 1) * seconds.len() / points];
        (part.iter().sum::<f64>() / part.len() as f64 * 100.0).round() / 100.0
    };
    Qa {
        passed: remarks.iter().all(|remark| !remark.is_fault),
        findings_total: remarks.len(),
        findings: remarks.into_iter().take(KEPT).map(remark).collect(),
        motion: (0..points).map(point).collect(),
    }
}
