//! The saturation engine's options, higher-order rules, satisfiability reports and size limits.

mod common;

use common::{
    create_temp_directory, long_timeout, problems_directory, prove_and_check, run_prentice,
};
use prentice::{Prover, Status, Strategy};

/// The tick limit of a search that is not expected to end.
const SHORT_TICK_LIMIT: u64 = 1_000_000;

const GROUP_AXIOMS: &str = "fof(associative, axiom, ![X, Y, Z]: m(m(X, Y), Z) = m(X, m(Y, Z))).
    fof(unit, axiom, ![X]: m(e, X) = X). fof(inverse, axiom, ![X]: m(i(X), X) = e).";
const DECLARATIONS: &str = "thf(t, type, a: $i). thf(t, type, b: $i).
    thf(t, type, f: $i > $i). thf(t, type, g: $i > $i).
    thf(t, type, p: $i > $o). thf(t, type, q: $i > $o). thf(t, type, r: $i > $i > $o).
    thf(t, type, k: ($i > $o) > $o). thf(t, type, m: $o > $i).
    thf(t, type, id: !>[A: $tType]: (A > A)).";

fn create_built_in_prover() -> Prover {
    let strategy = Strategy::default()
        .restrict_to_engine("saturation")
        .unwrap();
    Prover {
        strategy,
        ..Prover::default()
    }
}

/// Returns a prover with one mode. `options` is TOML with semicolons for newlines.
fn create_prover(options: &str) -> Prover {
    let text = format!("[[saturation]]\n{}", options.replace(';', "\n"));
    Prover {
        strategy: Strategy::parse(&text).unwrap(),
        ..Prover::default()
    }
}

/// Attempts `problem`, checks any proof, and returns the status.
#[track_caller]
fn compute_status(prover: &Prover, problem: &str) -> Status {
    prove_and_check(prover, problem, &long_timeout()).status
}

fn build_equational_theorem() -> String {
    format!(
        "{GROUP_AXIOMS} fof(a, axiom, ![X]: m(X, X) = e). fof(g, conjecture, m(a, b) = m(b, a))."
    )
}

#[test]
fn each_option_proves_an_equational_and_a_non_horn_theorem() {
    let non_horn_theorem = "fof(a, axiom, ![X, Y]: (p(X) | q(Y))).
        fof(b, axiom, ![X]: (p(X) => (f(X) = X | r(X)))). fof(c, axiom, ![X]: (q(X) => r(X))).
        fof(d, axiom, ![X]: h(X) = f(f(X))). fof(e, axiom, ![X]: (s(X) <=> ~r(X))).
        fof(g, conjecture, ![X]: (s(X) => h(X) = X)).";
    for options in [
        "ordering = 'lpo'; ranking = 'arity'; constants = 'least'",
        "weighting = 'rank'; ranking = 'random'; shuffle = true; predicate_weight = 100",
        "selection = 'never'; splitting = 'never'; condensation = true",
        "selection = 'careful'; preference = 'lookahead'; splitting = 'always'",
        "selection = 'negative'; preference = 'ground'; splitting = 'ground';
            eager_subsumption = true",
        "otter_size = 100; joinability = 'delete'; connectedness = true; horizon = 2",
        "joinability = 'keep'; queues = [{ repeated = 0, goal_term = 0.3 }, { by = 'fifo' }]",
        "flatten_goal = true; inline_size = 0; start = 'first'; cautious = true",
        "queues = [{ by = 'learned' }, { by = 'network', noise = 0.5 }, { by = 'mixture' }, { by = 'depth', prefer = 'units' }]",
    ] {
        for problem in [&build_equational_theorem(), non_horn_theorem] {
            let status = compute_status(&create_prover(options), problem);
            assert_eq!(status, Status::Theorem, "{options}: {problem}");
        }
    }
}

#[test]
fn each_bridge_heuristic_proves_an_equational_theorem() {
    let heuristics = Strategy::parse(include_str!("../strategies/bridge.toml")).unwrap();
    for (index, strategy) in heuristics.split_by_mode().into_iter().enumerate() {
        let prover = Prover {
            strategy,
            ..Prover::default()
        };
        let status = compute_status(&prover, &build_equational_theorem());
        assert_eq!(status, Status::Theorem, "mode {index}");
    }
}

