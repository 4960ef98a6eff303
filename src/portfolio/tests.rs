//! Tests of time allocation, fault isolation and sessions.

use super::axiom_caches::AxiomCaches;
use super::problem_context::ProblemContext;
use super::schedule::Schedules;
use super::time_allocation::TimeAllocation;
use super::{Outcome, Prover, Session, Strategy};
use crate::engines::{SearchMode, eprover};
use crate::guidance::{Example, ExampleKind, Model, TrainingData};
use crate::limits::Limits;
use crate::logic::{ContentHash, TermBank};
use crate::store::Store;
use crate::tptp::{Reader, Status};
use std::path::Path;
use std::sync::Arc;

const THEOREM: &str = "fof(a, axiom, ![X]: (p(X) => q(f(X)))). fof(b, axiom, p(c)).
                       fof(g, conjecture, ?[Y]: q(Y)).";
const TWO_IDENTICAL_MODES: &str =
    "[[saturation]]\nname = 'first'\n[[saturation]]\nname = 'second'\n";
const TICK_LIMIT: u64 = 5_000_000;

fn build_prover(strategy: Strategy) -> Prover {
    Prover {
        strategy,
        ticks: Some(TICK_LIMIT),
        ..Prover::default()
    }
}

fn find_winning_mode(strategy_text: &str, model: &Model) -> String {
    let prover = build_prover(Strategy::parse(strategy_text).unwrap());
    let outcome = prover.prove_text(THEOREM, Some(model), &Limits::default());
    outcome.mode.unwrap()
}

/// Attempts `THEOREM` with the modes of `strategy_text` and a mode that panics when it starts.
fn prove_with_panicking_mode(strategy_text: &str) -> Outcome {
    let text = format!("[e_part]\nfirst_order = 0.999\n{strategy_text}");
    let mut strategy: Strategy = toml::from_str(&text).unwrap();
    let mode: Arc<dyn SearchMode> = Arc::new(eprover::Mode {
        heuristic: 99,
        ..Default::default()
    });
    strategy.modes.push(mode);
    build_prover(strategy).prove_text(THEOREM, None, &Limits::default())
}

/// Attempts `goal` in a session that has received each of `additions` in turn.
fn prove_in_session(additions: &[&str], goal: &str) -> Outcome {
    let prover = build_prover(Strategy::default());
    let mut session = Session::new(prover, Store::in_memory().unwrap()).unwrap();
    for text in additions {
        session.add(text, &Limits::default()).unwrap();
    }
    session.prove(goal, &Limits::default()).unwrap()
}

#[test]
fn first_of_equal_modes_runs_first() {
    assert_eq!(
        find_winning_mode(TWO_IDENTICAL_MODES, &Model::default()),
        "first"
    );
}

#[test]
fn stacked_stage_runs_after_the_schedule_and_repeats_with_longer_limits() {
    // The weak mode never selects the goal, since the axioms have no finite completion.
    let problem = "cnf(a, axiom, m(m(X, Y), Z) = m(X, m(Y, Z))). cnf(b, axiom, m(e, X) = X).
        cnf(c, axiom, m(i(X), X) = e). cnf(d, axiom, m(X, m(X, m(X, m(X, X)))) = e).
        cnf(g, negated_conjecture, i(m(a, b)) != m(i(b), i(a))).";
    let strategy = "[[saturation]]\nname = 'weak'\nqueues = [{ by = 'fifo', prefer = 'nongoals' }]
        [[saturation]]\nname = 'late'
        [schedule]\nstages = [500]\nglobal = { weak = [1] }
        stacked = [{ length = 1, runs.unit.late = 1 }]";
    let prover = build_prover(Strategy::parse(strategy).unwrap());
    let outcome = prover.prove_text(problem, None, &Limits::default());
    assert_eq!(outcome.mode.as_deref(), Some("late"));
    assert!(outcome.ticks > 500_000, "{}", outcome.ticks);
}

