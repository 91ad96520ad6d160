//! From the arguments to the order of a job.

use crate::input::Input;
use motion_common::Project;
use motionbox_model::{Code, Error, Format, Result, Size, Sound};
use motionbox_project::{Expected, Order};
use motionbox_sdk::media;

pub fn scaled(size: Size, input: &Input) -> Result<Size> {
    size.scaled(input.scale.unwrap_or(1)).map_err(|error| Error::invalid("scale", &format!("is wrong: {error}.")))
}

pub fn order(project: &Project, input: &Input, entry: &str) -> Result<Order> {
    let (audio, format, range) =
        (input.audio.unwrap_or_default(), input.format.unwrap_or_default(), input.range.unwrap_or_default());
    if input.output_path.as_deref().and_then(Format::of_name).is_some_and(|named| named != format) {
        return Err(Error::invalid(
            "outputPath",
            &format!("has the extension of another format than {}. Set format.", format.extension()),
        ));
    }
    if format == Format::Gif && audio == Sound::Required {
        return Err(Error::invalid("audio", "cannot be required of a GIF, which has no sound."));
    }
    if input.transparent == Some(true) && !format.can_have_alpha() {
        return Err(Error::invalid("transparent", "needs the format webm, mov or png."));
    }
    if input.max_mb.is_some_and(|limit| !(limit > 0.0 && format.can_shrink())) {
        return Err(Error::invalid("maxMb", "needs the format mp4 or webm, and a number above 0."));
    }
    let size = input.size.as_ref().map(|text| text.parse("size")).transpose()?;
    let cut = media::Cut { fps: input.fps.clone(), is_gif: format == Format::Gif, start: range.start, end: range.end };
    let planned = media::plan(&project.film.0, entry, &cut).map_err(|error| match Error::from(error) {
        error if error.code == Code::InvalidArgument => Error::invalid(
            if error.message.contains("range") { "range" } else { "fps" },
            &format!("is wrong: {}.", error.message),
        ),
        other => other,
    })?;
    let expect = |media::Format { width, height, frame_rate: fps, frames }| {
        let Size { width, height } = scaled(size.unwrap_or(Size { width, height }), input)?;
        let (width, height) = (width.next_multiple_of(2), height.next_multiple_of(2));
        Ok::<_, Error>(Expected {
            width,
            height,
            fps,
            duration: frames.map(|frames| f64::from(frames) / fps),
            frames,
            audio,
        })
    };
    let expected = planned.filter(|_| input.sizes.is_none()).map(expect).transpose()?;
    let (quality, variables) = (input.quality.unwrap_or_default(), input.variables.clone().unwrap_or_default());
    Ok(Order {
        entry: entry.to_owned(),
        audio,
        quality,
        format,
        loudness: input.loudness,
        captions: input.captions,
        transparent: input.transparent,
        fps: cut.fps,
        range,
        variables,
        size,
        scale: input.scale,
        blur: input.blur,
        max_mb: input.max_mb,
        poster: input.poster,
        output_path: input.output_path.clone(),
        batch: None,
        expected,
    })
}