#[test]
fn each_higher_order_rule_yields_a_checkable_proof() {
    for (rule, conjecture) in [
        (
            "abstraction",
            "(k @ (^[X: $i]: ((p @ X) & (q @ X)))) => (k @ (^[X: $i]: ((q @ X) & (p @ X))))",
        ),
        (
            "Boolean arguments",
            "((m @ (p @ a)) = (m @ $true)) | ((m @ (p @ a)) = (m @ $false))",
        ),
        (
            "negative extensionality",
            "(![X: $i]: ((f @ X) = (g @ X))) => (f = g)",
        ),
        (
            "argument congruence",
            "(![Y: $i]: ((r @ Y) = p)) => ((r @ a @ b) => (p @ b))",
        ),
        (
            "patterns",
            "(![P: $i > $o]: (k @ (^[X: $i]: ~(P @ X))))
                => (k @ (^[X: $i]: ~(r @ (f @ X) @ (g @ X))))",
        ),
        (
            "imitation",
            "?[F: $i > $i]: (((F @ a) = (f @ (g @ a))) & ((F @ b) = (f @ (g @ b))))",
        ),
        (
            "Leibniz equality",
            "(![P: $i > $o]: ((P @ a) => (P @ b))) => (b = a)",
        ),
        ("choice", "(p @ a) => (p @ (@+[X: $i]: (p @ X)))"),
        ("description", "(@-[X: $i]: (a = X)) = a"),
        ("conditionals", "(p @ a) => ($ite((p @ a), a, b) = a)"),
    ] {
        let problem = format!("{DECLARATIONS} thf(goal, conjecture, {conjecture}).");
        let status = compute_status(&create_prover("boolean_cases = true"), &problem);
        assert_eq!(status, Status::Theorem, "{rule}");
    }
}

#[test]
fn unit_equations_rewrite_under_binders() {
    for conjecture in [
        "(k @ (^[X: $i]: (p @ (f @ (f @ X))))) => (k @ p)",
        "((k @ (^[X: $i]: (k @ (^[Y: $i]: (r @ (f @ (f @ (g @ Y))) @ (f @ (f @ X)))))))
            => (k @ (^[X: $i]: (k @ (^[Y: $i]: (r @ (g @ Y) @ X))))))",
    ] {
        let problem = format!(
            "{DECLARATIONS} thf(involution, axiom, ![X: $i]: ((f @ (f @ X)) = X)).
            thf(goal, conjecture, {conjecture})."
        );
        // Without abstraction, no other rule relates the two λ-terms.
        for (is_enabled, expected) in [(false, Status::GaveUp), (true, Status::Theorem)] {
            let options = format!("abstraction = 0; lambda_rewriting = {is_enabled}");
            let status = compute_status(&create_prover(&options), &problem);
            assert_eq!(status, expected, "{conjecture}");
        }
    }
}

#[test]
fn proves_by_instantiating_a_type_variable_or_an_induction_axiom() {
    let function_type_instance = "
        thf(a, axiom, ![A: $tType, X: A]: (((id @ A @ X) = X) | (a = b))).
        thf(g, conjecture, ((id @ ($i > $i) @ f @ a) = (f @ a)) | (a = b)).";
    let induction = "
        thf(a, axiom, ![P: $i > $o]:
            (((P @ a) & ![X: $i]: ((P @ X) => (P @ (f @ X)))) => ![X: $i]: (P @ X))).
        thf(b, axiom, (g @ a) = a). thf(c, axiom, ![X: $i]: ((g @ (f @ X)) = (f @ (g @ X)))).
        thf(g, conjecture, ![X: $i]: ((g @ X) = X)).";
    for formulas in [function_type_instance, induction] {
        let status = compute_status(&create_prover(""), &format!("{DECLARATIONS} {formulas}"));
        assert_eq!(status, Status::Theorem, "{formulas}");
    }
}

