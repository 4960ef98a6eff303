//! Tests with the real E: it verifies our proofs, we replay its proofs, and the verdicts agree.

mod common;

use common::random::{Order, Problem};
use common::{
    create_temp_directory, decode_output, list_library_problems, long_timeout, problems_directory,
    prove_and_check, run_prentice,
};
use prentice::{Prover, Strategy};
use std::path::Path;
use std::process::Command;

/// Runs `tools/verify.py`, and returns its exit code and standard error.
fn verify_proof(problem_path: &Path, proof: &str) -> (i32, String) {
    let directory = create_temp_directory(&[("proof", proof)]);
    let mut command = Command::new("python3");
    command.arg(problems_directory().join("../tools/verify.py"));
    command.arg(problem_path);
    command.arg(directory.path().join("proof"));
    let (code, _, stderr) = decode_output(command.output().unwrap());
    (code, stderr)
}

/// Returns whether E finds that `problem` is a theorem, or `None` if it reaches no verdict.
fn decide_with_eprover(problem: &str) -> Option<bool> {
    let directory = create_temp_directory(&[("random.p", problem)]);
    let mut command = Command::new("eprover");
    command.current_dir(directory.path());
    command.args(["--tstp-format", "-s", "-xAuto", "-tAuto"]);
    command.args(["--processed-clauses-limit=300", "random.p"]);
    let (_, stdout, _) = decode_output(command.output().unwrap());
    if stdout.contains("Proof found") {
        Some(true)
    } else if stdout.contains("CounterSatisfiable") {
        Some(false)
    } else {
        None
    }
}

#[test]
#[ignore = "needs eprover and python3"]
fn verifier_accepts_proofs_of_every_engine() {
    let engines = ["connection", "tableau", "saturation", "e"].iter().cycle();
    for (path, engine) in list_library_problems().iter().take(16).zip(engines) {
        let name = path.file_name().unwrap().display();
        let arguments = format!("{name} --time 600 --engine {engine}");
        let (_, proof, _) = run_prentice(path.parent().unwrap(), &arguments);
        let (code, stderr) = verify_proof(path, &proof);
        assert_eq!(code, 0, "{engine}, {name}: {stderr}");
    }
}

#[test]
#[ignore = "needs eprover and python3"]
fn verifier_rejects_forged_proofs() {
    let problem = "fof(a, axiom, ![X]: ?[Y]: p(X, Y)). fof(b, axiom, ![X, Y]: (p(X, Y) => q(X))).
                   fof(g, conjecture, q(c)).";
    let directory = create_temp_directory(&[("theorem.p", problem)]);
    let (_, proof, _) = run_prentice(directory.path(), "theorem.p --engine saturation --time 600");
    let skolem_name = &proof[proof.find("sk_").unwrap()..][.."sk_000000".len()];
    for (original, replacement, expected_message) in [
        ("(~ q(c))", "(~ q(d))", "negation"),
        ("=> q(X0)", "<=> q(X0)", "problem"),
        (skolem_name, "c", "not new"),
        (&format!("{skolem_name}(X0)"), skolem_name, "variable"),
        ("$false", "$true", "root"),
    ] {
        let forged_proof = proof.replace(original, replacement);
        let (code, stderr) = verify_proof(&directory.path().join("theorem.p"), &forged_proof);
        assert_eq!(code, 1, "{forged_proof}");
        assert!(stderr.contains(expected_message), "{original}: {stderr}");
    }
}

#[test]
#[ignore = "needs eprover"]
fn every_engine_agrees_with_eprover_on_random_problems() {
    let mut agreement_count = 0;
    for seed in 0..300 {
        let problem = Problem::random(seed, Order::First).text;
        let Some(is_theorem) = decide_with_eprover(&problem) else {
            continue;
        };
        for status in common::random::collect_verdicts(&problem, seed) {
            assert_eq!(status.is_proof(), is_theorem, "{problem}");
            agreement_count += 1;
        }
    }
    assert!(agreement_count > 500, "{agreement_count}");
}

#[test]
#[ignore = "needs eprover"]
fn kernel_accepts_the_proofs_of_every_heuristic() {
    // These clauses have variable-disjoint components, which E splits off by definitions.
    let splittable_clauses = "
        cnf(a, axiom, p(X) | q(Y)). cnf(b, axiom, ~p(f(X)) | ~q(f(Y)) | r(Z)).
        cnf(c, axiom, ~r(a) | s(X) | t(Y)). cnf(d, axiom, ~p(a) | q(X)).
        cnf(e, axiom, ~q(a) | p(X)). cnf(f, axiom, ~s(a)). cnf(g, axiom, ~t(b)).";
    let group_theorem = "
        fof(a, axiom, ![X, Y, Z]: m(m(X, Y), Z) = m(X, m(Y, Z))). fof(b, axiom, ![X]: m(e, X) = X).
        fof(c, axiom, ![X]: m(X, X) = e). fof(g, conjecture, ![X, Y]: m(X, Y) = m(Y, X)).";
    let reserved_names = r#"
        fof(a, axiom, ![X]: ?[Y]: ('$odd name'(X) <=> epred1_0(Y, "text"))).
        fof(b, axiom, '$odd name'(s1)). fof(g, conjecture, ?[X, Y]: epred1_0(X, Y))."#;
    for heuristic in 0..=5 {
        let prover = Prover {
            strategy: Strategy::parse(&format!("[[e]]\nheuristic = {heuristic}")).unwrap(),
            eprover: Some("eprover".into()),
            ..Prover::default()
        };
        for problem in [splittable_clauses, group_theorem, reserved_names] {
            let outcome = prove_and_check(&prover, problem, &long_timeout());
            assert!(outcome.status.is_proof(), "{heuristic}: {problem}");
            assert_eq!(outcome.engine, Some("e"));
        }
    }
}
