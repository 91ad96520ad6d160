//! [`Chain`]: the effects of a `data-fx-chain`, in series.

mod delays;
mod dynamics;
mod filters;
mod reverb;
mod shaping;
mod stage;
#[cfg(test)]
mod tests;
mod true_peak;

use crate::line::{Line, seconds};
use crate::score::Strip;
use crate::stream::Stream;
use motionbox_film::{Effect, Node};
use motionbox_model::{Code, Result};
use stage::{Settings, Stage, blended, series};

pub(crate) use true_peak::true_peak;

pub(crate) struct Chain<'a> {
    nodes: Vec<Node>,
    strip: &'a Strip,
}

impl<'a> Chain<'a> {
    /// Lint has read the source's. This can fail for one that a script has set.
    pub fn of(strip: &'a Strip) -> Result<Self> {
        let nodes = strip.chain.as_deref().map_or(Ok(Vec::new()), Node::read_chain);
        let mut nodes = nodes.map_err(|problem| Code::RenderFailed.with(format!("data-fx-chain {problem}")))?;
        nodes.retain(Node::is_enabled);
        Ok(Self { nodes, strip })
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    fn stage(&self, node: &Node) -> Stage {
        let settings = Settings { node, lanes: &self.strip.lanes };
        match node.effect {
            Effect::Gain => shaping::gain(settings),
            Effect::Peaking | Effect::LowShelf | Effect::HighShelf | Effect::HighPass | Effect::LowPass => {
                filters::filter(settings)
            }
            Effect::Compressor => dynamics::compressor(settings),
            Effect::Limiter => dynamics::limiter(settings),
            Effect::TruePeak => {
                true_peak(settings.fixed("ceiling"), settings.fixed("lookahead"), settings.fixed("release"))
            }
            Effect::Gate => dynamics::gate(settings),
            Effect::Saturate => shaping::saturate(settings),
            Effect::BitCrush => shaping::bit_crush(settings),
            Effect::PitchShift => delays::pitch_shift(settings),
            Effect::Delay => delays::delay(settings),
            Effect::Chorus => delays::chorus(settings),
            Effect::Phaser => filters::phaser(settings),
            Effect::Reverb => reverb::reverb(settings),
        }
    }

    /// For a stream that begins at `time`.
    pub fn apply<'b>(&self, input: Stream<'b>, time: f64) -> Stream<'b> {
        let presets = self.nodes.chunk_by(|a, b| a.from_preset == b.from_preset).map(|nodes| {
            let stages = series(nodes.iter().map(|node| self.stage(node)).collect());
            let Some(target) = nodes[0].preset_target() else { return stages };
            let amount = self.strip.lanes.get(&target).cloned();
            blended(stages, amount.unwrap_or_else(|| Line::level(nodes[0].preset_amount.unwrap_or(1.0))))
        });
        through(input, time, series(presets.collect()))
    }
}

/// It reads ahead by the stage's latency, so what comes out is in time.
pub(crate) fn through(mut input: Stream<'_>, time: f64, Stage { latency, mut process }: Stage) -> Stream<'_> {
    let mut done = 0;
    Box::new(move |count| {
        let lead = if done == 0 { latency } else { 0 };
        let mut block = input(lead + count)?;
        process(&mut block, time + seconds(done));
        done += block.len();
        Ok(block.split_off(lead))
    })
}
