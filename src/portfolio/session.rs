//! A library that stays in memory while it grows, and the requests that run against it.

use super::axiom_caches::{AxiomCaches, LoadedProblem};
use super::fact_set::FactSet;
use super::outcome::Outcome;
use super::prover::Prover;
use crate::guidance::{Model, TrainedTrees, TrainingData};
use crate::limits::{Limits, StopReason};
use crate::logic::{Problem, Role, TermBank};
use crate::premises::{Query, Selector};
use crate::store::{Store, StoreError};
use crate::tptp::{ReadError, Reader, StatementFeatures, unquote};
use std::thread::JoinHandle;

/// The file name that errors and proofs give to the text of a request.
const REQUEST_FILE_NAME: &str = "request";

/// A set of facts, and what has been learned about them. A fact is identified by its name, without
/// TPTP's quotes.
///
/// ```
/// use prentice::{Limits, Prover, Session, Store};
/// use std::time::Duration;
///
/// let limits = Limits::lasting(Duration::from_secs(60));
/// let mut session = Session::new(Prover::default(), Store::in_memory()?)?;
/// session.add("fof(mortal, axiom, ![X]: (man(X) => mortal(X))).", &limits)?;
/// session.add("fof(unused, axiom, man(plato)).", &limits)?;
/// let goal = "fof(goal, conjecture, man(socrates) => mortal(socrates)).";
/// let outcome = session.prove(goal, &limits)?;
/// assert_eq!(outcome.premises, ["mortal"]);
/// # Ok::<(), prentice::SessionError>(())
/// ```
pub struct Session {
    pub prover: Prover,
    bank: TermBank,
    facts: FactSet,
    caches: AxiomCaches,
    model: Model,
    store: Store,
    /// The thread that retrains the premise reranker, which takes seconds.
    training_thread: Option<JoinHandle<TrainedTrees>>,
}

