//! Runs trials, in one process or in shards, and records them so that none is run twice.
//!
//! A recorded trial is identified by its problem's name and by a hash of everything else that
//! determines its result: the content of the problem and its includes, the provers' versions, the
//! seed, the strategy, the time limit and the model.

use super::budget::convert_to_ticks;
use super::context::{ProblemId, TIMEOUT_MARGIN, TRIAL_SHARDS_NAME, TuningContext};
use super::error::{TuningError, catch_exhausted_budget};
use crate::corpus::PendingShardWork;
use crate::guidance::Model;
use crate::logic::ContentHash;
use crate::portfolio::Strategy;
use crate::store::{ShardRole, Store, Trial};
use crate::tptp::Status;
use ahash::HashMap;
use cpu_time::ThreadTime;
use itertools::Itertools;
use parking_lot::Mutex;
use std::time::Duration;

/// A trial with a tick limit times out after this multiple of its nominal time, plus a margin.
const TIMEOUT_FACTOR: f64 = 1.5;
/// The report tests the held-out problems in batches of this many for each job, so that all its
/// rows cover the same problems when the budget ends.
const REPORT_BATCH_SIZE_PER_JOB: usize = 8;

/// A strategy with the limit and the model under which it is tried.
pub struct TrialConfiguration<'a> {
    strategy: Strategy,
    tick_limit: Option<u64>,
    timeout: Duration,
    model: Option<&'a Model>,
    /// The hash of all other fields.
    hash: ContentHash,
}

impl<'a> TrialConfiguration<'a> {
    /// Returns a deterministic configuration, which is limited to the nominal ticks of `time`.
    pub fn with_tick_limit(strategy: Strategy, time: Duration) -> Self {
        let timeout = time.mul_f64(TIMEOUT_FACTOR) + TIMEOUT_MARGIN;
        Self::new(strategy, Some(convert_to_ticks(time)), timeout)
    }

    /// Returns a configuration that only the clock limits.
    pub fn with_timeout(strategy: Strategy, timeout: Duration) -> Self {
        Self::new(strategy, None, timeout)
    }

    /// Adds a `model` that guides the search. `model_hash` is the hash of its training data.
    pub fn with_model(self, model: &'a Model, model_hash: ContentHash) -> Self {
        Self {
            model: Some(model),
            hash: self.hash.combine(model_hash),
            ..self
        }
    }

    fn new(strategy: Strategy, tick_limit: Option<u64>, timeout: Duration) -> Self {
        let hash = strategy
            .compute_fingerprint()
            .combine_number(tick_limit.unwrap_or(u64::MAX))
            .combine_number(timeout.as_secs())
            .combine_number(timeout.subsec_nanos());
        Self {
            strategy,
            tick_limit,
            timeout,
            model: None,
            hash,
        }
    }
}

/// A trial whose result a tuner needs.
#[derive(Clone, Copy)]
pub struct TrialRequest<'a> {
    pub configuration: &'a TrialConfiguration<'a>,
    pub problem: ProblemId,
}

impl TrialRequest<'_> {
    fn compute_key(self, context: &TuningContext) -> ContentHash {
        let input_hash = context.hash_attempt_inputs(self.problem);
        self.configuration.hash.combine(input_hash)
    }

    fn find_in_store(
        self,
        context: &TuningContext,
        store: &Mutex<Store>,
    ) -> Result<Option<Trial>, TuningError> {
        let problem_name = context.get_problem_name(self.problem);
        let key = self.compute_key(context);
        Ok(store.lock().find_trial(key, problem_name)?)
    }
}

/// A row of the report on the held-out problems.
pub struct ReportRow<'a> {
    pub name: String,
    pub configuration: TrialConfiguration<'a>,
}

impl<'a> ReportRow<'a> {
    pub fn new(name: impl Into<String>, configuration: TrialConfiguration<'a>) -> Self {
        Self {
            name: name.into(),
            configuration,
        }
    }
}

/// Returns the result of each of the `requests`. Only trials that are not recorded are run.
pub fn run_trials(
    context: &TuningContext,
    title: &str,
    requests: &[TrialRequest],
) -> Result<Vec<Trial>, TuningError> {
    if context.settings().shard_role == ShardRole::Unsharded {
        run_in_this_process(context, title, requests)
    } else {
        run_in_shards(context, title, requests)
    }
}

/// Returns the result of `configuration` on each of the `problems`.
pub fn run_configuration(
    context: &TuningContext,
    title: &str,
    configuration: &TrialConfiguration,
    problems: &[ProblemId],
) -> Result<Vec<Trial>, TuningError> {
    run_trials(context, title, &list_requests([configuration], problems))
}

/// Returns a request for each configuration on each problem, grouped by problem.
pub fn list_requests<'a>(
    configurations: impl IntoIterator<Item = &'a TrialConfiguration<'a>> + Clone,
    problems: &[ProblemId],
) -> Vec<TrialRequest<'a>> {
    let mut requests = Vec::new();
    for &problem in problems {
        for configuration in configurations.clone() {
            requests.push(TrialRequest {
                configuration,
                problem,
            });
        }
    }
    requests
}

