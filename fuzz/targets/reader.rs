//! Any text is read or rejected without a panic, and any proof of it is accepted when read back.

#![no_main]

use prentice::{Limits, Prover, check_proof};
use std::sync::LazyLock;
use std::time::Duration;

const TICK_LIMIT: u64 = 60_000;
const TIMEOUT: Duration = Duration::from_millis(300);

static PROVER: LazyLock<Prover> = LazyLock::new(|| {
    let mut prover = Prover::default();
    prover.ticks = Some(TICK_LIMIT);
    prover
});

libfuzzer_sys::fuzz_target!(|problem: &str| {
    // An `include` directive would read other files.
    if problem.contains("include") {
        return;
    }
    let outcome = PROVER.prove_text(problem, None, &Limits::lasting(TIMEOUT));
    assert_eq!(outcome.internal_error, None);
    if let Some(proof) = outcome.proof {
        check_proof(problem, &proof).unwrap();
    }
});
