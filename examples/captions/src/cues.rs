//! Reading SRT and WebVTT, whose cues have the same shape: a line of times, and then text up to a blank line.

/// Times are in seconds.
pub struct Cue {
    pub start: f64,
    pub end: f64,
    /// Plain text.
    pub lines: Vec<String>,
}

impl Cue {
    /// The part that shows, once it is moved by `offset`, in a film of this length.
    pub fn within(&self, offset: f64, length: f64) -> Option<Self> {
        let (start, end) = ((self.start + offset).max(0.0), (self.end + offset).min(length));
        (end - start >= 0.001 && !self.lines.is_empty()).then(|| Self { start, end, lines: self.lines.clone() })
    }
}

pub fn parse(text: &str) -> Result<Vec<Cue>, String> {
    let (mut cues, mut is_in_cue) = (Vec::<Cue>::new(), false);
    for (index, line) in text.replace("\r\n", "\n").split(['\n', '\r']).map(str::trim).enumerate() {
        let times = line.split_once("-->").filter(|_| !is_in_cue || line.starts_with(|c: char| c.is_ascii_digit()));
        if let Some((start, rest)) = times {
            let times = seconds(start.trim()).zip(rest.split_whitespace().next().and_then(seconds));
            let (start, end) = times.filter(|(start, end)| start <= end).ok_or_else(|| {
                format!("line {} should be a start and a later end, such as 00:00:01,000 --> 00:00:02,500", index + 1)
            })?;
            // Without a blank line before it, this cue's number was taken for text.
            if let Some(before) = cues.last_mut().filter(|_| is_in_cue) {
                before.lines.pop_if(|last| last.parse::<u32>().is_ok());
            }
            cues.push(Cue { start, end, lines: Vec::new() });
            is_in_cue = true;
        } else if line.is_empty() {
            is_in_cue = false;
        } else if let Some(cue) = cues.last_mut().filter(|_| is_in_cue) {
            cue.lines.push(plain(line));
        }
    }
    Ok(cues)
}

/// `[hours:]minutes:seconds`, with a comma or a point before the fraction.
fn seconds(time: &str) -> Option<f64> {
    let is_time = matches!(time.matches(':').count(), 1 | 2)
        && time.len() < 20
        && time.chars().all(|c| c.is_ascii_digit() || ":,.".contains(c));
    let sum = |total: f64, part: &str| Some(total * 60.0 + part.parse::<f64>().ok()?);
    time.replace(',', ".").split(':').try_fold(0.0, sum).filter(|_| is_time)
}

/// Drops tags such as `<i>`, `<v Narrator>` and `{\an8}`. A lone `<` is text.
fn plain(line: &str) -> String {
    let is_tag = |inside: &str| inside.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '/');
    let text = without(&without(line, '<', '>', is_tag), '{', '}', |inside| inside.starts_with('\\'));
    html_escape::decode_html_entities(&text).into_owned()
}

fn without(text: &str, open: char, close: char, is_tag: impl Fn(&str) -> bool) -> String {
    let strip = |piece| match str::strip_suffix(piece, close).and_then(|piece| piece.rsplit_once(open)) {
        Some((before, inside)) if is_tag(inside) => before,
        _ => piece,
    };
    text.split_inclusive(close).map(strip).collect()
}
