//! Executes the queued requests on a session.

use super::cancellation::CancellationToken;
use super::protocol::{ErrorCode, MethodCall, RpcError, build_response, parse_params};
use super::queue::{Action, Job, read_requests};
use crate::limits::{Limits, StopReason, convert_time_limit};
use crate::portfolio::{Outcome, ProofFormat, Session, SessionError};
use crate::premises::Selector;
use crate::tptp::Status;
use serde::Deserialize;
use serde_json::{Value, json};
use std::io::{self, Read, Write};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// The number of premises that `rank` returns unless the request sets `top`.
const DEFAULT_RANKING_LENGTH: usize = 64;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AddParams {
    tptp: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProveParams {
    tptp: String,
    time: Option<f64>,
    proof: Option<ProofFormat>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RankParams {
    tptp: String,
    top: Option<usize>,
    #[serde(default)]
    selector: Selector,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LearnParams {
    tptp: String,
    premises: Vec<String>,
}

/// A JSON-RPC server for one session.
pub struct Server {
    session: Session,
    /// The time limit of a `prove` request that does not set `time`.
    default_timeout: Duration,
    /// The memory limit of the whole process, in bytes.
    memory_limit: usize,
}

impl Server {
    pub fn new(session: Session, default_timeout: Duration, memory_limit: usize) -> Self {
        Self {
            session,
            default_timeout,
            memory_limit,
        }
    }

    /// Answers the requests in `input` in order, until it ends.
    pub fn run(
        &mut self,
        input: impl Read + Send + 'static,
        mut output: impl Write,
    ) -> io::Result<()> {
        let (sender, queue) = mpsc::channel();
        let reader = std::thread::Builder::new().spawn(move || read_requests(input, &sender))?;
        for message in queue {
            let mut responses = Vec::new();
            for Job { id, action } in message.items {
                let result = action.and_then(|action| self.execute_action(action));
                if let Some(id) = id {
                    responses.push(build_response(id, result));
                }
            }
            let reply = if message.is_batch && !responses.is_empty() {
                Some(Value::Array(responses))
            } else {
                responses.pop()
            };
            if let Some(reply) = reply {
                output.write_all(format!("{reply}\n").as_bytes())?;
                output.flush()?;
            }
        }
        reader.join().expect("the reading thread does not panic")
    }

    fn execute_action(&mut self, action: Action) -> Result<Value, RpcError> {
        match action {
            Action::Call(call, token) => self.dispatch_call(call, &token),
            Action::ReportCancellation(targets) => {
                let is_cancelled =
                    !targets.is_empty() && targets.iter().all(|token| token.is_confirmed());
                Ok(json!({ "cancelled": is_cancelled }))
            }
        }
    }

    fn dispatch_call(
        &mut self,
        call: MethodCall,
        token: &CancellationToken,
    ) -> Result<Value, RpcError> {
        match call.method.as_str() {
            "add" => self.add_facts(&parse_params(call.params)?, token),
            "prove" => self.prove_conjecture(&parse_params(call.params)?, token),
            "rank" => self.rank_premises(&parse_params(call.params)?, token),
            "learn" => self.learn_proof(&parse_params(call.params)?, token),
            method => Err(RpcError::new(
                ErrorCode::MethodNotFound,
                format_args!(
                    "unknown method `{method}`; expected add, prove, rank, learn or cancel"
                ),
            )),
        }
    }

    /// Runs `operation` unless `token` is already cancelled. Confirms the cancellation if
    /// `operation` is skipped or stopped by it, since the session is then unchanged.
    fn run_cancellable<T>(
        &mut self,
        token: &CancellationToken,
        mut limits: Limits,
        operation: impl FnOnce(&mut Session, &Limits) -> Result<T, SessionError>,
    ) -> Result<T, SessionError> {
        limits.memory = Some(self.memory_limit);
        limits.cancellations.push(token.flag());
        let result = if token.is_requested() {
            Err(StopReason::Cancelled.into())
        } else {
            operation(&mut self.session, &limits)
        };
        if let Err(SessionError::Stopped(StopReason::Cancelled)) = result {
            token.confirm();
        }
        result
    }

    fn add_facts(
        &mut self,
        params: &AddParams,
        token: &CancellationToken,
    ) -> Result<Value, RpcError> {
        let fact_count = self.run_cancellable(token, Limits::default(), |session, limits| {
            session.add(&params.tptp, limits)
        })?;
        Ok(json!({ "facts": fact_count }))
    }

    fn rank_premises(
        &mut self,
        params: &RankParams,
        token: &CancellationToken,
    ) -> Result<Value, RpcError> {
        let length = params.top.unwrap_or(DEFAULT_RANKING_LENGTH);
        let ranking = self.run_cancellable(token, Limits::default(), |session, limits| {
            session.rank(&params.tptp, params.selector, length, limits)
        })?;
        let premises: Value = ranking
            .into_iter()
            .map(|(name, score)| json!({ "name": name, "score": score }))
            .collect();
        Ok(json!({ "premises": premises }))
    }

    fn learn_proof(
        &mut self,
        params: &LearnParams,
        token: &CancellationToken,
    ) -> Result<Value, RpcError> {
        let is_new = self.run_cancellable(token, Limits::default(), |session, limits| {
            session.learn(&params.tptp, &params.premises, limits)
        })?;
        Ok(json!({ "new": is_new }))
    }

    fn prove_conjecture(
        &mut self,
        params: &ProveParams,
        token: &CancellationToken,
    ) -> Result<Value, RpcError> {
        let timeout = match params.time {
            Some(seconds) => convert_time_limit(seconds).map_err(|message| {
                let message = format!("params: time: {message}, but got {seconds}");
                RpcError::new(ErrorCode::InvalidParams, message)
            })?,
            None => self.default_timeout,
        };
        let start_time = Instant::now();
        let limits = Limits::with_cleanup_margin(timeout);
        let result = self.run_cancellable(token, limits, |session, limits| {
            session.prover.format = params.proof.unwrap_or(ProofFormat::None);
            session.prove(&params.tptp, limits)
        });
        let outcome = match result {
            Err(SessionError::Stopped(reason)) => Outcome::from_stop_reason(reason),
            result => result?,
        };
        // The session reports a cancelled search as a status. A proof that was found first stands.
        if token.is_requested() && outcome.status == Status::GaveUp {
            token.confirm();
        }
        Ok(json!({
            "status": outcome.status,
            "premises": outcome.premises,
            "proof": outcome.proof,
            "inconsistent": outcome.has_inconsistent_axioms,
            "leaked": outcome.is_leaked,
            "mode": outcome.mode,
            "fault": outcome.internal_error,
            "seconds": start_time.elapsed().as_secs_f64(),
        }))
    }
}