#[test]
fn complete_saturation_reports_satisfiability() {
    let commutativity = format!("{GROUP_AXIOMS} fof(g, conjecture, ![X, Y]: m(X, Y) = m(Y, X)).");
    let two_sorts = "tff(t, type, u: $tType). tff(t, type, c: u). tff(t, type, d: u).
        tff(a, axiom, ![X: $i, Y: $i]: X = Y). tff(b, axiom, c != d).";
    let polymorphic = "tff(a, axiom, ![A: $tType, X: A, Y: A]: X = Y).
        tff(t, type, p: $i > $o). tff(b, axiom, p(c) & ~p(d)).";
    for (problem, expected) in [
        (commutativity.as_str(), Status::CounterSatisfiable),
        (two_sorts, Status::Satisfiable),
        (polymorphic, Status::Unsatisfiable),
    ] {
        assert_eq!(
            compute_status(&create_built_in_prover(), problem),
            expected,
            "{problem}"
        );
    }
}

#[test]
fn incomplete_saturation_gives_up() {
    let chain = "fof(a, axiom, p(a)). fof(b, axiom, ![X]: (p(X) => q(f(f(X))))).
        fof(c, axiom, ![X]: (q(X) => r(X))). fof(d, axiom, ![X]: (r(X) => s)).
        fof(g, conjecture, s).";
    let growing_terms = "fof(a, axiom, ![X]: (p(X) => p(f(X)))).
        fof(g, conjecture, p(a) => p(f(f(f(a))))).";
    let inconsistent_axioms = "fof(a, axiom, ![X]: p(X, a)). fof(b, axiom, ![X]: ~p(b, X)).
        fof(d, axiom, r => s). fof(e, axiom, s => r). fof(g, conjecture, s).";
    for (options, problem) in [
        ("sine_depth = 1; sine_tolerance = 1", chain),
        ("most_symbols = 1", growing_terms),
        ("start = 'support'", inconsistent_axioms),
        ("", "tff(g, conjecture, $less(1, 2))."),
        ("", "thf(t, type, p: $o). thf(g, conjecture, p)."),
    ] {
        let status = compute_status(&create_prover(options), problem);
        assert_eq!(status, Status::GaveUp, "{options}: {problem}");
    }
}

#[test]
fn gives_up_on_higher_order_non_theorems() {
    for conjecture in [
        "((f @ a) = (g @ a)) => (f = g)",
        "(k @ p) => (k @ (^[X: $i]: ((p @ X) & (q @ X))))",
        "p @ (@+[X: $i]: (p @ X))",
        "?[Y: $i]: ((^[X: $i]: (f @ X)) = (^[X: $i]: Y))",
        "((m @ (p @ a)) = (m @ (p @ b))) => ((p @ a) = (p @ b))",
    ] {
        let prover = Prover {
            ticks: Some(SHORT_TICK_LIMIT),
            ..create_built_in_prover()
        };
        let problem = format!("{DECLARATIONS} thf(goal, conjecture, {conjecture}).");
        assert_eq!(
            compute_status(&prover, &problem),
            Status::GaveUp,
            "{conjecture}"
        );
    }
}

#[test]
fn proves_each_theorem_among_the_cases_and_contradicts_no_status() {
    for entry in std::fs::read_dir(problems_directory().join("cases")).unwrap() {
        let path = entry.unwrap().path();
        let Ok(text) = std::fs::read_to_string(&path) else {
            continue;
        };
        let expected = text.split_whitespace().nth(3).unwrap();
        let has_arithmetic = ["$int", "$rat", "$real"].iter().any(|ty| text.contains(ty));
        let is_provable = matches!(expected, "Theorem" | "Unsatisfiable") && !has_arithmetic;
        let prover = Prover {
            ticks: (!is_provable).then_some(SHORT_TICK_LIMIT),
            ..create_built_in_prover()
        };
        let status = prover.prove_file(&path, None, &long_timeout()).status;
        let is_inconclusive =
            matches!(status, Status::GaveUp | Status::Timeout) || status.is_bad_input();
        if is_provable || !is_inconclusive {
            assert_eq!(status.to_string(), expected, "{}", path.display());
        }
    }
}