/// The failure of a request. It leaves the session as it was before the request.
#[derive(Debug, thiserror::Error)]
pub enum SessionError {
    #[error("{0}")]
    Input(#[from] ReadError),
    #[error("{0}")]
    Store(#[from] StoreError),
    #[error("{0}")]
    Stopped(#[from] StopReason),
}

/// The facts of a session together with the conjecture of one request.
struct GoalRequest<'a> {
    goal_name: String,
    loaded: LoadedProblem<'a>,
    prover: &'a Prover,
    model: &'a Model,
}

fn input_error(message: impl std::fmt::Display) -> SessionError {
    ReadError::for_file(REQUEST_FILE_NAME, message).into()
}

impl Session {
    /// Returns a session that has no facts, and has the model of `store`.
    pub fn new(prover: Prover, store: Store) -> Result<Self, SessionError> {
        let bank = TermBank::new();
        let empty_problem = Problem::empty(&bank);
        Ok(Self {
            prover,
            bank,
            facts: FactSet::new(empty_problem),
            caches: AxiomCaches::default(),
            model: store.load_model()?,
            store,
            training_thread: None,
        })
    }

    /// Adds the declarations and axioms of `tptp`, all or none, and returns the number of facts. An
    /// axiom replaces a fact of the same name.
    pub fn add(&mut self, tptp: &str, limits: &Limits) -> Result<usize, SessionError> {
        let checkpoint = self.bank.create_checkpoint();
        match self.read_axioms(tptp, limits) {
            Ok((additions, features)) => {
                let unchanged_count = self.facts.extend(additions, features);
                self.caches.truncate(&self.bank, unchanged_count);
            }
            Err(error) => {
                self.bank.rollback(checkpoint);
                return Err(error);
            }
        }
        let facts = self.facts.problem();
        // If a limit stops the indexing, the next request continues it.
        _ = limits.enforce(|| {
            let loaded = self.caches.attach(&self.bank, facts);
            let axioms = loaded.input_table.axioms();
            loaded
                .premise_index
                .update(&self.bank, loaded.hasher, axioms, &self.model.premises);
        });
        Ok(facts.inputs.len())
    }

    /// Attempts the conjecture of `tptp` from the facts, and learns from its proof. The
    /// declarations and axioms of `tptp` hold for this request alone.
    pub fn prove(&mut self, tptp: &str, limits: &Limits) -> Result<Outcome, SessionError> {
        let result = self.with_temporary_goal(tptp, limits, |request| {
            let outcome = request
                .prover
                .prove_loaded(request.loaded, request.model, limits);
            (request.goal_name, outcome)
        });
        let (goal_name, outcome) = match result {
            Err(SessionError::Stopped(reason)) => return Ok(Outcome::from_stop_reason(reason)),
            other => other?,
        };
        if let Some(training_data) = outcome.find_data_to_learn() {
            self.record_proof(&goal_name, training_data)?;
        }
        Ok(outcome)
    }

    /// Returns the names and scores of the `count` facts that `selector` ranks best for the
    /// conjecture of `tptp`, best first.
    pub fn rank(
        &mut self,
        tptp: &str,
        selector: Selector,
        count: usize,
        limits: &Limits,
    ) -> Result<Vec<(String, f32)>, SessionError> {
        self.with_temporary_goal(tptp, limits, |request| {
            let LoadedProblem {
                bank,
                problem,
                hasher,
                premise_index,
                ..
            } = request.loaded;
            let query = Query::for_problem(
                premise_index,
                bank,
                hasher,
                problem,
                &request.model.premises,
            );
            let ranking = query.rank_axioms(problem, selector, count);
            ranking
                .into_iter()
                .map(|(axiom, score)| (unquote(&axiom.name), score))
                .collect()
        })
    }

    /// Learns that the conjecture of `tptp` was proved elsewhere from the facts named in
    /// `premises`. Returns false if the store already had that proof.
    pub fn learn(
        &mut self,
        tptp: &str,
        premises: &[String],
        limits: &Limits,
    ) -> Result<bool, SessionError> {
        let mut input_indices = Vec::new();
        for name in premises {
            let Some(input_index) = self.facts.find_index(name) else {
                return Err(input_error(format_args!("no fact is called `{name}`")));
            };
            input_indices.push(input_index);
        }
        let (goal_name, training_data) =
            self.with_temporary_goal(tptp, limits, |mut request| {
                let goal_hash = request.loaded.hash_goal();
                let LoadedProblem {
                    bank,
                    problem,
                    hasher,
                    premise_index,
                    ..
                } = request.loaded;
                let named_premises = problem.list_hashes_and_names(bank, hasher, &input_indices);
                let query = Query::for_problem(
                    premise_index,
                    bank,
                    hasher,
                    problem,
                    &request.model.premises,
                );
                let mut training_data = query.build_training_data(named_premises, &[]);
                training_data.goal = goal_hash;
                (request.goal_name, training_data)
            })?;
        Ok(self.record_proof(&goal_name, &training_data)?)
    }

    fn read_request(
        &mut self,
        tptp: &str,
        limits: &Limits,
    ) -> Result<(Problem, StatementFeatures), SessionError> {
        let reader = Reader::from_environment();
        Ok(limits.enforce(|| {
            reader.read_text_with_features(&mut self.bank, REQUEST_FILE_NAME, tptp)
        })??)
    }

    fn read_axioms(
        &mut self,
        tptp: &str,
        limits: &Limits,
    ) -> Result<(Problem, StatementFeatures), SessionError> {
        let (problem, features) = self.read_request(tptp, limits)?;
        if problem.has_goal() {
            return Err(input_error(
                "has a conjecture, and only declarations and axioms can be added",
            ));
        }
        Ok((problem, features))
    }

    /// Runs `operation` on the facts together with the text `tptp`, and then discards that text.
    fn with_temporary_goal<T>(
        &mut self,
        tptp: &str,
        limits: &Limits,
        operation: impl FnOnce(GoalRequest) -> T,
    ) -> Result<T, SessionError> {
        self.install_trained_reranker()?;
        let checkpoint = self.bank.create_checkpoint();
        let result = self.run_goal_request(tptp, limits, operation);
        self.bank.rollback(checkpoint);
        self.caches
            .truncate(&self.bank, self.facts.problem().inputs.len());
        result
    }

    fn run_goal_request<T>(
        &mut self,
        tptp: &str,
        limits: &Limits,
        operation: impl FnOnce(GoalRequest) -> T,
    ) -> Result<T, SessionError> {
        let (request, _) = self.read_request(tptp, limits)?;
        let Some(goal) = request
            .inputs
            .iter()
            .find(|input| input.role != Role::Axiom)
        else {
            return Err(input_error("has no conjecture"));
        };
        let goal_name = unquote(&goal.name);
        let result = self.facts.with_request(request, |problem| {
            let request = GoalRequest {
                goal_name,
                loaded: self.caches.attach(&self.bank, problem),
                prover: &self.prover,
                model: &self.model,
            };
            limits.enforce(|| operation(request))
        });
        Ok(result?)
    }

    /// Stores and uses the reranker's new trees, if their training has finished.
    fn install_trained_reranker(&mut self) -> Result<(), StoreError> {
        let Some(thread) = self.training_thread.take_if(|thread| thread.is_finished()) else {
            return Ok(());
        };
        if let Ok(trees) = thread.join() {
            self.store.save_trees(&trees)?;
            self.model.premises.reranker.set_trees(trees);
        }
        Ok(())
    }

    /// Stores a proof of the goal `goal_name` and updates the model. Returns true if it is new.
    fn record_proof(
        &mut self,
        goal_name: &str,
        training_data: &TrainingData,
    ) -> Result<bool, StoreError> {
        let is_new = self.store.add_proof(goal_name, training_data)?;
        if is_new {
            self.store.update_model(&mut self.model, training_data);
        }
        if self.training_thread.is_none()
            && let Some(train) = self.model.premises.reranker.take_training_job()
        {
            self.training_thread = std::thread::Builder::new().spawn(train).ok();
        }
        Ok(is_new)
    }
}
