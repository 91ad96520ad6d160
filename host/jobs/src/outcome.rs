//! What a job keeps of the report on its video.

use motionbox_engine::Report;
use motionbox_model::Qa;
use motionbox_picture::Motion;
use motionbox_project::Outcome;

/// How many entries of a list a job keeps.
const KEPT: usize = 30;
const CURVE_POINTS: usize = 60;

pub(crate) fn with_report(
    outcome: Outcome,
    Report { checks, notices, findings, motion, levels, .. }: Report,
) -> Outcome {
    let notices = notices.iter().take(KEPT).map(|notice| notice.chars().take(600).collect()).collect();
    let (findings, qa) = (findings.into_iter().take(KEPT).collect(), motion.as_ref().map(qa));
    Outcome { verification: checks, notices, findings, qa, levels, ..outcome }
}

fn qa(motion: &Motion) -> Qa {
    let (remarks, seconds) = (motion.remarks(), &motion.motion.per_second);
    let points = seconds.len().min(CURVE_POINTS);
    let point = |index: usize| {
        let part = &seconds[index * seconds.len() / points..(index + 1) * seconds.len() / points];
        (part.iter().sum::<f64>() / part.len() as f64 * 100.0).round() / 100.0
    };
    Qa {
        passed: remarks.iter().all(|remark| !remark.is_fault),
        findings_total: remarks.len(),
        findings: remarks.into_iter().take(KEPT).collect(),
        motion: (0..points).map(point).collect(),
    }
}
