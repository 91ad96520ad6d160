//! The trial that a machine's graphics driver must pass, before a browser draws with it.

use crate::graphics::Graphics;
use crate::settings::{Gpu, Settings};
use crate::trial::{TRIAL_COLOUR, draw_trial};
use motionbox_cache::{Note, fingerprint};
use motionbox_model::{Code, Result};
use std::path::{Path, PathBuf};

const TRIAL_SECONDS: u64 = 15;
/// Files that change with a graphics driver, on Linux and on macOS.
const DRIVERS: [&str; 2] = ["/etc/ld.so.cache", "/System/Library/CoreServices/SystemVersion.plist"];

/// Draws a triangle over the corner of a page, and gives the driver's name.
const TRIAL: &str = r##"document.write('<body style="margin: 0"><canvas></canvas>');
document.close();
const gl = document.querySelector("canvas").getContext("webgl2", { preserveDrawingBuffer: true });
const program = gl.createProgram();
for (const [kind, text] of [
  [gl.VERTEX_SHADER, "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }"],
  [gl.FRAGMENT_SHADER, "out highp vec4 pixel; void main() { pixel = vec4(10, 200, 90, 255) / 255.; }"],
]) {
  const shader = gl.createShader(kind);
  gl.shaderSource(shader, "#version 300 es\n" + text);
  gl.compileShader(shader);
  gl.attachShader(program, shader);
}
gl.linkProgram(program);
gl.useProgram(program);
gl.drawArrays(gl.TRIANGLES, 0, 3);
gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL)"##;

impl Graphics {
    /// The best that passes its trial. A framebuffer shows only what Chromium draws itself.
    pub(crate) fn choose(settings: &Settings, program: &Path, has_webgl: bool, has_screen: bool) -> Result<Self> {
        let driver = |kind: fn(String) -> Self| tried(settings, program, &kind(String::new()));
        let is_hardware = |name: &String| !["llvmpipe", "softpipe", "Software"].iter().any(|word| name.contains(word));
        let may_have_hardware =
            cfg!(target_os = "macos") || ["/dev/dri", "/dev/nvidia0"].iter().any(|path| Path::new(path).exists());
        if settings.gpu == Gpu::On {
            let refusal =
                || Code::BrowserUnavailable.with("no graphics driver passed its trial; pass --gpu auto or off");
            return driver(Self::Page).map(Self::Page).ok_or_else(refusal);
        }
        let whole = || (may_have_hardware && !has_screen).then(|| driver(Self::Page))?.filter(is_hardware);
        let webgl = || has_webgl.then(|| driver(Self::WebGl))?;
        let best = || whole().map(Self::Page).or_else(|| webgl().map(Self::WebGl));
        Ok((settings.gpu == Gpu::Auto).then(best).flatten().unwrap_or_default())
    }
}

/// The driver's name, if it draws right. The answer is kept until the browser or a driver changes.
fn tried(settings: &Settings, program: &Path, graphics: &Graphics) -> Option<String> {
    let name = if matches!(graphics, Graphics::Page(_)) { "page-driver" } else { "webgl-driver" };
    let key = fingerprint(DRIVERS.map(PathBuf::from).into_iter().chain([program.to_owned()]), 0);
    let note = Note::new(settings.browser_cache.as_deref(), name, key);
    let driver = note.read().unwrap_or_else(|| {
        let outcome = trial(program, graphics).inspect_err(|error| tracing::info!("no graphics driver: {error}"));
        // A busy machine says nothing of its driver.
        if !outcome.as_ref().is_err_and(|error| error.code == Code::RenderStalled) {
            note.write(outcome.as_deref().unwrap_or_default());
        }
        outcome.unwrap_or_default()
    });
    Some(driver).filter(|name| !name.is_empty())
}

fn trial(program: &Path, graphics: &Graphics) -> Result<String> {
    let (result, shot) = draw_trial(program, graphics.clone(), TRIAL_SECONDS, "trying the graphics driver", TRIAL)?;
    let colour = shot.pixels().at(9, 9);
    let name = result.value.as_str().filter(|name| colour == TRIAL_COLOUR && !name.contains("SwiftShader"));
    name.map(str::to_owned).ok_or_else(|| Code::BrowserUnavailable.with(format!("{} drew {colour:?}", result.value)))
}
