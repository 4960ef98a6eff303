//! The input of a search, with the data that all saturation searches on one slice share.

use crate::guidance::Model;
use crate::logic::{ContentHash, ContentHasher, Dialect, Problem, TermBank};
use crate::premises::Sine;
use std::sync::OnceLock;

/// The range of the maximum clause size, which is otherwise twice the size of the largest formula.
const MIN_CLAUSE_SIZE_LIMIT: u16 = 2000;
const MAX_CLAUSE_SIZE_LIMIT: u16 = 30_000;
/// The stack that any recursion over terms needs for each symbol of the largest clause.
const STACK_BYTES_PER_SYMBOL: usize = 1 << 10;

/// The data that is computed once for a slice.
pub struct SliceData {
    is_higher_order: bool,
    max_clause_size: u16,
    sine_cache: OnceLock<Sine>,
    input_hash_cache: OnceLock<Vec<ContentHash>>,
}

impl SliceData {
    pub fn new(bank: &TermBank, problem: &Problem) -> Self {
        let sizes = problem.inputs.iter().map(|input| bank.size(input.formula));
        let max_formula_size = sizes.max().unwrap_or(0);
        Self {
            is_higher_order: problem.dialect == Dialect::Thf
                || problem.has_higher_order_constructs(bank),
            max_clause_size: max_formula_size
                .saturating_mul(2)
                .clamp(MIN_CLAUSE_SIZE_LIMIT, MAX_CLAUSE_SIZE_LIMIT),
            sine_cache: OnceLock::new(),
            input_hash_cache: OnceLock::new(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct SaturationContext<'a> {
    bank: &'a TermBank,
    problem: &'a Problem,
    model: Option<&'a Model>,
    data: &'a SliceData,
}

impl<'a> SaturationContext<'a> {
    /// Returns the context of `problem`. `data` must have been computed from `bank` and `problem`.
    pub fn new(
        bank: &'a TermBank,
        problem: &'a Problem,
        model: Option<&'a Model>,
        data: &'a SliceData,
    ) -> Self {
        Self {
            bank,
            problem,
            model,
            data,
        }
    }

    pub fn bank(self) -> &'a TermBank {
        self.bank
    }

    pub fn problem(self) -> &'a Problem {
        self.problem
    }

    pub fn model(self) -> Option<&'a Model> {
        self.model
    }

    pub fn is_higher_order(self) -> bool {
        self.data.is_higher_order
    }

    pub fn max_clause_size(self) -> u16 {
        self.data.max_clause_size
    }

    pub fn sine(self) -> &'a Sine {
        self.data
            .sine_cache
            .get_or_init(|| Sine::new(self.bank, self.problem))
    }

    /// Returns the content hash of each input formula.
    pub fn input_hashes(self) -> &'a [ContentHash] {
        self.data.input_hash_cache.get_or_init(|| {
            let mut hasher = ContentHasher::default();
            let inputs = self.problem.inputs.iter();
            inputs
                .map(|input| hasher.hash_term(self.bank, input.formula))
                .collect()
        })
    }
}

/// Runs `operation` with enough stack to recurse over any term of up to `max_clause_size` symbols.
pub fn with_term_stack<T>(max_clause_size: u16, operation: impl FnOnce() -> T) -> T {
    let required_bytes = STACK_BYTES_PER_SYMBOL * usize::from(max_clause_size);
    stacker::maybe_grow(
        required_bytes,
        required_bytes + required_bytes / 2,
        operation,
    )
}
