//! [`Launcher`]: the browsers of one run, and [`Pool`], in which a server keeps one from run to run.

use crate::browser::Browser;
use crate::choice::choose;
use crate::display::Display;
use crate::graphics::Graphics;
use crate::settings::{Capture, Gpu, Settings, is_headless_shell};
use motionbox_child::{Run, Scratch};
use motionbox_model::Result;
use parking_lot::Mutex;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// How long a pool keeps its browser unused.
const IDLE: Duration = Duration::from_secs(120);

#[derive(Debug)]
pub struct Launcher {
    pub run: Run,
    pub settings: Settings,
    program: OnceLock<Result<PathBuf>>,
    pub(crate) is_pooled: bool,
    /// Those that its pages have left.
    pub(crate) idle: Mutex<Vec<Browser>>,
}

impl Launcher {
    pub fn new(run: Run, settings: &Settings) -> Self {
        Self { run, settings: settings.clone(), program: OnceLock::new(), is_pooled: false, idle: Mutex::default() }
    }

    pub(crate) fn program(&self) -> Result<PathBuf> {
        self.program.get_or_init(|| choose(&self.run, &self.settings)).clone()
    }

    /// The capture path to try first. `Auto` is the framebuffer, with screenshots to fall back on.
    pub fn fastest_capture(&self) -> Result<Capture> {
        let has_window = !is_headless_shell(&self.program()?) && cfg!(target_os = "linux");
        Ok(match self.settings.capture {
            Capture::Auto if !has_window || self.settings.gpu == Gpu::On || self.settings.find_xvfb().is_err() => {
                Capture::Screenshot
            }
            chosen => chosen,
        })
    }

    /// What all the browsers of a film are to draw with.
    pub fn graphics(&self, has_webgl: bool) -> Result<Graphics> {
        let (settings, program) = (self.settings.clone(), self.program()?);
        let has_screen = self.fastest_capture()? != Capture::Screenshot;
        self.run.wait_for(move || Graphics::choose(&settings, &program, has_webgl, has_screen))?
    }

    /// With a `screen`, one that draws on an Xvfb of that size.
    pub(crate) fn launch(&self, screen: Option<(u32, u32)>, graphics: Graphics) -> Result<Browser> {
        let film = screen.map(|(width, height)| (width as usize, height as usize));
        let fits = |idle: &Browser| idle.graphics == graphics && idle.display.as_ref().map(|own| own.film) == film;
        // One that does not fit makes room for the new one.
        let idle = self.idle.lock().pop();
        if let Some(idle) = idle.filter(fits).and_then(Browser::clean) {
            return Ok(idle);
        }
        let (program, home) = (self.program()?, Scratch::new()?);
        let display = screen.map(|size| Display::start(&self.run, &self.settings.find_xvfb()?, home.path(), size));
        Browser::start(&self.run, &program, home, display.transpose()?, graphics)
    }
}

#[derive(Debug, Default)]
pub struct Pool(Arc<Mutex<Option<(Browser, Run, Instant)>>>);

impl Pool {
    /// A launcher that has the kept browser, unless another call has it.
    pub fn take(&self, settings: &Settings, stall_seconds: u64) -> Result<Launcher> {
        let kept = self.0.lock().take();
        let kept = kept.and_then(|(browser, run, _)| run.successor().zip(Some(browser)));
        let (run, idle) = kept.unzip();
        let run = run.map_or_else(|| Run::new(stall_seconds), Ok)?;
        Ok(Launcher { is_pooled: true, idle: Vec::from_iter(idle).into(), ..Launcher::new(run, settings) })
    }

    pub fn keep(&self, launcher: &Launcher) {
        let Some(browser) = launcher.idle.lock().pop() else { return };
        let replaced = self.0.lock().replace((browser, launcher.run.clone(), Instant::now()));
        drop(replaced);
        let kept = Arc::downgrade(&self.0);
        std::thread::spawn(move || {
            // The caller does not wait for this. The next one does, or does it itself.
            if let Some(mut kept) = kept.upgrade().as_deref().map(Mutex::lock) {
                *kept = kept.take().and_then(|(browser, run, since)| Some((browser.clean()?, run, since)));
            }
            std::thread::sleep(IDLE);
            let idle = kept.upgrade()?.lock().take_if(|(.., since)| since.elapsed() >= IDLE);
            idle.map(drop)
        });
    }
}
