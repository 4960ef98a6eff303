//! Tests the statuses of the regression cases and of problems that use particular features.

mod common;

use common::{
    build_command, create_temp_directory, list_library_problems, long_timeout, problems_directory,
    prove_and_check,
};
use prentice::Model;
use prentice::{Outcome, Prover, Status, Strategy};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

const ENGINES: [&str; 3] = ["connection", "tableau", "saturation"];
/// The tick limit of a search that may end without a verdict.
const SHORT_TICK_LIMIT: u64 = 500_000;

fn create_engine_prover(engine: &str, tick_limit: u64) -> Prover {
    Prover {
        strategy: Strategy::default().restrict_to_engine(engine).unwrap(),
        ticks: Some(tick_limit),
        ..Prover::default()
    }
}

fn create_prover(strategy_text: &str) -> Prover {
    Prover {
        strategy: Strategy::parse(strategy_text).unwrap(),
        ..Prover::default()
    }
}

fn is_inconclusive(status: Status) -> bool {
    matches!(status, Status::GaveUp | Status::Timeout)
}

/// Returns the `.p` files in `problems/cases`, sorted by name.
fn list_case_files() -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = std::fs::read_dir(problems_directory().join("cases"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "p"))
        .collect();
    paths.sort();
    paths
}

/// A problem in `problems/cases`.
struct Case {
    path: PathBuf,
    name: String,
    expected: Status,
}

fn load_cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for path in list_case_files() {
        let text = std::fs::read_to_string(&path).unwrap();
        let header = text.lines().next().unwrap();
        let expected = match header.strip_prefix("% Status : ").unwrap() {
            // Prentice reports the only semantic error, an unbound variable, as a type error.
            "SemanticError" => Status::TypeError,
            status => status.parse().unwrap(),
        };
        let name = path.file_name().unwrap().to_string_lossy().into_owned();
        cases.push(Case {
            path,
            name,
            expected,
        });
    }
    assert!(cases.len() >= 67, "only {} cases", cases.len());
    cases
}

/// Attempts `case`, and checks any printed proof with `prentice check`.
fn attempt_case(prover: &Prover, case: &Case) -> Status {
    let outcome = prover.prove_file(&case.path, None, &long_timeout());
    assert_eq!(outcome.internal_error, None, "{}", case.name);
    if outcome.status.is_proof() {
        check_printed_proof(&case.path, &outcome.proof.unwrap());
    }
    outcome.status
}

