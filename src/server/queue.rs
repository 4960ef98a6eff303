//! Reads requests ahead of their execution, so that a cancellation arrives while a search runs.

use super::cancellation::{CancellationRegistry, CancellationToken};
use super::protocol::{ErrorCode, Message, MethodCall, Request, RpcError, parse_params};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde_json::Value;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;
use std::sync::mpsc::Sender;

const MAX_LINE_BYTES: u64 = 256 << 20;

/// A request in the queue.
pub struct Job {
    /// The id, or `None` for a notification.
    pub id: Option<Value>,
    pub action: Result<Action, RpcError>,
}

/// What the executing thread does for a well-formed request.
pub enum Action {
    Call(MethodCall, Arc<CancellationToken>),
    /// Answers a `cancel` whose targets have these tokens.
    ReportCancellation(Vec<Arc<CancellationToken>>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CancelParams {
    id: Value,
}

/// Sends the jobs of each line of `input` to `queue`, until `input` ends or `queue` is closed.
pub fn read_requests(input: impl Read, queue: &Sender<Message<Job>>) -> io::Result<()> {
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(input);
    let mut input = BufReader::new(decoder);
    let mut registry = CancellationRegistry::default();
    while let Some(requests) = read_message(&mut input)? {
        let mut jobs = Message {
            items: Vec::new(),
            is_batch: requests.is_batch,
        };
        for request in requests.items {
            jobs.items.push(create_job(request, &mut registry));
        }
        if queue.send(jobs).is_err() {
            break;
        }
    }
    Ok(())
}

/// Parses the next line of `input` that is not blank. Returns `None` at the end of `input`.
fn read_message(input: &mut impl BufRead) -> io::Result<Option<Message<Request>>> {
    loop {
        let mut line = Vec::new();
        input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
        if line.is_empty() {
            return Ok(None);
        }
        if line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            let limit = MAX_LINE_BYTES >> 20;
            let message = format!("the line is longer than the limit of {limit} MiB");
            let request = Request::from_error(ErrorCode::InvalidRequest, message);
            return Ok(Some(Message::from_request(request)));
        }
        if !line.trim_ascii().is_empty() {
            return Ok(Some(Message::parse(&String::from_utf8_lossy(&line))));
        }
    }
}

/// Signals the targets of a `cancel` at once. Any other request is registered as cancellable.
fn create_job(Request { id, call }: Request, registry: &mut CancellationRegistry) -> Job {
    let action = call.and_then(|call| {
        if call.method == "cancel" {
            let params: CancelParams = parse_params(call.params)?;
            let targets = registry.request_cancellation(&params.id);
            return Ok(Action::ReportCancellation(targets));
        }
        let token = Arc::default();
        if let Some(id) = &id {
            registry.register(id.clone(), &token);
        }
        Ok(Action::Call(call, token))
    });
    Job { id, action }
}
