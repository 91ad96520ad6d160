//! [`Graphics`]: what a browser draws with.

use serde::{Deserialize, Serialize};

/// With the driver's name.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Graphics {
    /// Chromium's own, which gives the same pixels on every machine.
    #[default]
    Software,
    /// The driver draws WebGL, and Chromium the rest.
    WebGl(String),
    Page(String),
}

impl Graphics {
    pub(crate) fn flags(&self) -> Vec<&'static str> {
        // Chromium's blocklist has Mesa's llvmpipe, which is several times as fast as what it would take instead.
        let driver: &[&str] = if cfg!(target_os = "macos") {
            &["--enable-gpu", "--use-angle=metal"]
        } else {
            &["--enable-gpu", "--use-angle=gl-egl", "--ignore-gpu-blocklist"]
        };
        let rest = ["--disable-gpu-compositing", "--disable-gpu-rasterization", "--disable-accelerated-2d-canvas"];
        match self {
            Self::Software => vec!["--disable-gpu"],
            Self::WebGl(_) => [driver, &rest].concat(),
            Self::Page(_) => driver.to_vec(),
        }
    }
}
