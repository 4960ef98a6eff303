//! The feature vector from which a schedule and a heuristic are selected for a problem.
//!
//! No feature depends on a name. The search features are those of Bridge, "Machine Learning and
//! Automated Theorem Proving" (2010), appendix A.2.

use super::problem_class::ProblemClass;
use crate::logic::{Dialect, InputTable, Problem, TermBank};

/// Measurements of a problem's clauses, in the order of Bridge's appendix. A ratio whose
/// denominator is 0 is 0.
#[derive(Clone, Debug, PartialEq)]
pub struct SearchFeatures {
    /// The fractions of the input clauses that are units, Horn, ground, demodulators, rewrite rules,
    /// positive, negative and mixed, followed by the maximum and mean length, depth and weight.
    pub static_features: [f32; 14],
    /// Statistics of the clause sets after a short saturation.
    pub dynamic_features: [f32; 39],
}

impl SearchFeatures {
    pub const COUNT: usize = 14 + 39;
}

/// The description of a whole problem.
#[derive(Clone, Debug)]
pub struct ProblemFeatures {
    /// The search features, followed by four sizes and four categories. Strategy files refer to
    /// these by index, so their order is fixed.
    pub values: [f32; Self::COUNT],
    pub axiom_count: usize,
    pub class: ProblemClass,
    pub dialect: Dialect,
}

/// Provides the features of a problem on demand, since measuring them takes about 5 ms.
pub trait ProblemFeatureSource: Sync {
    fn problem_features(&self) -> &ProblemFeatures;
}

impl ProblemFeatures {
    pub const COUNT: usize = SearchFeatures::COUNT + 8;

    pub fn new(
        bank: &TermBank,
        problem: &Problem,
        input_table: &InputTable,
        search_features: &SearchFeatures,
    ) -> Self {
        let axiom_count = input_table.axioms().len();
        let class = ProblemClass::classify(bank, problem);
        let is_polymorphic = input_table.first_polymorphic_index().is_some();
        let sizes = [
            axiom_count,
            bank.term_count(),
            bank.term_count() / (1 + axiom_count),
            problem.first_fresh_symbol.index(),
        ];
        let categories = [
            class as u8,
            problem.dialect as u8,
            u8::from(input_table.has_conjecture(problem)),
            u8::from(is_polymorphic),
        ];
        let mut values = Vec::with_capacity(Self::COUNT);
        values.extend(search_features.static_features);
        values.extend(search_features.dynamic_features);
        values.extend(sizes.map(|size| size as f32));
        values.extend(categories.map(f32::from));
        Self {
            values: values.try_into().expect("there are `COUNT` values"),
            axiom_count,
            class,
            dialect: problem.dialect,
        }
    }
}
