//! `wasi:http`, under the `http` grant. Bodies are held whole, and a call's together fit its limit of memory.

use crate::Tool;
use crate::call::Call;
use crate::exchange::{Failure, Outgoing};
use crate::limiter::Budget;
use http_body_util::{BodyExt, Full};
use motionbox_web::http::{Request, Response};
use std::sync::Arc;
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpHooks};

type Pending<T> = Box<dyn Future<Output = Result<T, Error>> + Send>;

#[derive(Clone)]
pub(crate) struct Requests {
    tool: Arc<Tool>,
    call: Arc<Call>,
    left: Budget,
    /// One is under way at a time.
    turn: Arc<tokio::sync::Mutex<()>>,
}

impl Requests {
    pub fn new(tool: Arc<Tool>, call: Arc<Call>) -> Self {
        Self { left: Budget::new(tool.limits.memory_bytes as u64), tool, call, turn: Arc::default() }
    }

    async fn send(self, request: Request<WasiBody>) -> Result<Response<WasiBody>, Error> {
        let ((head, mut body), mut bytes) = (request.into_parts(), Vec::new());
        let url = head.uri.to_string().parse().map_err(|_| Error::HttpRequestUriInvalid)?;
        while let Some(frame) = body.frame().await {
            let part = frame?.into_data().unwrap_or_default();
            self.left.take(part.len() as u64).then(|| bytes.extend(part)).ok_or(Error::HttpRequestBodySize(None))?;
        }
        let _turn = Arc::clone(&self.turn).lock_owned().await;
        let outgoing = Outgoing { method: head.method, url, headers: head.headers, is_redirect: false };
        let exchanged = tokio::task::spawn_blocking(move || self.exchange(outgoing, &bytes));
        exchanged.await.map_err(|error| Error::InternalError(Some(error.to_string())))?
    }

    fn exchange(&self, outgoing: Outgoing, mut body: &[u8]) -> Result<Response<WasiBody>, Error> {
        let (length, wait) = (body.len() as u64, Outgoing::patience(&self.tool));
        let sent = outgoing.send(&self.tool, &self.call, (&mut body, length), wait);
        let mut answer = sent.map_err(|failure| match failure {
            Failure::Denied(message) => {
                self.call.note_denial(&message);
                Error::HttpRequestDenied
            }
            Failure::Other(cause) => Error::InternalError(Some(cause)),
        })?;
        let mut bytes = Vec::new();
        answer.copy_body(&mut bytes, self.left.get()).map_err(|_| Error::HttpResponseIncomplete)?;
        self.left.take(bytes.len() as u64).then_some(()).ok_or(Error::HttpResponseBodySize(None))?;
        let mut response = Response::new(Full::from(bytes).map_err(|never| match never {}).boxed_unsync());
        (*response.status_mut(), *response.headers_mut()) = (answer.status, answer.headers);
        Ok(response)
    }
}

impl WasiHttpHooks for Requests {
    fn send_request(
        &mut self,
        request: Request<WasiBody>,
        _: Option<RequestOptions>,
        _: Pending<()>,
    ) -> Pending<(Response<WasiBody>, Pending<()>)> {
        let response = self.clone().send(request);
        Box::new(async move { Ok((response.await?, Box::new(async { Ok(()) }) as Pending<()>)) })
    }
}
