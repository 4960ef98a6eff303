//! A pass over a list of problems: a sequence of rounds, each on the problems that are still open.
//!
//! Every attempt is stored with the key of its pass and the content hash of its problem. A later
//! run with the same key resumes the pass, and repeats only the attempts whose problem has changed.

use super::cpu_meter::CpuMeter;
use super::event::PassEvent;
use super::held_out_model::build_held_out_model;
use super::list::ProblemList;
use super::recorder::{AttemptRecorder, Observer};
use super::retry_plan::plan_round;
use super::round::{QueuedProblem, Round, UpdatePolicy};
use super::shards::{PendingShardWork, format_step_name, merge_shards, run_shard};
use crate::guidance::Model;
use crate::logic::ContentHash;
use crate::portfolio::{ProofFormat, Prover, Strategy};
use crate::store::{Attempt, PassId, ShardRole, Store, StoreError};
use ahash::HashMap;
use serde::Serialize;
use serde_json::json;
use std::path::Path;
use std::time::Duration;

/// When the proofs of a pass start to guide its attempts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Learning {
    /// No training data is read or written.
    Unguided,
    /// Each proof guides the attempts that start after it.
    Online,
    /// The first round is unguided. Each later round is guided by the rounds before it.
    Offline,
}

/// The settings of a pass over a list of problems.
#[derive(Clone, Debug)]
pub struct Pass<'a> {
    pub list: &'a ProblemList,
    pub strategy: &'a Strategy,
    pub learning: Learning,
    /// The time limit of each attempt.
    pub time: Duration,
    /// The tick limit of each attempt.
    pub ticks: Option<u64>,
    /// See [`Prover::eprover`].
    pub eprover: Option<&'a Path>,
    /// The memory limit of the whole process, in bytes.
    pub memory: Option<usize>,
    /// The number of attempts that run concurrently.
    pub jobs: usize,
    /// The number of rounds, not counting the unguided round of an off-line pass.
    pub rounds: u32,
    pub seed: u64,
    /// The part of the work that this process does. Only an off-line pass can be sharded, and its
    /// store must come from [`Store::open_for_role`].
    pub division: ShardRole,
}

/// The result of one run of a pass.
pub struct PassResult {
    /// The last attempt on each problem, in the order of the list. Its times and inferences are those
    /// of all the attempts on that problem.
    pub attempts: Vec<Attempt>,
    /// Every attempt, in the order in which they ended.
    pub history: Vec<Attempt>,
    /// The id of the pass, which stays resumable until the id is given to [`Store::finish_pass`].
    pub id: Option<PassId>,
    /// The work that is left, if the pass is sharded and incomplete.
    pub waiting: Option<PendingShardWork>,
}

/// Whether a pass is guided by proofs of its own problems that the store had before.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) enum EarlierProofs {
    Used,
    HeldOut,
}

/// The variations of a pass that are not among its public fields.
#[derive(Clone, Copy)]
pub(crate) struct PassOptions {
    /// With `HeldOut`, see [`Pass::run_held_out`].
    pub earlier_proofs: EarlierProofs,
    /// The CPU time until which rounds continue, whatever [`Pass::rounds`] is. Each retry of a
    /// problem has twice the limits of its last attempt. A later run with a larger budget continues
    /// the pass, unless that has been finished.
    pub budget: Option<Duration>,
}

