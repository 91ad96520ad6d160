//! From HDR and wide gamuts to BT.709, as a colour table for FFmpeg's `lut3d`. Every build has that filter, so all give one picture.

use std::fmt::Write;

/// Points along each side of the table.
const SIDE: u32 = 49;
/// In nits: diffuse white by ITU-R BT.2408, and the displays that HLG and PQ are defined for.
const WHITE: f64 = 203.0;
const HLG_PEAK: f64 = 1000.0;
const PQ_PEAK: f64 = 10_000.0;
/// In multiples of white: light up to the knee is kept, and from there to the peak it is compressed.
const KNEE: f64 = 0.5;
const PEAK: f64 = 10.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Transfer {
    Hlg,
    Pq,
    /// SDR, as a display shows it by ITU-R BT.1886.
    Gamma,
    Srgb,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Primaries {
    Bt709,
    P3,
    Bt2020,
}

/// How some footage encodes light.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Colours(Transfer, Primaries);

impl Colours {
    /// From FFprobe's tags. None for what needs no table.
    pub fn of(transfer: &str, primaries: &str) -> Option<Self> {
        let transfer = match transfer {
            "arib-std-b67" => Transfer::Hlg,
            "smpte2084" => Transfer::Pq,
            "iec61966-2-1" => Transfer::Srgb,
            _ => Transfer::Gamma,
        };
        let primaries = match primaries {
            "smpte431" | "smpte432" => Primaries::P3,
            "bt2020" => Primaries::Bt2020,
            "unknown" if transfer.is_hdr() => Primaries::Bt2020,
            _ => Primaries::Bt709,
        };
        (transfer.is_hdr() || primaries != Primaries::Bt709).then_some(Self(transfer, primaries))
    }

    pub fn is_hdr(self) -> bool {
        self.0.is_hdr()
    }

    pub fn is_bt2020(self) -> bool {
        self.1 == Primaries::Bt2020 || self.is_hdr()
    }

    /// The text of a `.cube` file, from this RGB signal to BT.709's.
    pub fn table(self) -> String {
        let light: Vec<f64> = (0..SIDE).map(|step| self.0.light(f64::from(step) / f64::from(SIDE - 1))).collect();
        let mut text = format!("LUT_3D_SIZE {SIDE}\n");
        for &blue in &light {
            for &green in &light {
                for &red in &light {
                    let [red, green, blue] = self.shown([red, green, blue]);
                    let _ = writeln!(text, "{red:.4} {green:.4} {blue:.4}");
                }
            }
        }
        text
    }

    /// The SDR signal for some light, in multiples of white. All channels shrink alike, which keeps the hue.
    fn shown(self, light: [f64; 3]) -> [f64; 3] {
        let light = self.1.to_bt709().map(|row| row[0] * light[0] + row[1] * light[1] + row[2] * light[2]);
        let brightest = light.into_iter().fold(KNEE, f64::max);
        let gain = if self.is_hdr() { compressed(brightest) / brightest } else { 1.0 };
        // What BT.709 cannot show stays out of range, so that FFmpeg clips it after it has interpolated.
        light.map(|channel| self.0.sdr_signal(channel.abs() * gain).copysign(channel))
    }
}

/// The Möbius curve that leaves the knee with slope 1, and takes the peak to 1.
fn compressed(light: f64) -> f64 {
    let (above, bend) = (light - KNEE, 1.0 / (1.0 - KNEE) - 1.0 / (PEAK - KNEE));
    KNEE + above / (1.0 + bend * above)
}

impl Transfer {
    fn is_hdr(self) -> bool {
        [Self::Hlg, Self::Pq].contains(&self)
    }

    /// SDR keeps its own curve, so that greys stay as they are.
    fn sdr_signal(self, light: f64) -> f64 {
        match self {
            Self::Srgb if light <= 0.003_130_8 => 12.92 * light,
            Self::Srgb => 1.055 * light.powf(1.0 / 2.4) - 0.055,
            _ => light.powf(1.0 / 2.4),
        }
    }

    /// From a signal of 0 to 1, to light in multiples of white, by ITU-R BT.2100.
    fn light(self, signal: f64) -> f64 {
        let nits = match self {
            Self::Gamma => WHITE * signal.powf(2.4),
            Self::Srgb if signal <= 0.040_45 => WHITE * signal / 12.92,
            Self::Srgb => WHITE * ((signal + 0.055) / 1.055).powf(2.4),
            Self::Hlg if signal <= 0.5 => HLG_PEAK * (signal * signal / 3.0).powf(1.2),
            Self::Hlg => HLG_PEAK * ((((signal - 0.559_910_73) / 0.178_832_77).exp() + 0.284_668_92) / 12.0).powf(1.2),
            Self::Pq => {
                let root = signal.powf(1.0 / 78.843_75);
                PQ_PEAK * ((root - 0.835_937_5).max(0.0) / (18.851_562_5 - 18.687_5 * root)).powf(1.0 / 0.159_301_757_8)
            }
        };
        nits / WHITE
    }
}

impl Primaries {
    fn to_bt709(self) -> [[f64; 3]; 3] {
        match self {
            Self::Bt709 => [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
            Self::P3 => [[1.2249, -0.2249, 0.0], [-0.0421, 1.0421, 0.0], [-0.0196, -0.0786, 1.0982]],
            Self::Bt2020 => [[1.6605, -0.5876, -0.0729], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1188]],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn the_levels_of_bt_2408_give_their_light() {
        let levels = [(Transfer::Hlg, 0.38, 26.0), (Transfer::Hlg, 0.75, 203.0), (Transfer::Pq, 0.58, 203.0)];
        for (transfer, signal, nits) in levels.into_iter().chain([(Transfer::Pq, 1.0, 10_000.0)]) {
            assert!((transfer.light(signal) * WHITE / nits - 1.0).abs() < 0.02, "{transfer:?} at {signal}");
        }
    }

    #[test]
    fn only_hlg_and_pq_are_hdr_and_untagged_primaries_are_bt_2020() {
        assert_eq!(Colours::of("bt709", "unknown"), None);
        assert_eq!(Colours::of("bt709", "bt2020").map(Colours::is_hdr), Some(false));
        assert_eq!(Colours::of("smpte2084", "unknown"), Some(Colours(Transfer::Pq, Primaries::Bt2020)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn grey_stays_grey_and_brighter_stays_brighter(level in 0.001..9.0) {
            for primaries in [Primaries::Bt709, Primaries::P3, Primaries::Bt2020] {
                let [shown, brighter] = [level, level * 1.1].map(|level| Colours(Transfer::Pq, primaries).shown([level; 3]));
                prop_assert!(shown.iter().all(|channel| (channel - shown[0]).abs() < 1e-4));
                prop_assert!(brighter[0] > shown[0] && brighter[0] < 1.0);
            }
        }
    }
}
