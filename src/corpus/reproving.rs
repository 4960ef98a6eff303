//! Proves an imported theorem again, from its known premises and the best-ranked other statements.
//!
//! A list of dependencies says nothing about a search, and has the premises that a person or another
//! prover needed. A proof by the tableau engine yields examples for that engine's guidance, and often
//! needs other premises (Kühlwein and Urban, "Learning from Multiple Proofs", 2012).

use super::dependencies::DependencyGraph;
use crate::collections::sorted_unique;
use crate::guidance::{ExampleKind, Model, TrainingData};
use crate::limits::Limits;
use crate::logic::Role;
use crate::portfolio::{ProofFormat, Prover, Strategy};
use crate::premises::{Query, Selector, select_top_indices};
use std::time::Duration;

/// This many of the best-ranked statements join the known premises, and give negative examples.
const DISTRACTOR_COUNT: usize = 64;
/// That is about 15 ms.
const TICK_LIMIT: u64 = 400_000;
/// This only guards against a formula whose preprocessing is exponential.
const TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Reprover {
    prover: Prover,
}

impl Reprover {
    pub fn new() -> Self {
        let prover = Prover {
            strategy: Strategy::parse("[[tableau]]").expect("the default mode is valid"),
            ticks: Some(TICK_LIMIT),
            format: ProofFormat::None,
            ..Prover::default()
        };
        Self { prover }
    }

    /// Returns the training data of a checked proof of a theorem, unless none is found or `model`
    /// already has one. `query` ranks the statements before the theorem.
    pub fn reprove_theorem(
        &self,
        library: &DependencyGraph,
        theorem_index: usize,
        query: &Query,
        model: &Model,
    ) -> Option<TrainingData> {
        let best_indices = select_top_indices(query.get_scores(Selector::Rounds), DISTRACTOR_COUNT);
        let known_indices = library.proofs[theorem_index].iter().flatten().copied();
        let axiom_indices = known_indices.chain(best_indices.iter().map(|&index| index as usize));
        let mut input_indices = sorted_unique(axiom_indices.filter(|&index| index < theorem_index));
        input_indices.push(theorem_index);
        let (bank, mut problem) = library
            .problem
            .extract_subproblem(&library.bank, &input_indices);
        for input in &mut problem.inputs {
            input.role = Role::Axiom;
        }
        problem.inputs.last_mut()?.role = Role::Conjecture;

        let outcome = self
            .prover
            .prove_problem(&bank, &problem, model, &Limits::lasting(TIMEOUT));
        let found = outcome.training_data.filter(|_| !outcome.is_remembered)?;
        // The premise examples must describe the ranking of the whole library, not of the subproblem.
        let used_hashes = &found.premise_example()?.used;
        let premises = found
            .names
            .iter()
            .filter(|(hash, _)| used_hashes.contains(hash));
        let mut training_data = query.build_training_data(premises.cloned().collect(), &[]);
        training_data.goal = found.goal;
        let engine_examples = found
            .examples
            .into_iter()
            .filter(|example| example.kind == ExampleKind::Formula);
        training_data.examples.extend(engine_examples);
        Some(training_data)
    }
}