/// Returns a table of the results of `rows` on as many held-out problems as the budget allows.
pub fn report_held_out_results(
    context: &TuningContext,
    rows: &[ReportRow],
) -> Result<String, TuningError> {
    // The integer program has a timeout, so processes may disagree on the tuned strategy. Only the
    // process that writes the strategy tests it.
    if let ShardRole::Shard(_) = context.settings().shard_role {
        return Ok(String::new());
    }
    context.budget().release_reserve();
    let mut all_trials = Vec::new();
    let batch_size = REPORT_BATCH_SIZE_PER_JOB * context.settings().job_count;
    for problems in context.held_out_problems().chunks(batch_size) {
        let requests = list_requests(rows.iter().map(|row| &row.configuration), problems);
        let result = run_in_this_process(context, "held-out problems", &requests);
        let Some(trials) = catch_exhausted_budget(result)? else {
            break;
        };
        all_trials.extend(trials);
    }
    let problem_count = all_trials.len() / rows.len();
    let mut report = String::from("on held-out problems\tsolved\tof\tCPU s");
    for (row_index, row) in rows.iter().enumerate() {
        let mut solved_count = 0;
        let mut cpu_seconds = 0.0;
        for trial in all_trials.iter().skip(row_index).step_by(rows.len()) {
            solved_count += usize::from(trial.is_solved);
            cpu_seconds += trial.cpu_seconds;
        }
        let name = &row.name;
        report += &format!("\n{name}\t{solved_count}\t{problem_count}\t{cpu_seconds:.2}");
    }
    Ok(report)
}

/// Runs equal requests only once, since two concurrent runs could give different results, of which
/// only one would be recorded.
fn run_in_this_process(
    context: &TuningContext,
    title: &str,
    requests: &[TrialRequest],
) -> Result<Vec<Trial>, TuningError> {
    let identify = |request: &TrialRequest| (request.configuration.hash, request.problem);
    let unique_requests: Vec<_> = requests.iter().copied().unique_by(identify).collect();
    let trials = context
        .workers()
        .map_in_parallel(title, &unique_requests, |&request| {
            load_or_run_trial(context, request, context.store())
        })?;
    let trials: HashMap<_, _> = unique_requests.iter().map(identify).zip(trials).collect();
    let get_result = |request| trials[&identify(request)];
    Ok(requests.iter().map(get_result).collect())
}

/// Returns the results if all are recorded. Otherwise a shard runs its part of the missing trials,
/// and the result is [`TuningError::PendingShardWork`].
fn run_in_shards(
    context: &TuningContext,
    title: &str,
    requests: &[TrialRequest],
) -> Result<Vec<Trial>, TuningError> {
    let budget = context.budget();
    if budget.is_exhausted() {
        return Err(TuningError::BudgetExhausted);
    }
    let mut trials = Vec::new();
    let mut missing_requests = Vec::new();
    for &request in requests {
        match request.find_in_store(context, context.store())? {
            Some(trial) => trials.push(trial),
            None => missing_requests.push(request),
        }
    }
    budget.charge_trial_time(trials.iter().map(|trial| trial.cpu_seconds).sum());
    if missing_requests.is_empty() {
        return Ok(trials);
    }
    if let ShardRole::Shard(shard) = context.settings().shard_role {
        let own_requests: Vec<_> = (0..missing_requests.len())
            .filter(|&request_index| shard.contains(request_index))
            .map(|request_index| missing_requests[request_index])
            .collect();
        let shard_store = Mutex::new(
            context
                .store()
                .lock()
                .open_shard(TRIAL_SHARDS_NAME, shard)?,
        );
        context
            .workers()
            .map_in_parallel(title, &own_requests, |&request| {
                load_or_run_trial(context, request, &shard_store)
            })?;
    }
    let spent_seconds = budget.spent_time().as_secs_f64();
    Err(TuningError::PendingShardWork(PendingShardWork {
        step: format!("{title}, after {spent_seconds:.3} CPU s"),
        attempt_count: missing_requests.len(),
    }))
}

/// Returns the trial from `store`, or else runs it and records it there.
fn load_or_run_trial(
    context: &TuningContext,
    request: TrialRequest,
    store: &Mutex<Store>,
) -> Result<Trial, TuningError> {
    if let Some(trial) = request.find_in_store(context, store)? {
        return Ok(trial);
    }
    let shard_role = context.settings().shard_role;
    if shard_role == ShardRole::Unsharded && context.budget().is_exhausted() {
        return Err(TuningError::BudgetExhausted);
    }
    let configuration = request.configuration;
    let problem_name = context.get_problem_name(request.problem);
    let cpu_clock = ThreadTime::now();
    let outcome = context.prover().prove_file_with_strategy(
        &configuration.strategy,
        configuration.tick_limit,
        &context.resolve_problem_path(request.problem),
        configuration.model,
        &context.create_limits(configuration.timeout),
    );
    let trial = Trial {
        is_solved: outcome.status.is_verdict(),
        ticks: outcome.ticks,
        cpu_seconds: (cpu_clock.elapsed() + outcome.subprocess_time).as_secs_f64(),
    };
    if let Some(error) = &outcome.internal_error {
        let message = format!("{problem_name}: this is a bug in Prentice: {error}");
        context.workers().emit_message(&message);
    }
    // The key omits file permissions and the memory limit, which differ between the nodes of a
    // cluster, so a result that they may have caused is not reused. A shard must record every
    // result, since the merge waits for all of them.
    let is_reproducible = outcome.error.is_none() && outcome.status != Status::MemoryOut;
    if is_reproducible || matches!(shard_role, ShardRole::Shard(_)) {
        let key = request.compute_key(context);
        store.lock().add_trial(key, problem_name, trial)?;
    }
    Ok(trial)
}
