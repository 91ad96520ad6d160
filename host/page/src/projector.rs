//! [`Projector`]: a render's answers about video and sound, for a preview in a person's browser.

use crate::film::Film;
use crate::origin::Origin;
use crate::prepared::Prepared;
use crate::toolchain::Toolchain;
use motionbox_browser::{Reply, Request, Server};
use motionbox_files::{Folder, OpenFile};
use motionbox_film::Composition;
use motionbox_media::MediaInfo;
use motionbox_model::{Code, Result};
use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

/// A decoder that has not been read for so long, while others were, is stopped. After the second time all are.
const UNUSED: Duration = Duration::from_secs(2);
const IDLE: Duration = Duration::from_secs(120);

type Task = Box<dyn FnOnce(&mut Booth<'_>) + Send>;

/// Its decoders run on a thread of their own, which ends with it or with its run.
#[derive(Clone)]
pub struct Projector(Sender<Task>);

struct Booth<'a> {
    film: &'a Prepared<'a>,
    origin: Origin<'a>,
    /// Of each file, when it was probed.
    stamps: HashMap<String, (u64, u64, i64, i64)>,
    /// The last still of each clip, with its query. A save asks for it again.
    stills: HashMap<String, (String, String, Vec<u8>)>,
    swept: Instant,
}

impl Projector {
    pub fn start(tools: Toolchain, folder: Folder, composition: Composition) -> Self {
        let (sender, tasks) = channel();
        std::thread::spawn(move || {
            let (outline, values, is_transparent, clears_background, blur, warnings) = Default::default();
            let film = Film {
                files: &folder,
                entry: "",
                outline,
                values,
                is_transparent,
                clears_background,
                blur,
                composition,
                warnings,
            };
            Prepared::new(&tools, film).map(|film| serve(&film, &tasks))
        });
        Self(sender)
    }

    fn ask<T: Send + 'static>(&self, work: impl FnOnce(&mut Booth<'_>) -> Result<T> + Send + 'static) -> Result<T> {
        let (sender, answer) = channel();
        let _ = self.0.send(Box::new(move |booth| _ = sender.send(work(booth))));
        answer.recv().map_err(|_| Code::Cancelled.with("the footage's decoders have stopped"))?
    }

    /// The content type and the body for one of the runtime's own requests, whose URL is that of a render.
    pub fn answer(&self, url: url::Url, body: Vec<u8>) -> Result<(String, Vec<u8>)> {
        self.ask(move |booth| booth.answer(&url, body))
    }

    /// The file that a media element's URL means.
    pub fn open(&self, url: String) -> Result<(OpenFile, MediaInfo)> {
        self.ask(move |booth| {
            booth.forget_if_changed(&url)?;
            Ok((booth.film.open_media(&url)?, booth.film.media_info(&url)?))
        })
    }
}

fn serve(film: &Prepared<'_>, tasks: &Receiver<Task>) {
    let (stamps, stills) = Default::default();
    let mut booth = Booth { film, origin: Origin::new(film), stamps, stills, swept: Instant::now() };
    while film.tools.run.check().is_ok() {
        let next = tasks.recv_timeout(IDLE).or_else(|_| {
            booth.stop_decoders();
            tasks.recv()
        });
        let Ok(task) = next else { return };
        task(&mut booth);
    }
}

impl Booth<'_> {
    fn stop_decoders(&mut self) {
        self.origin = Origin::new(self.film);
        self.stills.clear();
    }

    fn forget_if_changed(&mut self, url: &str) -> Result<()> {
        let found = self.film.open_media(url)?.rewound()?.metadata()?;
        let stamp = (found.ino(), found.len(), found.ctime(), found.ctime_nsec());
        if self.stamps.insert(url.to_owned(), stamp).is_some_and(|before| before != stamp) {
            self.film.forget_media(url);
            self.stop_decoders();
        }
        Ok(())
    }

    fn answer(&mut self, url: &url::Url, body: Vec<u8>) -> Result<(String, Vec<u8>)> {
        let fields: HashMap<_, _> = url.query_pairs().into_owned().collect();
        fields.get("url").map(|file| self.forget_if_changed(file)).transpose()?;
        let known = fields.get("clip").and_then(|clip| self.stills.get(clip));
        if let Some((_, kind, bytes)) = known.filter(|(asked, ..)| asked == url.as_str()) {
            return Ok((kind.clone(), bytes.clone()));
        }
        let request = Request { url: url.to_string(), method: "GET".into(), kind: "Fetch".into(), body };
        let Reply { status, header: (_, kind), body } = self.origin.answer(&request)?;
        if status != 200 {
            return Err(Code::MediaUnreadable.with(String::from_utf8_lossy(&body)));
        }
        if let Some(clip) = fields.get("clip") {
            if self.swept.elapsed() > UNUSED {
                self.origin.footage.end_frame();
                self.stills.clear();
                self.swept = Instant::now();
            }
            self.stills.insert(clip.clone(), (request.url, kind.clone(), body.clone()));
        }
        Ok((kind, body))
    }
}