#[test]
fn scheduled_mode_runs_first() {
    let text =
        format!("{TWO_IDENTICAL_MODES}[schedule]\nstages = [9]\nglobal = {{ second = [9] }}");
    assert_eq!(find_winning_mode(&text, &Model::default()), "second");
}

#[test]
fn restriction_to_an_engine_keeps_its_schedules() {
    let text = format!(
        "{TWO_IDENTICAL_MODES}[[tableau]]\nname = 'other'\npremises = [8]
         [schedule]\nstages = [9]\nglobal = {{ second = [1], 'other@8' = [8] }}
         library.first_order = {{ 'first@4' = [1], 'other@4' = [8] }}"
    );
    let strategy = Strategy::parse(&text)
        .unwrap()
        .restrict_to_engine("saturation")
        .unwrap();
    assert_eq!(strategy.validate(), Ok(()));
    let schedules = strategy.schedule.unwrap();
    assert_eq!(Vec::from_iter(schedules.global.keys()), ["second"]);
    assert_eq!(
        Vec::from_iter(schedules.library.first_order.keys()),
        ["first@4"]
    );
}

#[test]
fn copied_library_schedule_has_a_budget_for_each_new_stage() {
    let parse = |text: &str| toml::from_str::<Schedules>(text).unwrap();
    let base = parse("stages = [10, 20]\nglobal = {}\nlibrary.higher_order = { 'a@4' = [1, 2] }");
    let mut tuned = parse("stages = [5, 10, 11, 99]\nglobal = {}");
    tuned.copy_library_schedules(&base);
    assert_eq!(tuned.library.higher_order["a@4"], [1, 1, 2, 2]);
}

#[test]
fn runs_with_lemmas_get_little_time_under_a_library_schedule() {
    let modes = "[[saturation]]\nname = 'lemmas'\nlemmas = 8\npremises = [8]
        [[saturation]]\nname = 'plain'\npremises = [8]";
    let schedule =
        "[schedule]\nstages = [9]\nglobal = {}\nlibrary.first_order = { 'plain@8' = [9] }";
    let mut library = THEOREM.to_owned();
    for index in 0..1000 {
        library += &format!("fof(fact{index}, axiom, r{index}(c)).");
    }
    let prover = build_prover(Strategy::parse(modes).unwrap());
    let mut model = Model::default();
    let outcome = prover.prove_text(THEOREM, Some(&model), &Limits::default());
    model.learn(&outcome.training_data.unwrap());

    let mut bank = TermBank::new();
    let problem = Reader::default()
        .read_text(&mut bank, "-", &library)
        .unwrap();
    let mut caches = AxiomCaches::default();
    let (context, _) = ProblemContext::new(caches.attach(&bank, &problem), Some(&model));
    for (text, expected_share) in [
        (modes.to_owned(), 0.25),
        (format!("{modes}\n{schedule}"), 0.03),
    ] {
        let strategy = Strategy::parse(&text).unwrap();
        let allocation = TimeAllocation::new(&strategy, &context);
        let run_index = allocation
            .runs
            .iter()
            .position(|run| run.lemma_count > 0)
            .unwrap();
        let share = allocation.compute_shares(0).shares[run_index];
        assert!((share - expected_share).abs() < 1e-4, "{share}");
    }
}

#[test]
fn past_winner_runs_first() {
    let winner = ContentHash::from_text("second");
    let win = Example::new(ExampleKind::Run, Vec::new(), vec![winner], Vec::new());
    let mut model = Model::default();
    model.learn(&TrainingData {
        examples: vec![win],
        ..TrainingData::default()
    });
    assert_eq!(find_winning_mode(TWO_IDENTICAL_MODES, &model), "second");
}

