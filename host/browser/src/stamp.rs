//! [`Stamp`]: the colour under the film, which tells each picture that a browser draws from those before it.

/// Its height, as `stage.html` has it.
pub const STAMP_ROWS: u32 = 8;
/// Between the levels of a channel, so that a JPEG keeps them apart.
const STEP: u32 = 36;

/// How many pictures have been drawn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Stamp(u32);

impl Stamp {
    /// Unlike every stamp, and unlike an empty screen.
    pub const TRIAL: u32 = 0xa5_5a_c3;

    pub fn next(self) -> Self {
        Self(self.0 % 511 + 1)
    }

    /// As `0xRRGGBB`.
    pub fn colour(self) -> u32 {
        [6, 3, 0].into_iter().fold(0, |colour, shift| (colour << 8) | (((self.0 >> shift) & 7) * STEP))
    }

    pub fn is_seen_in(self, pixel: [u8; 4]) -> bool {
        self.colour().to_be_bytes()[1..].iter().zip(pixel).all(|(own, seen)| u32::from(own.abs_diff(seen)) <= STEP / 3)
    }
}
