//! The input is a proof, and its input steps form the problem. If the kernel accepts the proof, the
//! prover must not report that the problem is satisfiable.

#![no_main]

use prentice::{Limits, Prover, Status, check_proof};
use std::sync::LazyLock;
use std::time::Duration;

const TICK_LIMIT: u64 = 200_000;
const TIMEOUT: Duration = Duration::from_millis(300);

static PROVER: LazyLock<Prover> = LazyLock::new(|| {
    let mut prover = Prover::default();
    prover.ticks = Some(TICK_LIMIT);
    prover
});

/// Returns true if `line` is an input step, or declares a symbol that the proof did not introduce.
fn is_problem_line(line: &str) -> bool {
    let is_introduced = line.contains("sk_") || line.contains("def_");
    line.contains(", file(") || (line.contains(", type, ") && !is_introduced)
}

libfuzzer_sys::fuzz_target!(|proof: &str| {
    // An `include` directive would read other files.
    if proof.contains("include") {
        return;
    }
    let lines = proof.split_inclusive('\n');
    let problem: String = lines.filter(|line| is_problem_line(line)).collect();
    let limits = Limits::lasting(TIMEOUT);
    if let Ok(Ok(_)) = limits.enforce(|| check_proof(&problem, proof)) {
        let status = PROVER.prove_text(&problem, None, &limits).status;
        assert_ne!(status, Status::Satisfiable);
        assert_ne!(status, Status::CounterSatisfiable);
    }
});
