//! A room: convolution with noise that dies away, piece by piece.

use super::stage::{RATE, Settings, Stage, beside};
use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use std::collections::VecDeque;
use std::sync::Arc;

const PIECE: usize = 4096;

/// It has an energy of 1, and is the same on every machine.
fn impulse(seed: u64, size: f32, damping: f32) -> Vec<f32> {
    let (mut noise, length, mut smooth) = (fastrand::Rng::with_seed(seed), (0.6 + 2.6 * size) * RATE, 0.0);
    let point = |at: usize| {
        smooth += (1.0 - 0.95 * damping) * (2.0 * noise.f32() - 1.0 - smooth);
        smooth * (1.0 - at as f32 / length).powf(2.5)
    };
    let points: Vec<f32> = (0..length as usize).map(point).collect();
    let size = points.iter().map(|point| point * point).sum::<f32>().sqrt();
    points.into_iter().map(|point| point / size).collect()
}

/// Of one channel. Its output is one piece late.
struct Convolver {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    /// The spectra of the impulse's pieces, and of the input's, whose newest is first.
    impulse: Vec<Vec<Complex32>>,
    heard: VecDeque<Vec<Complex32>>,
    input: Vec<f32>,
    /// The piece that is being given out, and what it adds to the next.
    output: Vec<f32>,
}

impl Convolver {
    fn new(impulse: &[f32]) -> Self {
        let (mut planner, (heard, input)) = (RealFftPlanner::new(), Default::default());
        let (forward, inverse) = (planner.plan_fft_forward(2 * PIECE), planner.plan_fft_inverse(2 * PIECE));
        let empty = Self { forward, inverse, impulse: Vec::new(), heard, input, output: vec![0.0; 2 * PIECE] };
        Self { impulse: impulse.chunks(PIECE).map(|piece| empty.spectrum(piece)).collect(), ..empty }
    }

    fn spectrum(&self, piece: &[f32]) -> Vec<Complex32> {
        let (mut padded, mut spectrum) = (self.forward.make_input_vec(), self.forward.make_output_vec());
        padded[..piece.len()].copy_from_slice(piece);
        self.forward.process(&mut padded, &mut spectrum).expect("the lengths are its own");
        spectrum
    }

    fn next(&mut self, value: f32) -> f32 {
        let given = self.output[self.input.len()];
        self.input.push(value);
        if self.input.len() == PIECE {
            self.heard.push_front(self.spectrum(&self.input));
            self.heard.truncate(self.impulse.len());
            self.input.clear();
            let (mut total, mut wave) = (self.inverse.make_input_vec(), self.inverse.make_output_vec());
            for (heard, impulse) in self.heard.iter().zip(&self.impulse) {
                total.iter_mut().zip(heard.iter().zip(impulse)).for_each(|(sum, (a, b))| *sum += a * b);
            }
            // It objects only to a mean that is not real, which an endless sample would give.
            let _ = self.inverse.process(&mut total, &mut wave);
            let before = self.output[PIECE..].iter().chain(&[0.0; PIECE]);
            self.output = wave.iter().zip(before).map(|(new, old)| new / (2 * PIECE) as f32 + old).collect();
        }
        given
    }
}

pub(super) fn reverb(settings: Settings<'_>) -> Stage {
    let mut sides =
        [1, 2].map(|seed| Convolver::new(&impulse(seed, settings.fixed("size"), settings.fixed("damping"))));
    let room = Stage::new(move |block, _| {
        block.iter_mut().for_each(|sample| *sample = [0, 1].map(|side| sides[side].next(sample[side])));
    });
    beside(room.late_by(PIECE), settings.moving("wet"), settings.moving("dry"))
}
