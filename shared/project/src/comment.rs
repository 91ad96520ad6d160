//! [`Comment`]: what a person asked for, and the events that make up its life. The fields are om's.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// How long a claim lasts if it does not say.
pub const LEASE_SECONDS: u64 = 900;

/// A line of a film's source.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
}

/// What the person wrote, and what they pointed at.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pointing {
    pub text: String,
    /// Seconds, and the film's pixels.
    pub t: Option<f64>,
    pub x: Option<f64>,
    pub y: Option<f64>,
    /// The frame that showed, and the film's rate then. `t` is rounded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fps: Option<f64>,
    /// A `data-om-id`.
    pub target: Option<String>,
    pub scene: Option<String>,
    /// The start of its HTML.
    pub element: Option<String>,
    pub variables: Option<Map<String, Value>>,
    pub selector: Option<String>,
    pub source: Option<SourceLine>,
    pub entry: Option<String>,
    /// What the film was laid out at, if not its own size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<motionbox_model::Size>,
    pub version_id: Option<String>,
}

impl Pointing {
    /// The moment that it is about, in seconds. It stays that moment if the film's rate changes.
    pub fn time(&self) -> Option<f64> {
        let exact = self.frame.zip(self.fps.filter(|fps| *fps >= 1.0)).map(|(frame, fps)| f64::from(frame) / fps);
        exact.or(self.t)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CommentStatus {
    Pending,
    Working,
    Done,
    Cancelled,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Reply {
    /// agent or user.
    pub who: &'static str,
    pub text: String,
    pub at: String,
}

/// An agent's hold on a comment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Claim {
    pub agent: Option<String>,
    /// In seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lease: Option<u64>,
    /// The process whose end abandons it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<i32>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Comment {
    pub id: String,
    #[serde(flatten)]
    pub said: Pointing,
    pub at: String,
    pub created: String,
    pub status: CommentStatus,
    pub thread: Vec<Reply>,
    pub claimed: Option<String>,
    #[serde(flatten)]
    pub claim: Option<Claim>,
    pub done: Option<String>,
    pub note: Option<String>,
    /// Where the element was, if [`Self::followed`] found it gone.
    #[serde(rename = "removedFrom", skip_serializing_if = "Option::is_none")]
    pub removed_from: Option<SourceLine>,
    /// The requests that have changed it.
    #[serde(skip)]
    pub(crate) requests: Vec<String>,
}

/// One line of the log.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Event {
    #[serde(flatten)]
    pub act: Act,
    pub id: String,
    pub at: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Act {
    Comment(Box<Pointing>),
    Claim(Claim),
    /// Gives a claim back.
    Release,
    Done {
        note: Option<String>,
        /// A retry of this request changes nothing.
        #[serde(skip_serializing_if = "Option::is_none")]
        request: Option<String>,
    },
    Reopen {
        note: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        request: Option<String>,
    },
    /// Only an agent gives a note.
    Cancel {
        note: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        request: Option<String>,
    },
}

impl Act {
    pub(crate) fn request(&self) -> Option<&String> {
        match self {
            Self::Done { request, .. } | Self::Reopen { request, .. } | Self::Cancel { request, .. } => {
                request.as_ref()
            }
            Self::Comment(_) | Self::Claim(_) | Self::Release => None,
        }
    }
}

impl Comment {
    pub(crate) fn new(id: String, said: Pointing, at: String) -> Self {
        let (thread, claimed, claim, done, note, removed_from, requests) = Default::default();
        let status = CommentStatus::Pending;
        Self { id, said, created: at.clone(), at, status, thread, claimed, claim, done, note, removed_from, requests }
    }

    pub fn is_open(&self) -> bool {
        [CommentStatus::Pending, CommentStatus::Working].contains(&self.status)
    }

    pub(crate) fn apply(&mut self, act: Act, at: String) {
        let reply = |who, note: &Option<String>| {
            note.clone().filter(|text| !text.is_empty()).map(|text| Reply { who, text, at: at.clone() })
        };
        self.requests.extend(act.request().cloned());
        match act {
            Act::Comment(_) => {}
            Act::Claim(claim) => {
                (self.status, self.claimed, self.claim) = (CommentStatus::Working, Some(at), Some(claim))
            }
            Act::Release if self.status != CommentStatus::Working => {}
            Act::Release => (self.status, self.claimed, self.claim) = (CommentStatus::Pending, None, None),
            Act::Done { note, .. } => {
                self.thread.extend(reply("agent", &note));
                (self.status, self.done, self.note) = (CommentStatus::Done, Some(at), Some(note.unwrap_or_default()));
            }
            Act::Reopen { note, .. } => {
                self.thread.extend(reply("user", &note));
                (self.status, self.claimed, self.claim, self.done, self.note) =
                    (CommentStatus::Pending, None, None, None, None);
            }
            Act::Cancel { note, .. } => {
                self.thread.extend(reply("agent", &note));
                (self.status, self.note) = (CommentStatus::Cancelled, note.or(self.note.take()));
            }
        }
    }

    /// Ends a claim that has outlived its lease. `now` is nanoseconds since 1970.
    pub(crate) fn expire(&mut self, now: u64) {
        let since = self.claimed.as_ref().and_then(|time| time.parse::<jiff::Timestamp>().ok());
        let lease = self.claim.as_ref().and_then(|claim| claim.lease).unwrap_or(LEASE_SECONDS);
        if since.is_none_or(|since| since.as_nanosecond() + i128::from(lease) * 1_000_000_000 <= i128::from(now)) {
            self.apply(Act::Release, String::new());
        }
    }
}
