//! The commands other than `serve`.

pub mod add;
pub mod call;
pub mod capture;
pub mod check;
mod comment_text;
pub mod connect;
pub mod doctor;
pub mod inbox;
pub mod look;
pub mod packages;
pub mod plugin;
pub mod qa;
pub mod render;
pub mod render_args;
mod render_batch;
mod render_progress;
pub mod setup;
pub mod share;
pub mod storage;
pub mod studio;
pub mod templates;
pub mod transcribe;
