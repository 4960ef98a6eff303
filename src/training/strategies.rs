//! Runs the tuners that make the built-in strategy and the built-in SVMs.

use super::job::TrainingJob;
use crate::corpus::{Learning, ProblemList};
use crate::engines::eprover;
use crate::portfolio::Strategy;
use crate::store::{Attempt, ShardRole, Store};
use crate::tuning::{
    ScheduleTarget, TuningContext, TuningEvent, TuningResult, TuningSettings, format_strategy,
    tune_modes, tune_svm,
};
use itertools::iproduct;
use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_xoshiro::Xoshiro256PlusPlus;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A problem that takes fewer inferences than this distinguishes no modes.
const MIN_INFERENCE_COUNT: u64 = 1000;
/// The numbers of solved and of unsolved problems that each corpus contributes, at most.
const SOLVED_COUNT: usize = 90;
const UNSOLVED_COUNT: usize = 40;
const MODE_TRIAL_TIME: Duration = Duration::from_millis(150);
const SVM_TRIAL_TIME: Duration = Duration::from_millis(300);
/// This is never reached, so the rounds alone determine the result.
const BUDGET: Duration = Duration::from_hours(24);
const TARGET_TIME_LIMITS: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(1)];
const TARGET_CORE_COUNTS: [u32; 2] = [1, 2];

/// Returns the content of `strategies/built-in.toml` after `round_count` rounds of `tune modes`.
pub fn remake_strategy(job: &TrainingJob, round_count: u64) -> Result<String, Box<dyn Error>> {
    let context = create_context(job, MODE_TRIAL_TIME, None)?;
    let targets: Vec<_> = iproduct!(TARGET_TIME_LIMITS, TARGET_CORE_COUNTS)
        .map(|(time_limit, core_count)| ScheduleTarget {
            time_limit,
            core_count,
        })
        .collect();
    let result = tune_modes(
        &context,
        &Strategy::default(),
        round_count as usize,
        &targets,
    )?;
    Ok(report_result(job, result))
}

/// Returns the content of `strategies/svm.toml`.
pub fn remake_svms(job: &TrainingJob) -> Result<String, Box<dyn Error>> {
    let program = Path::new(eprover::DEFAULT_PROGRAM);
    if !eprover::is_installed(program) {
        return Err(format!("`{}` cannot be run; install E", program.display()).into());
    }
    let context = create_context(job, SVM_TRIAL_TIME, Some(program.to_owned()))?;
    let base = Strategy::parse(include_str!("../../strategies/e.toml"))?;
    Ok(report_result(job, tune_svm(&context, &base)?))
}

fn report_result(job: &TrainingJob, result: TuningResult) -> String {
    (job.report)(result.report);
    format_strategy(&result.strategy)
}

fn create_context(
    job: &TrainingJob,
    trial_time: Duration,
    external_prover: Option<PathBuf>,
) -> Result<TuningContext, Box<dyn Error>> {
    let list = select_moderate_problems(job)?;
    let store_directory = job.work_directory.join("trials");
    let store = Store::open(&store_directory)?;
    let settings = TuningSettings {
        trial_time,
        budget: BUDGET,
        job_count: job.thread_count,
        seed: 0,
        memory_limit: None,
        external_prover,
        shard_role: ShardRole::Unsharded,
        store_directory,
    };
    let report = job.report;
    let observer = move |event: TuningEvent| {
        if let TuningEvent::Message(message) = event {
            report(message.to_owned());
        }
    };
    Ok(TuningContext::new(
        list,
        store,
        settings,
        Box::new(observer),
    )?)
}

/// Returns a sample of the problems of all corpora that the built-in strategy does not solve at once.
fn select_moderate_problems(job: &TrainingJob) -> Result<ProblemList, Box<dyn Error>> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut problems = Vec::new();
    for (list_index, list) in job.lists.iter().enumerate() {
        let (_, attempts) = job.run_pass(list_index, Learning::Unguided)?;
        let is_hard = |attempt: &Attempt| attempt.inferences >= MIN_INFERENCE_COUNT;
        let mut indices = Vec::new();
        for (is_solved, max_count) in [(true, SOLVED_COUNT), (false, UNSOLVED_COUNT)] {
            let group = (0..attempts.len()).filter(|&index| {
                is_hard(&attempts[index]) && attempts[index].status.is_verdict() == is_solved
            });
            indices.extend(group.sample(&mut random, max_count));
        }
        // Consecutive problems of a library share their includes.
        indices.sort_unstable();
        for index in indices {
            let path = list.base_directory.join(&attempts[index].problem);
            problems.push(path.to_string_lossy().into_owned());
        }
    }
    Ok(ProblemList {
        base_directory: PathBuf::from("."),
        problems,
    })
}
