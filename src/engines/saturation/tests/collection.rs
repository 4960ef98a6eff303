//! Searches that collect garbage at almost every iteration, against the same searches without.

use crate::engines::Proof;
use crate::engines::saturation::context::{SaturationContext, SliceData, with_term_stack};
use crate::engines::saturation::given_clause::{GivenClauseLoop, LoopStatus};
use crate::engines::saturation::mode::Mode;
use crate::engines::saturation::proof::SaturationProof;
use crate::kernel::check_refutation;
use crate::logic::{Problem, TermBank};
use crate::tptp::Reader;
use std::path::Path;

const MAX_ITERATION_COUNT: usize = 150;
/// Each collection makes the network analyze the input again, which is slow for a large one.
const MAX_PROBLEM_BYTES: usize = 10_000;
const COLLECTION_INTERVAL: usize = 3;
const MODES: [&str; 3] = [
    "",
    "otter_size = 12\nlambda_rewriting = true\njoinability = 'keep'\nordering = 'lpo'",
    "flatten_goal = true\nqueues = [{ by = 'network', picks = 3 }, { repeated = 0, goal_term = 0.5 }]",
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Refuted,
    Satisfiable,
}

/// Returns the verdict of a short search, if it has one. The kernel must accept any refutation.
fn search(bank: &TermBank, problem: &Problem, mode: &Mode, collects: bool) -> Option<Verdict> {
    let data = SliceData::new(bank, problem);
    let context = SaturationContext::new(bank, problem, None, &data);
    with_term_stack(context.max_clause_size(), || {
        let mut given_clause_loop = GivenClauseLoop::new(context, mode, 0, false);
        for iteration in 0..MAX_ITERATION_COUNT {
            match given_clause_loop.run_iteration() {
                LoopStatus::Running => {}
                LoopStatus::Saturated(reasons) => {
                    return reasons.is_empty().then_some(Verdict::Satisfiable);
                }
                LoopStatus::Refuted => {
                    let mut proof = SaturationProof::new(given_clause_loop.into_finished());
                    let (derivation, proof_bank) = proof.build_derivation();
                    check_refutation(bank, problem, proof_bank, derivation.steps).unwrap();
                    proof.extract_training_data(&[]);
                    return Some(Verdict::Refuted);
                }
            }
            let is_refuted = given_clause_loop.state().empty_clause().is_some();
            if collects && iteration % COLLECTION_INTERVAL == 0 && !is_refuted {
                given_clause_loop.collect_garbage(usize::MAX);
            }
        }
        None
    })
}

#[test]
fn collection_preserves_verdicts_and_proofs() {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("problems");
    let mut paths = super::list_problems(&directory.join("cases"));
    paths.extend(
        super::list_problems(&directory.join("library"))
            .into_iter()
            .step_by(10),
    );
    let mut verdict_counts = [0; 2];
    for path in paths {
        let mut bank = TermBank::new();
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        if text.len() > MAX_PROBLEM_BYTES {
            continue;
        }
        let Ok(problem) = Reader::default().read_text(&mut bank, path.to_str().unwrap(), &text)
        else {
            continue;
        };
        for options in MODES {
            let mode: Mode = toml::from_str(options).unwrap();
            let verdicts = [false, true].map(|collects| search(&bank, &problem, &mode, collects));
            if let [Some(expected), Some(actual)] = verdicts {
                assert_eq!(actual, expected, "{path:?} with `{options}`");
            }
            for (count, verdict) in verdict_counts.iter_mut().zip(verdicts) {
                *count += usize::from(verdict.is_some());
            }
        }
    }
    let [plain_count, collected_count] = verdict_counts;
    assert!(plain_count > 100, "{verdict_counts:?}");
    assert!(collected_count > plain_count * 9 / 10, "{verdict_counts:?}");
}