fn nest_term(depth: usize, innermost: &str) -> String {
    format!("{}{innermost}{}", "f(".repeat(depth), ")".repeat(depth))
}

fn build_deep_theorem(depth: usize) -> String {
    let pattern = nest_term(depth, "X");
    let instance = nest_term(depth, "a");
    format!("fof(a, axiom, ![X]: p({pattern}, X)). fof(g, conjecture, p({instance}, a)).")
}

fn build_wide_theorem(arity: usize) -> String {
    let variables = vec!["X"; arity].join(",");
    let constants = vec!["a"; arity].join(",");
    format!("fof(a, axiom, ![X]: p({variables})). fof(g, conjecture, p({constants})).")
}

#[test]
fn keeps_clauses_up_to_the_size_limit_and_gives_up_beyond_it() {
    let exponential_unfolding = format!(
        "fof(a, axiom, ![X]: f(X) = g(X, X)). fof(b, axiom, ![X]: (p(X) | q)).
        fof(c, axiom, ~q | p(a)). fof(g, conjecture, p({})).",
        nest_term(200, "a")
    );
    for (name, problem, expected) in [
        ("deep", build_deep_theorem(20_000), Status::Theorem),
        ("wide", build_wide_theorem(20_000), Status::Theorem),
        ("too deep", build_deep_theorem(70_000), Status::GaveUp),
        ("too wide", build_wide_theorem(70_000), Status::GaveUp),
        ("exponential", exponential_unfolding, Status::GaveUp),
    ] {
        for options in ["ordering = 'kbo'", "ordering = 'lpo'"] {
            let status = compute_status(&create_prover(options), &problem);
            assert_eq!(status, expected, "{name} with {options}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn search_fits_in_a_100_megabyte_address_space() {
    let binary = env!("CARGO_BIN_EXE_prentice");
    let script =
        format!("ulimit -v 100000; '{binary}' role_corollary.p --engine saturation --cores 1");
    let output = std::process::Command::new("sh")
        .args(["-c", &script])
        .current_dir(problems_directory().join("cases"))
        .output();
    let (code, _, stderr) = common::decode_output(output.unwrap());
    assert_eq!(code, 0, "{stderr}");
}

const SMALL_PROBLEM: &str = "cnf(a, axiom, f(X) = g(X, X)). cnf(b, axiom, p(X) | ~p(f(X))).
    cnf(c, axiom, p(g(c, c))). cnf(g, negated_conjecture, ~p(c)).";

#[test]
fn rejects_invalid_queue_options() {
    for (queue, expected) in [
        ("pikcs = 2", "unknown field `pikcs`"),
        ("picks = 0", "in mode `invalid`, `picks` is 0"),
    ] {
        let strategy = format!("[[saturation]]\nname = 'invalid'\nqueues = [{{ {queue} }}]");
        let directory =
            create_temp_directory(&[("one.p", SMALL_PROBLEM), ("strategy.toml", &strategy)]);
        let (code, _, stderr) = run_prentice(directory.path(), "one.p --strategy strategy.toml");
        assert_eq!(code, 2, "{stderr}");
        assert!(stderr.contains(expected), "{stderr}");
    }
}

#[test]
fn features_command_prints_the_static_and_dynamic_features() {
    let directory = create_temp_directory(&[("one.p", SMALL_PROBLEM)]);
    let (code, stdout, stderr) = run_prentice(directory.path(), "features one.p");
    assert_eq!(code, 0, "{stderr}");
    let parse_value = |line: &str| line.rsplit('\t').next().unwrap().parse().unwrap();
    let values: Vec<f32> = stdout.lines().map(parse_value).collect();
    assert_eq!(values.len(), 53);
    assert_eq!(
        values[..12],
        [
            0.75, 1.0, 0.5, 0.5, 0.5, 0.5, 0.25, 0.25, 2.0, 1.25, 3.0, 2.5
        ]
    );
    let (code, _, _) = run_prentice(directory.path(), "features missing.p");
    assert_eq!(code, 2);
}
