//! Whole searches: the reasons for incompleteness, restarts, and learning.

use crate::engines::saturation::context::{SaturationContext, SliceData};
use crate::engines::saturation::mode::Mode;
use crate::engines::saturation::search::SaturationSearch;
use crate::engines::{Progress, Search};
use crate::guidance::Model;
use crate::logic::{Incompleteness, TermBank};
use crate::tptp::Reader;
use crate::{Limits, Prover, Status, Strategy};
use std::path::{Path, PathBuf};

const MEBIBYTE: usize = 1 << 20;
const INFINITE_PROBLEM: &str =
    "cnf(a, axiom, m(m(X, Y), Z) = m(X, m(Y, Z))). cnf(b, axiom, m(e, X) = X).
    cnf(c, axiom, m(i(X), X) = e). cnf(d, axiom, m(X, m(X, m(X, m(X, X)))) = e).
    cnf(g, negated_conjecture, m(a, b) != m(b, a)).";

/// Calls `inspect` with a new search on `problem`. `options` is TOML with semicolons for newlines.
fn with_search<T>(options: &str, problem: &str, inspect: impl FnOnce(SaturationSearch) -> T) -> T {
    let mode: Mode = toml::from_str(&options.replace(';', "\n")).unwrap();
    let mut bank = TermBank::new();
    let problem = Reader::default()
        .read_text(&mut bank, "test.p", problem)
        .unwrap();
    let data = SliceData::new(&bank, &problem);
    let context = SaturationContext::new(&bank, &problem, None, &data);
    inspect(SaturationSearch::new(context, &mode, 0))
}

/// Returns the reasons for incompleteness of a search that must saturate.
#[track_caller]
fn saturate(options: &str, problem: &str) -> Incompleteness {
    let result = with_search(options, problem, |mut search| match search.run(1_000_000) {
        Progress::Exhausted(incompleteness) => Ok(incompleteness),
        Progress::Proved(_) => Err("found a proof"),
        Progress::Paused => Err("spent its ticks"),
    });
    result.unwrap_or_else(|outcome| panic!("the search with `{options}` {outcome}: {problem}"))
}

#[test]
fn each_incomplete_option_reports_its_reason() {
    let chain = "cnf(a, axiom, p(a)). cnf(b, axiom, ~p(X) | q(f(X))). cnf(c, axiom, ~q(b) | r).
        cnf(d, axiom, ~r | s). cnf(g, negated_conjecture, ~s).";
    let large_positive = "cnf(a, axiom, p(f(f(a))) | q). cnf(b, axiom, ~q | ~p(b)).";
    let input_disequation = "cnf(a, axiom, ~p(X, Y) | X != g(Y) | q(X)).
        cnf(b, axiom, p(Z, a)). cnf(c, axiom, ~q(b)).";
    let derived_disequation = "cnf(a, axiom, ~p(Z) | h(Z, X) != g(Z) | q(X)). cnf(b, axiom, p(a)).
        cnf(c, axiom, h(a, X) = X). cnf(d, axiom, ~q(b)).";
    let commutative_semigroup = "cnf(a, axiom, m(m(X, Y), Z) = m(X, m(Y, Z))).
        cnf(b, axiom, m(X, Y) = m(Y, X)).";
    for (complete_options, options, problem, expected) in [
        (
            "",
            "sine_depth = 1; sine_tolerance = 1",
            chain,
            Incompleteness::OMITTED_AXIOMS,
        ),
        (
            "selection = 'negative'",
            "selection = 'negative'; most_symbols = 1",
            chain,
            Incompleteness::RESOURCE_LIMIT,
        ),
        (
            "",
            "start = 'support'",
            chain,
            Incompleteness::INCOMPLETE_STRATEGY,
        ),
        (
            "splitting = 'never'",
            "splitting = 'never'; selection = 'best'; preference = 'small'",
            large_positive,
            Incompleteness::INCOMPLETE_STRATEGY,
        ),
        (
            "cautious = true",
            "",
            derived_disequation,
            Incompleteness::INCOMPLETE_STRATEGY,
        ),
    ] {
        assert_eq!(
            saturate(complete_options, problem),
            Incompleteness::empty(),
            "{problem}"
        );
        assert_eq!(saturate(options, problem), expected, "{options}: {problem}");
    }
    // Destructive equality resolution in an input clause is complete.
    assert_eq!(saturate("", input_disequation), Incompleteness::empty());
    assert_eq!(
        saturate("", commutative_semigroup),
        Incompleteness::INCOMPLETE_STRATEGY
    );
}

