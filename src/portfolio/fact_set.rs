//! The named axioms of a session, in the order in which they were added.

use crate::logic::{Input, Problem};
use crate::tptp::{LanguageFeatures, StatementFeatures, unquote};
use ahash::HashMap;

/// A problem without a goal, in which adding an axiom replaces any earlier one of the same name.
pub struct FactSet {
    problem: Problem,
    /// The language features of each input of `problem`.
    fact_features: Vec<LanguageFeatures>,
    /// The language features of all declarations, which are never removed.
    declaration_features: LanguageFeatures,
    indices_by_name: HashMap<String, usize>,
}

impl FactSet {
    /// Returns a set without facts, from an `empty_problem` that was read into the session's bank.
    pub fn new(empty_problem: Problem) -> Self {
        debug_assert!(empty_problem.inputs.is_empty());
        Self {
            problem: empty_problem,
            fact_features: Vec::new(),
            declaration_features: LanguageFeatures::default(),
            indices_by_name: HashMap::default(),
        }
    }

    /// Returns the input index of the fact called `name`, which has no quotes.
    pub fn find_index(&self, name: &str) -> Option<usize> {
        self.indices_by_name.get(name).copied()
    }

    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// Adds the axioms of `additions`, which was read into the session's bank after all other
    /// facts. Returns the number of leading facts that are unchanged.
    pub fn extend(&mut self, additions: Problem, features: StatementFeatures) -> usize {
        let first_new_index = self.problem.inputs.len();
        self.problem.extend(additions);
        self.fact_features.extend(features.inputs);
        self.declaration_features = self.declaration_features.union(features.declarations);
        debug_assert_eq!(self.fact_features.len(), self.problem.inputs.len());

        let mut replaced_indices = Vec::new();
        for index in first_new_index..self.problem.inputs.len() {
            let name = unquote(&self.problem.inputs[index].name);
            if let Some(replaced_index) = self.indices_by_name.insert(name, index) {
                replaced_indices.push(replaced_index);
            }
        }
        if !replaced_indices.is_empty() {
            replaced_indices.sort_unstable();
            self.remove_facts(&replaced_indices);
        }
        replaced_indices.first().copied().unwrap_or(first_new_index)
    }

    /// Calls `operation` on the problem that has the facts and the inputs of `request`.
    ///
    /// The facts are moved rather than copied, since a library has many. `operation` must not
    /// unwind.
    pub fn with_request<T>(
        &mut self,
        request: Problem,
        operation: impl FnOnce(&Problem) -> T,
    ) -> T {
        let facts: Vec<Input> = std::mem::take(&mut self.problem.inputs);
        let fact_count = facts.len();
        let mut problem = Problem {
            inputs: facts,
            ..self.problem
        };
        problem.extend(request);
        let result = operation(&problem);
        problem.inputs.truncate(fact_count);
        self.problem.inputs = problem.inputs;
        result
    }

    /// Removes the facts at the ascending `removed_indices`, and all that was derived from them.
    fn remove_facts(&mut self, removed_indices: &[usize]) {
        remove_at_indices(&mut self.problem.inputs, removed_indices);
        remove_at_indices(&mut self.fact_features, removed_indices);
        for index in self.indices_by_name.values_mut() {
            *index -= removed_indices.partition_point(|removed| removed < index);
        }
        let mut features = self.declaration_features;
        for &fact_features in &self.fact_features {
            features = features.union(fact_features);
        }
        self.problem.dialect = features.dialect;
        self.problem.has_interpreted_symbols = features.has_interpreted_symbols;
    }
}

fn remove_at_indices<T>(items: &mut Vec<T>, sorted_indices: &[usize]) {
    let mut index = 0;
    items.retain(|_| {
        let is_removed = sorted_indices.binary_search(&index).is_ok();
        index += 1;
        !is_removed
    });
}
