//! The application of the clause network to the clauses of one search, in batches.

use super::network::ClauseEncoder;
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::clause_store::ClauseStore;
use crate::engines::saturation::terms::TermTable;
use crate::guidance::{GraphEvaluator, Model, NetworkKind};

/// The graph is evaluated once it has this many operations, while they are still in the CPU cache.
const BATCH_OPERATION_COUNT: usize = 2048;
const INPUT_SYMBOL_COST: u64 = 10;

pub struct NetworkScorer<'a> {
    evaluator: GraphEvaluator,
    encoder: ClauseEncoder<'a>,
    startup_cost: u64,
}

impl<'a> NetworkScorer<'a> {
    pub fn new(model: Option<&Model>, encoder: ClauseEncoder<'a>) -> Self {
        Self {
            evaluator: GraphEvaluator::new(NetworkKind::Clause, model),
            startup_cost: INPUT_SYMBOL_COST * encoder.input_size(),
            encoder,
        }
    }

    /// Returns the cost incurred since the last call.
    pub fn take_cost(&mut self) -> u64 {
        std::mem::take(&mut self.startup_cost) + self.evaluator.take_cost()
    }

    pub fn memory_bytes(&self) -> usize {
        self.encoder.memory_bytes() + self.evaluator.memory_bytes()
    }

    /// Appends the score of each of `ids` to `scores`. A greater score is better.
    pub fn score_clauses(
        &mut self,
        terms: &TermTable,
        clauses: &ClauseStore,
        ids: &[ClauseId],
        scores: &mut Vec<f32>,
    ) {
        for &id in ids {
            self.encoder.encode_clause(terms, clauses, id);
            let graph = self.encoder.graph_mut();
            if graph.operations.len() >= BATCH_OPERATION_COUNT {
                scores.extend(self.evaluator.evaluate(graph));
            }
        }
        scores.extend(self.evaluator.evaluate(self.encoder.graph_mut()));
    }
}