#[test]
fn each_unsupported_construct_reports_its_reason() {
    let higher_order = "thf(t, type, p: $o). thf(g, conjecture, p).";
    assert_eq!(saturate("", higher_order), Incompleteness::NOT_FIRST_ORDER);
    let arithmetic = "tff(g, conjecture, $less(1, 2)).";
    assert_eq!(
        saturate("", arithmetic),
        Incompleteness::INTERPRETED_SYMBOLS
    );
}

#[test]
fn search_needs_a_restart_at_its_memory_limit() {
    with_search("restart_memory = 1", INFINITE_PROBLEM, |mut search| {
        assert!(matches!(search.run(20_000), Progress::Paused));
        assert!(!search.needs_restart());
        assert!(matches!(search.run(10_000_000), Progress::Paused));
        assert!(search.needs_restart());
        assert_eq!(search.current_memory_bytes() / MEBIBYTE, 1);
    });
}

#[test]
fn limited_resource_strategy_needs_less_memory() {
    let measure_memory = |options| {
        with_search(options, INFINITE_PROBLEM, |mut search| {
            assert!(matches!(search.run(30_000_000), Progress::Paused));
            search.current_memory_bytes()
        })
    };
    assert!(2 * measure_memory("horizon = 1") < measure_memory(""));
}

#[test]
fn garbage_collection_keeps_a_search_within_its_memory_limit() {
    with_search("", INFINITE_PROBLEM, |mut search| {
        search.set_memory_limit(4 * MEBIBYTE);
        let mut collection_count = 0;
        for _ in 0..500 {
            let previous_bytes = search.current_memory_bytes();
            assert!(matches!(search.run(20_000), Progress::Paused));
            if search.needs_restart() {
                break;
            }
            let bytes = search.current_memory_bytes();
            assert!(bytes <= 4 * MEBIBYTE, "{bytes}");
            if bytes + MEBIBYTE / 2 < previous_bytes {
                collection_count += 1;
            }
        }
        assert!(collection_count > 0);
    });
}

fn list_library_problems() -> Vec<PathBuf> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("problems/library");
    super::list_problems(&directory)
}

#[test]
fn learned_queues_need_fewer_inferences_with_a_trained_model() {
    for weight_function in ["learned", "mixture"] {
        let strategy =
            format!("[[saturation]]\nqueues = [{{ by = '{weight_function}', picks = 9 }}, {{}}]");
        let prover = Prover {
            strategy: Strategy::parse(&strategy).unwrap(),
            ticks: Some(1_000_000),
            ..Prover::default()
        };
        let mut model = Model::default();
        let mut unguided_count = 0;
        let mut guided_count = 0;
        for path in &list_library_problems()[..100] {
            let unguided = prover.prove_file(path, None, &Limits::default());
            let guided = prover.prove_file(path, Some(&model), &Limits::default());
            if unguided.status == Status::Theorem
                && let Some(training_data) = guided.training_data
            {
                unguided_count += unguided.inferences;
                guided_count += guided.inferences;
                model.learn(&training_data);
            }
        }
        assert!(
            guided_count < unguided_count,
            "{weight_function}: {guided_count} inferences guided, {unguided_count} unguided"
        );
        assert!(!model.mixtures.is_empty());
    }
}

#[test]
fn ground_joinability_saturates_a_commutative_semigroup() {
    let problem = "cnf(a, axiom, m(m(X, Y), Z) = m(X, m(Y, Z))). cnf(b, axiom, m(X, Y) = m(Y, X)).";
    let incompleteness = saturate("ac_deletion = false; joinability = 'delete'", problem);
    assert_eq!(incompleteness, Incompleteness::INCOMPLETE_STRATEGY);
    with_search("ac_deletion = false", problem, |mut search| {
        assert!(matches!(search.run(1_000_000), Progress::Paused));
    });
}
