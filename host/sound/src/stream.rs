//! [`Stream`]: sound that is made as it is read.

use crate::line::{Line, seconds};
use motionbox_media::Sample;
use motionbox_model::Result;

/// Gives as many samples as are asked for, with silence once it has ended.
pub(crate) type Stream<'a> = Box<dyn FnMut(usize) -> Result<Vec<Sample>> + 'a>;

/// Multiplies a stream that begins at `time` by some lines.
pub(crate) fn scaled<'a>(mut input: Stream<'a>, time: f64, lines: Vec<&'a Line>) -> Stream<'a> {
    let mut done = 0;
    Box::new(move |count| {
        let mut block = input(count)?;
        for line in lines.iter().filter(|line| !line.0.is_empty()) {
            for (sample, gain) in block.iter_mut().zip(line.over(time + seconds(done), count)) {
                *sample = sample.map(|value| value * gain);
            }
        }
        done += count;
        Ok(block)
    })
}

/// One stream of a sum. It is opened when its time comes, and dropped when that is over.
pub(crate) struct Part<'a> {
    pub span: std::ops::Range<usize>,
    pub open: Box<dyn Fn() -> Stream<'a> + 'a>,
}

/// Begins at the film's start.
pub(crate) fn sum(mut parts: Vec<Part<'_>>) -> Stream<'_> {
    parts.sort_by_key(|part| part.span.start);
    let (mut later, mut playing, mut first) = (parts.into_iter().peekable(), Vec::new(), 0);
    Box::new(move |count| {
        let (mut block, end) = (vec![[0.0; 2]; count], first + count);
        // Many short clips may share a block, and each has a decoder, so they are opened one by one.
        let begun =
            std::iter::from_fn(|| later.next_if(|part| part.span.start < end)).map(|part| ((part.open)(), part.span));
        for (mut stream, span) in std::mem::take(&mut playing).into_iter().chain(begun) {
            let start = span.start.max(first);
            for (total, [left, right]) in
                block[start - first..].iter_mut().zip(stream(span.end.min(end).saturating_sub(start))?)
            {
                *total = [total[0] + left, total[1] + right];
            }
            playing.extend((span.end > end).then_some((stream, span)));
        }
        first = end;
        Ok(block)
    })
}
