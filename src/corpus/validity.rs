//! Recognizes the statements of a library that are valid formulas.
//!
//! A proof in a foundational system cites a lemma for each step of pure logic, such as modus ponens
//! or a congruence. A prover makes those steps by itself, so as premises they only crowd out others.

use crate::engines::common::slice_cache::SliceCache;
use crate::engines::{Progress, SearchInput, SearchMode, tableau};
use crate::limits::Limits;
use crate::logic::{Problem, Role, TermBank};
use std::time::Duration;

/// The search for a proof without axioms gets this many ticks, which is about half a millisecond.
const TICK_BUDGET: u64 = 20_000;
/// This only guards against a formula whose preprocessing is exponential.
const TIMEOUT: Duration = Duration::from_secs(10);

/// Returns true if a short search proves the input of `library` at `input_index` from no axioms.
///
/// The kernel does not check that proof, so the result may only guide premise selection.
pub(super) fn is_easily_valid(bank: &TermBank, library: &Problem, input_index: usize) -> bool {
    let result = Limits::lasting(TIMEOUT).enforce(|| {
        let (bank, mut problem) = library.extract_subproblem(bank, &[input_index]);
        problem.inputs[0].role = Role::Conjecture;
        let cache = SliceCache::default();
        let input = SearchInput {
            is_shuffled: false,
            bank: &bank,
            problem: &problem,
            model: None,
            cache: &cache,
            external_prover: None,
        };
        let mode = tableau::Mode::default();
        let mut search = mode.start_search(input, 0);
        matches!(search.run(TICK_BUDGET), Progress::Proved(_))
    });
    result.unwrap_or(false)
}
