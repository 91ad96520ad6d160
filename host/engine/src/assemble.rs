//! [`assemble`]: workers draw the segments while the reference browser plays the film and its sound is mixed. Then the
//! video is joined and verified.

use crate::fit::{check_fit, fit, sound_kbps};
use crate::machine::cores;
use crate::options::no_sound;
use crate::reference::{Reference, play};
use crate::rendered::Report;
use crate::reuse::Segment;
use crate::verify::{AUDIBLE, verify};
use crate::work::{Progress, Work};
use crate::workers::draw_queue;
use motionbox_browser::sandbox_warning;
use motionbox_media::{check_encoder, join};
use motionbox_model::{Error, Result, Sound, Stage, Subtitle, VideoSpec};
use motionbox_page::{Inputs, Toolchain};
use motionbox_sound::{Mixed, Score, mix};

const SOUND: &str = "sound";

/// Has so many workers draw what the folder lacks, and leaves the video and its contact sheet there.
pub(crate) fn assemble(work: &Work<'_>, workers: u32) -> Result<(Report, Inputs)> {
    let (Toolchain { run, ffmpeg, .. }, folder) = (work.film.tools, work.folder.path());
    let stop = |error| run.stop(error);
    let report = |stage, stage_done| {
        let expected = work.plan.get().map(|plan| plan.expected);
        (work.progress)(Progress { stage, frames_done: expected.map_or(0, |own| own.frames), stage_done, expected });
    };
    let is_warm = work.reuse.is_some_and(|reuse| reuse.is_warm);
    if !is_warm {
        work.queue.close();
    }
    // Where no core is spare, the last worker waits for the reference browser, which saves the start of one.
    let inherits = work.options.workers.is_none() && workers > 1 && workers >= cores();
    let played = std::thread::scope(|mixing| {
        let played = std::thread::scope(|drawing| {
            let reference = drawing.spawn(|| {
                // Its own failure waits, since a worker that meets the same fault can say on which frame.
                let played = play(work);
                work.queue.close();
                let (reference, mut score, page) = played?;
                let subtitles = std::mem::take(&mut score.subtitles);
                let sound = mixing.spawn(move || mix_sound(work, score).map_err(stop));
                if inherits {
                    draw_queue(work, 1, Some(page)).map_err(stop)?;
                } else {
                    page.release();
                }
                Ok::<_, Error>((reference, subtitles, sound))
            });
            for index in 0..workers - u32::from(inherits) {
                // A browser that may find nothing to draw starts early only on a core that is spare. Starting one
                // takes as long as drawing a segment.
                let backlog = if !is_warm || index < cores() / 4 { 0 } else { 2.min(index as usize + 1) };
                drawing.spawn(move || draw_queue(work, backlog, None).map_err(stop));
            }
            // FFmpeg is asked while the browsers start.
            let checked = ffmpeg.build().and_then(|build| check_encoder(build, work.options.format));
            let notice = checked.map_err(stop).ok().flatten();
            work.gathered.lock().notices.extend(notice.into_iter().chain(sandbox_warning().map(str::to_owned)));
            reference.join().expect("the reference browser's thread does not panic")
        });
        run.check().inspect(|()| report(Stage::Mixing, 0.0))?;
        let (reference, subtitles, sound) = played?;
        Ok((reference, subtitles, sound.join().expect("mixing does not panic")?))
    });
    let (Reference { stills, findings, frames_reused }, subtitles, mixed) = played.map_err(stop)?;
    let plan = work.plan.get().expect("the reference browser has loaded the film");
    let (expected, mix) = (&plan.expected, folder.join(SOUND));
    let sound = mixed.as_ref().map(|_| (&*mix, sound_kbps(work.options, expected)));
    report(Stage::Joining, 0.0);
    join(ffmpeg, expected, &plan.segments, folder, sound, &|done| report(Stage::Joining, done))?;
    let limit = work.options.max_mb;
    let shrunk = limit.zip(limit.map_or(Ok(None), |limit| fit(ffmpeg, expected, folder, sound, limit))?);
    report(Stage::Verifying, 0.0);
    let video = (&*folder.join(expected.format.scratch_name()), shrunk.is_some());
    let (mut checks, motion, levels) =
        verify(work, video, plan, &stills, mixed.as_ref(), &|done| report(Stage::Verifying, done))?;
    checks.extend(shrunk.map(|(limit, rate)| check_fit(limit, rate, &checks)));

    let Segment { inputs, notices } = std::mem::take(&mut *work.gathered.lock());
    let warnings = work.film.warnings.iter().map(ToString::to_string);
    let notices = notices.into_iter().chain(warnings).chain(mixed.and_then(|mixed| mixed.notice)).collect();
    let subtitles = within(subtitles, &plan.expected);
    Ok((
        Report { expected: plan.expected, checks, notices, findings, motion, levels, subtitles, frames_reused },
        inputs,
    ))
}

/// Those of a film that a part of it shows, in that part's time.
fn within(subtitles: Vec<Subtitle>, video: &VideoSpec) -> Vec<Subtitle> {
    let own = |time: f64| (time - video.rate.time_of(video.first)).clamp(0.0, video.seconds());
    let moved = subtitles.into_iter().map(|one| Subtitle { start: own(one.start), end: own(one.end), ..one });
    moved.filter(|one| one.end > one.start + 1e-6).collect()
}

/// None for a video without a sound track.
fn mix_sound(Work { film, options, folder, plan, .. }: &Work<'_>, score: Score) -> Result<Option<Mixed>> {
    let expected = &plan.get().expect("the reference browser has loaded the film").expected;
    let mut score = if options.wants_sound() { score } else { Score::default() };
    score.loudness = options.loudness.or(score.loudness);
    let is_limited = film.composition.dialect.rules().limits_mix;
    let mixed = mix(
        &film.tools.ffmpeg,
        *film,
        &score,
        (expected, sound_kbps(options, expected)),
        is_limited,
        &folder.path().join(SOUND),
    )?;
    if options.sound == Sound::Required && mixed.as_ref().is_none_or(|mixed| mixed.peak < AUDIBLE) {
        return Err(no_sound());
    }
    Ok(mixed)
}