fn check_printed_proof(problem_path: &Path, proof: &str) {
    let directory = create_temp_directory(&[("proof", proof)]);
    let mut command = build_command(directory.path(), "check");
    let output = command.arg(problem_path).arg("proof").output().unwrap();
    assert!(
        output.status.success(),
        "{}: {}\n{proof}",
        problem_path.display(),
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn proves_every_theorem_among_the_cases_except_arithmetic() {
    for case in load_cases() {
        if case.expected.is_proof() && !case.name.starts_with("arithmetic_") {
            let status = attempt_case(&Prover::default(), &case);
            assert_eq!(status, case.expected, "{}", case.name);
        }
    }
}

#[test]
fn no_engine_gives_a_case_a_wrong_status() {
    let portfolio = Prover {
        ticks: Some(SHORT_TICK_LIMIT),
        ..Prover::default()
    };
    let mut provers = vec![("the portfolio", portfolio)];
    for engine in ENGINES.into_iter().chain(["e"]) {
        provers.push((engine, create_engine_prover(engine, SHORT_TICK_LIMIT)));
    }
    for case in load_cases() {
        for (engine, prover) in &provers {
            let status = attempt_case(prover, &case);
            if case.expected.is_bad_input() || !is_inconclusive(status) {
                assert_eq!(status, case.expected, "{} with {engine}", case.name);
            }
        }
    }
}

/// Each of these theorems is counter-satisfiable if one of its constructs is read as first-order.
#[test]
fn constructs_outside_first_order_logic_keep_their_meaning() {
    for problem in [
        "tff(g, conjecture, (#[X: $i]: (X = a)) = a).",
        "tff(g, conjecture, (@-[X: $i]: (a = X)) = a).",
        "tff(g, conjecture, $let(c: $i, c := (#[X: $i]: p(X)), (p(a) => p(c)))).",
        "tff(g, conjecture, $ite(p, a, b) = a | $ite(p, a, b) = b).",
        "tff(g, conjecture, ![X: $o, Y: $o, Z: $o]: (X = Y | Y = Z | X = Z)).",
        "tff(t, type, f: $o > $i). tff(g, conjecture, f(p) = f($true) | f(p) = f($false)).",
        "tff(t, type, c: !>[A: $tType]: A).
         tff(a, axiom, ![A: $tType, X: A]: X = c(A)). tff(g, conjecture, c($o) & q).",
        "tff(a, axiom, ![A: $tType, X: A, Y: A, Z: A]: (X = Y | Y = Z | X = Z)).
         tff(g, conjecture, ![X: $i]: (p(X) => p(#[Y: $i]: (p(Y) & (q(Y) | ~q(X)))))).",
        "thf(a, axiom, ![X: $i, Y: $i]: (X = Y)).
         thf(g, conjecture, ![F: $i > $i, G: $i > $i]: (F = G)).",
        "thf(t, type, f: $i > $i). thf(t, type, k: ($i > $i) > $o).
         thf(a, axiom, (k @ f) & ![X: $i]: ((f @ X) = X)). thf(g, conjecture, k @ (^[X: $i]: X)).",
        "thf(a, axiom, ![A: $tType, X: A, Y: A]: (X = Y)). thf(g, conjecture, $false).",
    ] {
        for engine in ENGINES {
            let prover = create_engine_prover(engine, SHORT_TICK_LIMIT);
            let status = prove_and_check(&prover, problem, &long_timeout()).status;
            let is_correct = status == Status::Theorem || is_inconclusive(status);
            assert!(is_correct, "{status} from {engine} for {problem}");
        }
    }
}

#[test]
fn tuples_prevent_a_counter_satisfiable_status() {
    let problem = "tff(a, axiom, [a, b] = [c, d]). tff(g, conjecture, a = c).";
    let prover = create_engine_prover("saturation", SHORT_TICK_LIMIT);
    assert_eq!(
        prove_and_check(&prover, problem, &long_timeout()).status,
        Status::GaveUp
    );
}

#[test]
fn proves_the_thf_form_of_the_function_variable_case() {
    let problem = "thf(one, axiom, ![X: $i, Y: $i]: (X = Y)).
                   thf(two, axiom, ?[F: $i > $i, G: $i > $i]: (F != G)).";
    let status = prove_and_check(&Prover::default(), problem, &long_timeout()).status;
    assert_eq!(status, Status::Unsatisfiable);
}

/// Returns a problem with the distinct objects `"o0"` to `"o299"`, followed by `formulas`.
fn make_problem_with_many_objects(formulas: &str) -> String {
    let atoms: Vec<String> = (0..300).map(|index| format!("p(\"o{index}\")")).collect();
    format!("fof(all, axiom, {}). {formulas}", atoms.join(" & "))
}

#[test]
fn every_engine_separates_two_of_many_distinct_objects() {
    let problem = make_problem_with_many_objects(r#"fof(g, conjecture, "o255" != "o299")."#);
    for engine in ENGINES {
        let prover = create_engine_prover(engine, 10_000_000);
        let status = prove_and_check(&prover, &problem, &long_timeout()).status;
        assert_eq!(status, Status::Theorem, "{engine}");
    }
}

#[test]
fn separates_constants_that_equal_two_of_many_distinct_objects() {
    // The grid is 18 wide, so these pairs share a row, a column, and neither.
    for (first, second) in [(270, 271), (270, 288), (3, 299)] {
        let problem = make_problem_with_many_objects(&format!(
            r#"fof(a, axiom, a = "o{first}" & b = "o{second}"). fof(g, conjecture, a != b)."#
        ));
        let status = prove_and_check(&Prover::default(), &problem, &long_timeout()).status;
        assert_eq!(status, Status::Theorem, "o{first} and o{second}");
    }
}

#[test]
fn reports_a_non_theorem_with_many_distinct_objects() {
    let problem = make_problem_with_many_objects(r#"fof(g, conjecture, a != "o299")."#);
    let status = prove_and_check(&Prover::default(), &problem, &long_timeout()).status;
    assert_eq!(status, Status::CounterSatisfiable);
}

#[test]
fn proofs_of_typed_and_extended_theorems_read_back() {
    for problem in [
        "tff(t, type, l: $tType > $tType). tff(t, type, m: !>[A: $tType]: ((A * l(A)) > $o)). tff(t, type, n: !>[A: $tType]: l(A)).
         tff(a, axiom, ![A: $tType, L: l(A)]: (L != n(A) => ?[X: A]: m(A, X, L))).
         tff(g, conjecture, ![B: $tType, L: l(l(B))]: ((![X: l(B)]: ~m(l(B), X, L)) => L = n(l(B)))).",
        "tff(t, type, u: $tType). tff(t, type, p: u > $o). tff(a, axiom, ![X: u]: p(X)). tff(g, conjecture, ?[X: u]: p(X)).",
        "tff(t, type, a: $int). tff(t, type, b: $int). tff(t, type, p: $int > $o).
         tff(a, axiom, p(a) & p($sum(b, 1))). tff(g, conjecture, p($ite($less(a, b), a, $sum(b, 1)))).",
        "tff(t, type, k: $o > $o). tff(a, axiom, k($true) & q & r). tff(g, conjecture, k(q & r)).",
        "thf(t, type, k: ($i > $o) > $o). thf(t, type, r: $i > $i > $o). thf(t, type, a: $i).
         thf(a, axiom, ![Y: $i]: (k @ (^[X: $i]: (r @ X @ Y)))). thf(g, conjecture, ![Z: $i]: ?[Y: $i]: ((Y = Z) & (k @ (^[X: $i]: (r @ X @ Y))))).",
        "thf(t, type, k: $i > $i > $o). thf(a, axiom, ![F: $i > $i, X: $i]: (k @ (F @ X) @ X)).
         thf(g, conjecture, ![G: $i > $i > $i, X: $i]: ?[F: $i > $i]: (k @ (F @ X) @ X)).",
        "fof(a, axiom, $distinct(a, b, c)). fof(g, conjecture, c != a & \"x\" != \"y\").",
        "fof(a, axiom, p(1)). tff(t, type, t: $tType). fof(g, conjecture, ?[X]: p(X)).",
        "fof(a, axiom, p). fof(a, axiom, p). fof(g, conjecture, p). fof(g, conjecture, p).",
        "fof(s1, axiom, p). fof(s1, axiom, q). fof(s2, conjecture, p & q).",
        "fof(a, axiom, ![X]: (in(X) => (X = a | X = b))). fof(b, axiom, p(a) & p(b)). fof(g, conjecture, ![X]: (in(X) => p(X))).",
        "fof(g, conjecture, ((?[X]: ![Y]: (p(X) <=> p(Y))) <=> ((?[X]: q(X)) <=> (![Y]: p(Y))))
            <=> ((?[X]: ![Y]: (q(X) <=> q(Y))) <=> ((?[X]: p(X)) <=> (![Y]: q(Y))))).",
    ] {
        let status = prove_and_check(&Prover::default(), problem, &long_timeout()).status;
        assert_eq!(status, Status::Theorem, "{problem}");
    }
}

#[test]
fn inconsistent_axioms_are_reported_and_yield_no_training_data() {
    let problem = "fof(a, axiom, p). fof(b, axiom, ~p). fof(g, conjecture, q).";
    let outcome = Prover::default().prove_text(problem, Some(&Model::default()), &long_timeout());
    assert_eq!(outcome.status, Status::Theorem);
    assert!(outcome.has_inconsistent_axioms);
    assert!(outcome.training_data.is_none());
}

#[test]
fn a_proof_that_uses_the_conjecture_yields_training_data() {
    let problem = "fof(a, axiom, p & q). fof(g, conjecture, p).";
    let outcome = Prover::default().prove_text(problem, Some(&Model::default()), &long_timeout());
    assert!(!outcome.has_inconsistent_axioms);
    assert!(outcome.training_data.is_some());
}

#[test]
fn only_a_complete_search_reports_counter_satisfiable() {
    let prove_with_options = |options: &str, problem| {
        let prover = create_prover(&format!("[[mode]]\n{options}"));
        prove_and_check(&prover, problem, &long_timeout()).status
    };
    let non_theorem = "fof(a, axiom, p(a) & p(b)). fof(g, conjecture, ?[X]: (p(X) & q(X))).";
    assert_eq!(
        prove_with_options("", non_theorem),
        Status::CounterSatisfiable
    );
    let status = prove_and_check(&Prover::default(), non_theorem, &long_timeout()).status;
    assert_eq!(status, Status::CounterSatisfiable);
    for options in [
        "cut = 'inclusive'",
        "reduction_cut = true",
        "grounding = true",
        "width = 1\ngoal_order = 'written'",
    ] {
        assert_eq!(
            prove_with_options(options, non_theorem),
            Status::GaveUp,
            "{options}"
        );
    }
    for problem in [
        "tff(g, conjecture, $less(1, 2)).",
        "thf(g, conjecture, ?[P: $o]: P).",
    ] {
        assert_eq!(prove_with_options("", problem), Status::GaveUp, "{problem}");
    }
}

#[test]
fn another_thread_can_cancel_a_search() {
    let mut limits = long_timeout();
    let is_cancelled = limits.add_cancellation_flag();
    let prover = Prover {
        cores: 2,
        ..Prover::default()
    };
    let path = problems_directory().join("cases/limits_infinite_model_only.p");
    let outcome = std::thread::scope(|scope| {
        let search = scope.spawn(|| prover.prove_file(&path, None, &limits));
        // The status is the same however far the search has come.
        std::thread::sleep(std::time::Duration::from_millis(100));
        is_cancelled.store(true, Ordering::Relaxed);
        search.join().unwrap()
    });
    assert_eq!(outcome.status, Status::GaveUp);
}

#[test]
fn a_search_on_one_core_is_deterministic() {
    let path = &list_library_problems()[9];
    let first = Prover::default().prove_file(path, None, &long_timeout());
    let second = Prover::default().prove_file(path, None, &long_timeout());
    assert_eq!(first.status, Status::Theorem);
    assert_eq!(first.inferences, second.inferences);
    assert_eq!(first.proof, second.proof);
}

#[test]
fn learning_a_library_saves_inferences() {
    let prover = Prover::default();
    let mut model = Model::default();
    let mut unguided_count = 0;
    let mut guided_count = 0;
    for path in &list_library_problems()[..43] {
        let outcome = prover.prove_file(path, Some(&model), &long_timeout());
        guided_count += outcome.inferences;
        unguided_count += prover.prove_file(path, None, &long_timeout()).inferences;
        model.learn(&outcome.training_data.expect("the problem is proved"));
    }
    assert!(
        guided_count < unguided_count,
        "{guided_count} guided and {unguided_count} unguided inferences"
    );
}

#[test]
fn a_connection_search_ends_when_only_steps_outside_its_window_remain() {
    let prover = Prover {
        ticks: Some(5_000_000),
        ..create_prover("[[mode]]\nwindow = 0.0")
    };
    let problem = "fof(near, axiom, q => f(a) = b).
                   fof(far, axiom, ![X]: ((r(X) & s(X) & t(X)) => f(X) = c)).
                   fof(other, axiom, p(d)).
                   fof(goal, conjecture, p(f(a))).";
    assert_eq!(
        prove_and_check(&prover, problem, &long_timeout()).status,
        Status::GaveUp
    );
}

#[test]
fn a_connection_mode_with_no_learned_weight_ignores_the_model() {
    let paths = &list_library_problems()[..30];
    let attempt_library = |learned_weight: f32, model: &Model| -> Vec<Outcome> {
        let strategy_text = format!(
            "[[mode]]\nlearned_weight = {learned_weight:?}\npremise_weight = 0.0\nnetwork = 0.0"
        );
        let prover = Prover {
            ticks: Some(SHORT_TICK_LIMIT),
            ..create_prover(&strategy_text)
        };
        paths
            .iter()
            .map(|path| prover.prove_file(path, Some(model), &long_timeout()))
            .collect()
    };
    let list_inference_counts = |outcomes: &[Outcome]| -> Vec<u64> {
        outcomes.iter().map(|outcome| outcome.inferences).collect()
    };
    let untrained = attempt_library(0.0, &Model::default());
    let mut model = Model::default();
    for outcome in &untrained {
        if let Some(training_data) = &outcome.training_data {
            model.learn(training_data);
        }
    }
    let expected = list_inference_counts(&untrained);
    assert_eq!(
        list_inference_counts(&attempt_library(0.0, &model)),
        expected
    );
    assert_ne!(
        list_inference_counts(&attempt_library(0.7, &model)),
        expected
    );
}