#[test]
fn strategy_errors_name_the_value() {
    for (text, expected) in [
        (
            "[schedule]\nstages = [9]\nglobal = { third = [9] }",
            "the run `third`",
        ),
        (
            "[schedule]\nstages = [9]\nglobal = { first = [1, 2] }",
            "has 2 numbers",
        ),
        (
            "[schedule]\nstages = [9]\nglobal = {}\nlibrary.first_order = { first = [9] }",
            "a library schedule has the run `first`",
        ),
        (
            "[schedule]\nstages = [9]\nglobal = {}\nstacked = [{ length = 9, runs.unit.third = 1 }]",
            "a stacked stage has the run `third`",
        ),
        (
            "[schedule]\nstages = [9]\nglobal = {}\nstacked = [{ length = 0, runs = {} }]",
            "`length = 0`",
        ),
        (
            "[schedule]\nstages = [9]\nglobal.first = [9]\nstacked = [{ length = 9, runs.unit.first = 1 }]",
            "`first` is also in a stacked stage",
        ),
        ("[schedule]\nstages = [9, 1]\nglobal = {}", "are [9, 1]"),
        ("[e_part]\nfirst_order = 1.5", "`e_part` has the value 1.5"),
        ("[[tablo]]", "unknown field `tablo`"),
        ("[[tablo]]", "line 5"),
        ("[[tableau]]\nshare = 'big'", "line 6"),
    ] {
        let message = Strategy::parse(&format!("{TWO_IDENTICAL_MODES}{text}")).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn built_in_strategy_equals_its_file() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("strategies/built-in.toml");
    let from_file = Strategy::load(&path).unwrap();
    assert_eq!(
        from_file.compute_fingerprint(),
        Strategy::default().compute_fingerprint()
    );
}

#[test]
fn fingerprint_depends_on_values_and_not_on_layout() {
    let fingerprint = |text| Strategy::parse(text).unwrap().compute_fingerprint();
    let expected = fingerprint("[[tableau]]\nname = 'a'\n[[mode]]");
    assert_eq!(
        fingerprint("[[mode]]\n[[tableau]]\nshare = 1.0\nname = 'a'"),
        expected
    );
    assert_ne!(
        fingerprint("[[mode]]\n[[tableau]]\nshare = 2.0\nname = 'a'"),
        expected
    );
}

#[test]
fn panic_in_only_mode_gives_error_status() {
    assert_eq!(prove_with_panicking_mode("").status, Status::Error);
}

#[test]
fn panic_in_one_mode_leaves_others_running() {
    let outcome = prove_with_panicking_mode("[[saturation]]");
    assert_eq!(outcome.status, Status::Theorem);
    assert!(
        outcome
            .internal_error
            .unwrap()
            .contains("index out of bounds")
    );
}

#[test]
fn replaced_fact_leaves_no_distinct_objects() {
    let additions = [
        r#"fof(a, axiom, p("x") & p("y"))."#,
        "fof(a, axiom, ![X, Y]: X = Y).",
    ];
    let outcome = prove_in_session(&additions, "fof(goal, conjecture, q).");
    assert_eq!(outcome.status, Status::CounterSatisfiable);
}

#[test]
fn replaced_fact_leaves_no_language_features() {
    for replaced_fact in [
        "thf(a, axiom, ![P: $i > $o, X: $i]: ((P @ X) => (P @ X))).",
        "tff(a, axiom, $less(1, 2)).",
    ] {
        let additions = [replaced_fact, "fof(a, axiom, p)."];
        let outcome = prove_in_session(&additions, "fof(goal, conjecture, q).");
        assert_eq!(
            outcome.status,
            Status::CounterSatisfiable,
            "{replaced_fact}"
        );
        let outcome = prove_in_session(&additions, "fof(goal, conjecture, p).");
        let proof = outcome.proof.unwrap();
        assert!(proof.starts_with("fof("), "{proof}");
    }
}

#[test]
fn remaining_fact_keeps_its_language_features() {
    let additions = [
        "fof(a, axiom, p). tff(b, axiom, $less(1, 2)).",
        "fof(a, axiom, r).",
    ];
    let outcome = prove_in_session(&additions, "fof(goal, conjecture, q).");
    assert_ne!(outcome.status, Status::CounterSatisfiable);
}