impl Pass<'_> {
    /// Runs or resumes the pass, and reports its progress to `observer`. An unguided pass uses
    /// `store` only to be resumable. Without a store, a pass learns in memory.
    pub fn run(
        &self,
        store: Option<&mut Store>,
        observer: impl FnMut(PassEvent) + Send,
    ) -> Result<PassResult, StoreError> {
        let options = PassOptions {
            earlier_proofs: EarlierProofs::Used,
            budget: None,
        };
        self.run_with_options(store, options, observer)
    }

    /// Like [`Self::run`], except that a proof in `store` of a problem of the list guides nothing
    /// until this pass has proved that problem. The result then measures learning and not recall,
    /// however often the pass has run on `store`.
    pub fn run_held_out(
        &self,
        store: &mut Store,
        observer: impl FnMut(PassEvent) + Send,
    ) -> Result<PassResult, StoreError> {
        let options = PassOptions {
            earlier_proofs: EarlierProofs::HeldOut,
            budget: None,
        };
        self.run_with_options(Some(store), options, observer)
    }

    pub(crate) fn run_with_options(
        &self,
        store: Option<&mut Store>,
        options: PassOptions,
        mut observer: impl FnMut(PassEvent) + Send,
    ) -> Result<PassResult, StoreError> {
        if let Some(store) = store {
            return self.run_rounds(store, options, &mut observer);
        }
        let mut store = Store::in_memory()?;
        let result = self.run_rounds(&mut store, options, &mut observer)?;
        Ok(PassResult { id: None, ..result })
    }

    fn run_rounds<'a>(
        &self,
        store: &'a mut Store,
        options: PassOptions,
        observer: &'a mut Observer<'a>,
    ) -> Result<PassResult, StoreError> {
        let cpu_meter = CpuMeter::start();
        let key = self.compute_key(options);
        let problems = self.hash_problems();
        let mut recorder = self.resume(store, key, &problems, observer)?;
        let mut prover = Prover {
            reader: self.list.create_reader(),
            strategy: self.strategy.clone(),
            format: ProofFormat::None,
            concurrent_attempt_count: self.jobs,
            ticks: self.ticks,
            eprover: self.eprover.map(Path::to_owned),
            ..Prover::default()
        };

        let mut first_round_index = 0;
        if options.budget.is_some() {
            first_round_index = recorder.history().last().map_or(0, |attempt| attempt.round);
        }
        // A round of shards must be complete to be merged, so only its plan is within the budget.
        let budget = options
            .budget
            .filter(|_| self.division == ShardRole::Unsharded);
        let budget_seconds = budget.map_or(f64::INFINITY, |budget| budget.as_secs_f64());
        let mut pending_work = None;
        for round_index in first_round_index.. {
            let Some(mut queue) = self.plan_round(&problems, &recorder, round_index, options)
            else {
                break;
            };
            let latest_attempts = recorder.latest_attempts();
            queue.retain(|problem| is_due(latest_attempts[problem.index].as_ref(), round_index));
            if queue.is_empty() {
                // A merge that was killed after its last commit has left the stores of the shards.
                if self.division == ShardRole::Merge {
                    let step_name = format_step_name(key, round_index);
                    recorder.store().delete_shard_stores(&step_name)?;
                }
                continue;
            }

            prover.seed = self.seed.wrapping_add(round_index.into());
            let (model, update_policy) =
                self.load_model(&mut recorder, round_index, options.earlier_proofs)?;
            let round = Round {
                index: round_index,
                queue,
                base_directory: &self.list.base_directory,
                prover: &prover,
                model,
                update_policy,
                timeout: self.time,
                memory_limit: self.memory,
                worker_count: self.jobs,
                cpu_meter: &cpu_meter,
                budget_seconds,
            };
            match self.division {
                ShardRole::Unsharded => round.run(&mut recorder)?,
                ShardRole::Shard(shard) => {
                    pending_work = Some(run_shard(round, shard, key, &mut recorder)?);
                }
                ShardRole::Merge => pending_work = merge_shards(&round, key, &mut recorder)?,
            }
            if pending_work.is_some() || recorder.charged_seconds() >= budget_seconds {
                break;
            }
        }
        Ok(PassResult {
            id: Some(recorder.pass_id()),
            history: recorder.history().to_vec(),
            attempts: recorder.into_attempts(),
            waiting: pending_work,
        })
    }

    /// Returns the problems of round `round_index`, of which it attempts those that are open. Returns
    /// `None` if the pass has no such round.
    fn plan_round<'a>(
        &self,
        problems: &[QueuedProblem<'a>],
        recorder: &AttemptRecorder,
        round_index: u32,
        options: PassOptions,
    ) -> Option<Vec<QueuedProblem<'a>>> {
        let Some(budget) = options.budget else {
            let round_count = self.rounds + u32::from(self.learning == Learning::Offline);
            return (round_index < round_count).then(|| problems.to_vec());
        };
        let attempts = recorder.history().iter();
        let earlier_attempts: Vec<_> = attempts
            .filter(|attempt| attempt.round < round_index)
            .collect();
        let queue = plan_round(
            problems,
            &earlier_attempts,
            self.time.as_secs_f64(),
            budget.as_secs_f64(),
        );
        Some(queue).filter(|queue| !queue.is_empty())
    }

    /// Returns a hash of everything that must be equal for one run to resume another. The content
    /// of a problem is compared for each attempt instead, so editing one file repeats only its own.
    fn compute_key(&self, options: PassOptions) -> ContentHash {
        let base_directory = self.list.base_directory.canonicalize().unwrap_or_default();
        let settings = json!([
            env!("CARGO_PKG_VERSION"),
            self.strategy.compute_fingerprint(),
            base_directory.to_string_lossy(),
            self.list.problems,
            self.learning,
            options.earlier_proofs,
            options.budget.is_some(),
            self.time,
            self.ticks,
            self.eprover.map(Path::to_string_lossy),
            self.rounds,
            self.seed,
        ]);
        ContentHash::from_text(&settings.to_string())
    }

    fn hash_problems(&self) -> Vec<QueuedProblem<'_>> {
        let content_hashes = self.list.compute_content_hashes();
        let mut problems = Vec::new();
        for (index, name) in self.list.problems.iter().enumerate() {
            problems.push(QueuedProblem {
                index,
                name,
                content_hash: content_hashes[index],
                limit_factor: 1,
            });
        }
        problems
    }

    /// Finds or begins the pass `key` in `store`, and returns a recorder that holds those of its
    /// attempts that are still valid.
    fn resume<'a>(
        &self,
        store: &'a mut Store,
        key: ContentHash,
        problems: &[QueuedProblem],
        observer: &'a mut Observer<'a>,
    ) -> Result<AttemptRecorder<'a>, StoreError> {
        let (pass_id, stored_attempts) = match self.division {
            ShardRole::Shard(_) => store.find_pass(key)?,
            ShardRole::Unsharded | ShardRole::Merge => store.begin_pass(key)?,
        };
        let problems_by_name: HashMap<&str, &QueuedProblem> = problems
            .iter()
            .map(|problem| (problem.name, problem))
            .collect();
        let mut valid_attempts = Vec::new();
        let mut latest_attempts = vec![None; problems.len()];
        for attempt in stored_attempts {
            // An input error may have had a transient cause. Shards must agree on what is done, so
            // they retry only a problem whose content has changed.
            let is_retried = self.division == ShardRole::Unsharded && attempt.status.is_bad_input();
            if let Some(problem) = problems_by_name.get(attempt.problem.as_str())
                && problem.matches_attempt(&attempt)
                && !is_retried
            {
                latest_attempts[problem.index] = Some(attempt.clone());
                valid_attempts.push(attempt);
            }
        }
        if !valid_attempts.is_empty() {
            observer(PassEvent::Resumed(&valid_attempts));
        }
        Ok(AttemptRecorder::new(
            store,
            pass_id,
            latest_attempts,
            valid_attempts,
            observer,
        ))
    }

    /// Returns the model that a round starts with, and what the round's proofs update. An off-line
    /// round gets the same model however often it was interrupted.
    fn load_model(
        &self,
        recorder: &mut AttemptRecorder,
        round_index: u32,
        earlier_proofs: EarlierProofs,
    ) -> Result<(Option<Model>, UpdatePolicy), StoreError> {
        match self.learning {
            Learning::Unguided => Ok((None, UpdatePolicy::StoreModel)),
            Learning::Online => {
                match self.load_held_out_model(recorder, u32::MAX, earlier_proofs)? {
                    Some(model) => Ok((Some(model), UpdatePolicy::HeldOutModel)),
                    None => Ok((
                        Some(recorder.store().load_model()?),
                        UpdatePolicy::StoreModel,
                    )),
                }
            }
            // An empty model guides nothing, and makes a proof yield training data.
            Learning::Offline if round_index == 0 => {
                Ok((Some(Model::default()), UpdatePolicy::SnapshotOnly))
            }
            Learning::Offline => {
                let model = match self.load_held_out_model(recorder, round_index, earlier_proofs)? {
                    Some(model) => model,
                    None => self.load_offline_model(recorder, round_index)?,
                };
                Ok((Some(model), UpdatePolicy::Frozen))
            }
        }
    }

    /// Returns the store's model without the proofs of round `round_index`.
    fn load_offline_model(
        &self,
        recorder: &mut AttemptRecorder,
        round_index: u32,
    ) -> Result<Model, StoreError> {
        let pass_id = recorder.pass_id();
        let mut model = recorder
            .store()
            .load_model_before_round(pass_id, round_index)?;
        if let ShardRole::Shard(_) = self.division {
            // A shard does not write to the main store.
            model.premises.reranker.train_if_due();
        } else {
            recorder
                .store()
                .train_reranker(&mut model.premises.reranker)?;
        }
        Ok(model)
    }

    /// Returns the store's model without the proofs of the problems that this pass has not proved
    /// before round `end_round`, or `None` if no proof needs to be held out.
    fn load_held_out_model(
        &self,
        recorder: &mut AttemptRecorder,
        end_round: u32,
        earlier_proofs: EarlierProofs,
    ) -> Result<Option<Model>, StoreError> {
        if earlier_proofs == EarlierProofs::Used {
            return Ok(None);
        }
        let is_proof = |attempt: &Attempt| attempt.status.is_proof() && attempt.round < end_round;
        let mut unproved_indices = Vec::new();
        for (index, attempt) in recorder.latest_attempts().iter().enumerate() {
            if !attempt.as_ref().is_some_and(is_proof) {
                unproved_indices.push(index);
            }
        }
        build_held_out_model(recorder.store(), self.list, &unproved_indices)
    }
}

/// Returns true if round `round_index` must attempt a problem whose last attempt is `latest`.
fn is_due(latest: Option<&Attempt>, round_index: u32) -> bool {
    let Some(latest) = latest else {
        return true;
    };
    latest.status.is_open() && latest.round < round_index
}
