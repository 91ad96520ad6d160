//! Pixels: decoding, conversion for the encoder, laying in footage, blur, comparison, contrast, motion and contact sheets. It runs no process.

mod contact_sheet;
mod contrast;
mod exposure;
mod frame;
mod image;
mod matte;
mod motion;
mod thumbnail;

pub use {
    contact_sheet::ContactSheet,
    contrast::Lettering,
    exposure::Exposure,
    frame::Frame,
    image::{Image, Layout, Pixels},
    matte::{Matte, Place},
    motion::{GREY_SIZE, Meter, Motion},
    thumbnail::{Packing, Thumbnail},
};
