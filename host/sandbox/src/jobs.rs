//! [`Jobs`]: calls that outlast a client's patience. The same call again waits for the same work, so a retry repeats nothing.

use crate::{Reply, Toolbox};
use motionbox_model::{Applied, Code, Error, Result};
use motionbox_registry::Descriptor;
use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::watch;
use tokio::task::AbortHandle;

const CANCEL: &str = "cancelJob";
const AGAIN: &str = "Call again with the same arguments to wait for its result.";
const MAX_JOBS: usize = 64;

/// Those of one connection that are running, or whose result no call has had.
#[derive(Default)]
pub struct Jobs(Mutex<Vec<Arc<Job>>>);

struct Job {
    call: (String, Map<String, Value>),
    task: AbortHandle,
    progress: watch::Receiver<Option<String>>,
    outcome: watch::Receiver<Option<Result<Reply>>>,
}

impl Jobs {
    /// As a client is told of a tool whose calls may be jobs. Its results are still checked against its own schema.
    pub fn describe(own: &Descriptor) -> Descriptor {
        let mut input_schema = Map::clone(&own.input_schema);
        input_schema.entry("properties").or_insert(json!({}))[CANCEL] =
            json!({ "type": "boolean", "description": "Stops the job that has the other arguments." });
        let description = format!("{} A long call answers with a running `job`. {AGAIN}", own.description);
        Descriptor { description, input_schema: input_schema.into(), output_schema: None, ..own.clone() }
    }

    pub async fn call(
        &self,
        toolbox: &Arc<Toolbox>,
        name: &str,
        mut arguments: Map<String, Value>,
        wait: Duration,
    ) -> Result<Reply> {
        let state = |job: Value| Ok(Reply { value: json!({ "job": job }), images: Vec::new() });
        let is_cancelled = arguments.remove(CANCEL) == Some(Value::Bool(true));
        let call = (name.to_owned(), arguments);
        if is_cancelled {
            let job = self.0.lock().extract_if(.., |job| job.call == call).next();
            job.ok_or_else(|| Code::InvalidArgument.with("no job has these arguments."))?.task.abort();
            return state(json!({ "state": "cancelled" }));
        }
        let job = self.find_or_start(toolbox, call)?;
        let mut outcome = job.outcome.clone();
        let Ok(ended) = tokio::time::timeout(wait, outcome.wait_for(Option::is_some)).await else {
            return state(json!({ "state": "running", "progress": *job.progress.borrow(), "instruction": AGAIN }));
        };
        self.0.lock().retain(|other| !Arc::ptr_eq(other, &job));
        let cancelled = Error { applied: Applied::Unknown, ..Code::Cancelled.with("the job was cancelled.") };
        ended.ok().and_then(|own| own.clone()).unwrap_or(Err(cancelled))
    }

    fn find_or_start(&self, toolbox: &Arc<Toolbox>, call: (String, Map<String, Value>)) -> Result<Arc<Job>> {
        let mut jobs = self.0.lock();
        if let Some(job) = jobs.iter().find(|job| job.call == call) {
            return Ok(Arc::clone(job));
        }
        if jobs.len() >= MAX_JOBS {
            return Err(
                Code::LimitExceeded.with(format!("{MAX_JOBS} jobs are open. Get the result of one, or cancel it."))
            );
        }
        let ((report, progress), (end, outcome)) = (watch::channel(None), watch::channel(None));
        let (toolbox, (name, arguments)) = (Arc::clone(toolbox), call.clone());
        let task = tokio::spawn(async move {
            end.send_replace(Some(
                toolbox.call(&name, arguments, move |line| drop(report.send_replace(Some(line)))).await,
            ));
        });
        let job = Arc::new(Job { call, task: task.abort_handle(), progress, outcome });
        jobs.push(Arc::clone(&job));
        Ok(job)
    }
}
