//! [`Server`]: what answers every request of a page.

use motionbox_model::Result;

pub trait Server {
    /// An error ends the command that the page was busy with.
    fn answer(&mut self, request: &Request) -> Result<Reply>;
}

#[derive(Debug, Default)]
pub struct Request {
    pub url: String,
    pub method: String,
    /// DevTools' resource type, such as `Script`.
    pub kind: String,
    pub body: Vec<u8>,
}

pub struct Reply {
    pub status: u16,
    pub header: (&'static str, String),
    pub body: Vec<u8>,
}

impl Reply {
    pub fn ok(content_type: impl Into<String>, body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, header: ("Content-Type", content_type.into()), body: body.into() }
    }

    pub fn missing(text: &str) -> Self {
        Self { status: 404, ..Self::ok("text/plain; charset=utf-8", text) }
    }
}
