//! The kernel accepts valid proofs, and rejects each mutation of them for the right reason.

use super::rejection::{Rejection, RuleError};
use super::*;
use crate::logic::{Problem, SymbolKind, Term, TermBank, TermImporter, Type};
use crate::tptp::{Reader, check_proof};

fn read_problem(text: &str) -> (TermBank, Problem) {
    let mut bank = TermBank::new();
    let problem = Reader::default()
        .read_text(&mut bank, "problem", text)
        .unwrap();
    (bank, problem)
}

/// Checks `proof`, and returns the message of any rejection.
fn check_texts(problem: &str, proof: &str) -> Result<(), String> {
    check_proof(problem, proof)
        .map(drop)
        .map_err(|error| error.message)
}

/// Checks a step that has no parents and need not be `$false`.
fn check_single_step(problem: &str, step: &str) -> Result<(), String> {
    match check_texts(problem, step) {
        Err(message) if message.ends_with("does not end in $false") => Ok(()),
        result => result,
    }
}

#[track_caller]
fn assert_rejected(result: Result<(), String>, expected: &str, input: &str) {
    let actual = result.expect_err(input);
    assert!(
        actual.contains(expected),
        "{input}: expected `{expected}`, got `{actual}`"
    );
}

/// Asserts that `proof` is accepted, and that each of `mutations`, which is a pattern, its
/// replacement and a part of the expected message, makes it invalid.
#[track_caller]
fn assert_mutants_rejected(problem: &str, proof: &str, mutations: &[(&str, &str, &str)]) {
    assert_eq!(check_texts(problem, proof), Ok(()));
    for (pattern, replacement, expected) in mutations {
        assert!(proof.contains(pattern), "the proof has no `{pattern}`");
        let mutant = proof.replace(pattern, replacement);
        assert_rejected(check_texts(problem, &mutant), expected, replacement);
    }
}

const KEYS_PROBLEM: &str = "
    fof(keys, axiom, ![D]: (door(D) => ?[K]: opens(K, D))).
    fof(front, axiom, door(front) & door(back)).
    fof(goal, conjecture, ?[K]: opens(K, front)).";

const KEYS_PROOF: &str = "
    fof(keys, axiom, ![D]: (door(D) => ?[K]: opens(K, D)), file(f, keys)).
    fof(front, axiom, door(front) & door(back), file(f, front)).
    fof(goal, conjecture, ?[K]: opens(K, front), file(f, goal)).
    fof(no, negated_conjecture, ~?[K]: opens(K, front), inference(negate_conjecture, [], [goal])).
    fof(key, plain, ![D]: (door(D) => opens(sk(D), D)), inference(skolemize, [skolemize(K, sk(D))], [keys])).
    fof(end, plain, $false, inference(follows, [instance($fof(?[K]: opens(K, front)), $fot(sk(front)))],
        [no, front, key:[bind(D, $fot(front))]])).";

#[test]
fn rejects_mutants_of_first_order_proof() {
    assert_mutants_rejected(
        KEYS_PROBLEM,
        KEYS_PROOF,
        &[
            ("[no, front, key", "[no, keys, key", "does not follow"),
            (
                "[no, front, key",
                "[no, front, goal, key",
                "conjecture `goal` is used as a fact",
            ),
            ("[no, front, key", "[no, front, end, key", "no earlier step"),
            (
                "bind(D, $fot(front))",
                "bind(D, $fot(back))",
                "does not follow",
            ),
            (
                "bind(D, $fot(front))",
                "bind(K, $fot(front))",
                "`K` is not the next variable of `key`",
            ),
            (
                "bind(D, $fot(front))",
                "bind(D, $fof($true))",
                "terms for parent 3 do not have the types",
            ),
            ("$fot(sk(front))", "$fot(sk(back))", "does not follow"),
            ("sk(D)", "front", "not fresh"),
            ("sk(D)", "other", "lacks an argument"),
            ("sk(D)", "other(D, D)", "not distinct variables"),
            ("sk(D)", "other(D, front)", "not distinct variables"),
            (
                "opens(sk(D), D)",
                "opens(D, sk(D))",
                "not the parent instantiated with the Skolem term",
            ),
            (
                "    fof(key,",
                "fof(early, plain, sk(back) = sk(back), inference(follows, [], [])). fof(key,",
                "not fresh",
            ),
            ("door(front) & door(back)", "door(front)", "no such formula"),
            ("file(f, front)", "file(f, rear)", "no such formula"),
            ("goal, conjecture", "goal, axiom", "no such formula"),
            (
                "[], [goal]",
                "[], [front]",
                "not exactly the problem's conjectures",
            ),
            (
                "~?[K]: opens(K, front), inference",
                "~?[K]: opens(K, back), inference",
                "not the negation",
            ),
            (
                "end, plain, $false",
                "end, plain, door(back)",
                "does not end in $false",
            ),
            ("fof(end,", "fof(key,", "also called `key`"),
            (
                "inference(follows",
                "inference(trust_me",
                "no rule called `trust_me`",
            ),
        ],
    );
}

#[test]
fn negation_requires_all_conjectures() {
    let proof = "fof(a, axiom, p, file(f, a)). fof(g, conjecture, p, file(f, g)).
        fof(n, plain, ~p, inference(negate_conjecture, [], [g])). fof(e, plain, $false, inference(follows, [], [a, n])).";
    assert_eq!(
        check_texts("fof(a, axiom, p). fof(g, conjecture, p).", proof),
        Ok(())
    );
    let problem = "fof(a, axiom, p). fof(g, conjecture, p). fof(h, conjecture, q).";
    assert_rejected(
        check_texts(problem, proof),
        "conjectures, of which there are 2",
        problem,
    );
}

#[test]
fn negation_requires_fresh_types() {
    let problem = "tff(p, type, p: !>[A: $tType]: $o). tff(t, type, t: $tType).
        tff(all, axiom, ![A: $tType]: p(A)). tff(goal, conjecture, ![A: $tType, B: $tType]: (p(A) & p(B))).";
    let proof = "tff(u, type, u: $tType). tff(v, type, v: $tType).
        tff(all, axiom, ![A: $tType]: p(A), file(f, all)).
        tff(goal, conjecture, ![A: $tType, B: $tType]: (p(A) & p(B)), file(f, goal)).
        tff(no, plain, ~(p(u) & p(v)), inference(negate_conjecture, [bind_type(A, u), bind_type(B, v)], [goal])).
        tff(end, plain, $false, inference(follows, [], [no, all:[bind_type(A, u)], all:[bind_type(A, v)]])).";
    assert_mutants_rejected(
        problem,
        proof,
        &[
            (
                "bind_type(B, v)",
                "bind_type(B, t)",
                "type 2 is not a fresh type constant",
            ),
            (
                "bind_type(B, v)",
                "bind_type(B, u)",
                "type 2 is not a fresh type constant",
            ),
            (
                "bind_type(B, v)",
                "bind_type(B, $i)",
                "type 2 is not a fresh type constant",
            ),
            (
                ", bind_type(B, v)",
                "",
                "type variable of the conjecture has no value",
            ),
            (
                "all:[bind_type(A, v)]",
                "all:[bind_type(A, t)]",
                "does not follow",
            ),
        ],
    );
}

#[test]
fn definition_must_be_conservative() {
    let check_definition = |declaration: &str, formula: &str| {
        let step = format!(
            "tff(t, type, {declaration}). tff(d, definition, {formula}, introduced(definition, [], []))."
        );
        check_single_step(
            "tff(p, type, p: $i > $o). tff(q, type, q: !>[A: $tType]: $o).",
            &step,
        )
    };
    assert_eq!(
        check_definition("d: $i > $o", "![X: $i]: (d(X) <=> ~p(X))"),
        Ok(())
    );
    assert_eq!(
        check_definition("d: !>[A: $tType]: $o", "![A: $tType]: (d(A) <=> ~q(A))"),
        Ok(())
    );
    for (declaration, formula, expected) in [
        ("d: $o", "d <=> ~d", "not fresh"),
        ("d: $o", "![X: $i]: (p(X) <=> $true)", "not fresh"),
        ("d: $o", "![X: $i]: (d <=> p(X))", "lacks an argument"),
        ("d: $o", "![A: $tType]: (d <=> q(A))", "lacks an argument"),
        (
            "d: $o",
            "![A: $tType]: (d <=> ![X: A, Y: A]: X = Y)",
            "lacks an argument",
        ),
        ("d: $o", "\"new\" = \"newer\"", "not fresh"),
        ("d: $o", "1 = 2", "not fresh"),
        ("d: $o", "d", "must be an equation"),
    ] {
        assert_rejected(check_definition(declaration, formula), expected, formula);
    }
}

#[test]
fn witness_must_be_eigenvariable() {
    let check_step = |formula: &str, details: &str| {
        check_single_step(
            "",
            &format!(
                "fof(s, plain, {formula}, inference(follows, [variables([U, V]), {details}], []))."
            ),
        )
    };
    let swap = "witness($fof(?[X]: ![Y]: r(X, Y)), U), witness($fof(![Y]: ?[X]: r(X, Y)), V),
                instance($fof(![Y]: r(U, Y)), V), instance($fof(?[X]: r(X, V)), U)";
    assert_eq!(
        check_step("(?[X]: ![Y]: r(X, Y)) => (![Y]: ?[X]: r(X, Y))", swap),
        Ok(())
    );
    let circular = "instance($fof(![Y]: ?[X]: r(X, Y)), V), instance($fof(?[X]: ![Y]: r(X, Y)), U),
                    witness($fof(?[X]: r(X, V)), U), witness($fof(![Y]: r(U, Y)), V)";
    for (formula, details) in [
        ("(![Y]: ?[X]: r(X, Y)) => (?[X]: ![Y]: r(X, Y))", circular),
        (
            "![Z]: ((?[X]: p(X)) => p(Z))",
            "witness($fof(?[X]: p(X)), Z)",
        ),
        ("(?[X]: p(X)) => p(a)", "witness($fof(?[X]: p(X)), a)"),
    ] {
        assert_rejected(
            check_step(formula, details),
            "not a fresh variable",
            formula,
        );
    }
}

#[test]
fn congruence_closure_accepts_only_valid_formulas() {
    let declarations = "thf(a, type, a: $i). thf(b, type, b: $i). thf(f, type, f: $i > $i). thf(g, type, g: $i > $i).
        thf(p, type, p: $o). thf(q, type, q: $o). thf(k, type, k: $o > $i). thf(objects, axiom, (a = \"x\") | (a = \"y\")).";
    let check_formula = |formula| {
        check_single_step(
            declarations,
            &format!("thf(s, plain, {formula}, inference(follows, [], []))."),
        )
    };
    for valid in [
        "((f = g) & (a = b)) => ((f @ a) = (g @ b))",
        "(((f @ (f @ (f @ a))) = a) & ((f @ (f @ a)) = a)) => ((f @ a) = a)",
        "(((a = b) | p) & (b != a)) => p",
        "(p & q) => ((k @ p) = (k @ q))",
        "(~p) => (($ite @ p @ a @ b) = b)",
        "((p <~> q) & p) => ~q",
        "(a = \"x\") => (a != \"y\")",
    ] {
        assert_eq!(check_formula(valid), Ok(()), "{valid}");
    }
    for invalid in [
        "((f @ a) = (f @ b)) => (a = b)",
        "(p => q) => ((k @ p) = (k @ q))",
        "a != \"x\"",
        "1 != 2",
        "\"x\" != \"not in the problem\"",
        "(p | q) => p",
    ] {
        assert_rejected(check_formula(invalid), "does not follow", invalid);
    }
}

#[test]
fn axiom_rule_requires_exact_formula() {
    let check_axiom = |name, formula| {
        check_single_step(
            "",
            &format!("thf(s, plain, {formula}, introduced(theory, [{name}], []))."),
        )
    };
    let choice = "![A: $tType, P: A > $o, X: A]: ((P @ X) => (P @ (@+[Y: A]: (P @ Y))))";
    let extensionality =
        "![A: $tType, B: $tType, F: A > B, G: A > B]: ((![X: A]: ((F @ X) = (G @ X))) => (F = G))";
    assert_eq!(check_axiom("choice", choice), Ok(()));
    assert_eq!(check_axiom("extensionality", extensionality), Ok(()));
    assert_eq!(
        check_axiom(
            "description",
            "![A: $tType, X: A]: ((@-[Y: A]: (X = Y)) = X)"
        ),
        Ok(())
    );
    let unconditional_choice = "![A: $tType, P: A > $o]: (P @ (@+[Y: A]: (P @ Y)))";
    for (name, formula) in [("choice", unconditional_choice), ("extensionality", choice)] {
        assert_rejected(
            check_axiom(name, formula),
            &format!("not the axiom of {name}"),
            formula,
        );
    }
}

/// Returns a refutation of `formula`, which must be input 0, by one instance of it.
fn refute_by_instance(formula: Term, types: &[Type], terms: &[Term]) -> Vec<Step> {
    let premise = Premise {
        step: 0,
        types: types.to_vec(),
        terms: terms.to_vec(),
    };
    let rule = Rule::Follows {
        premises: vec![premise],
        quantifier_steps: Vec::new(),
    };
    vec![
        Step {
            formula,
            rule: Rule::Input(0),
        },
        Step {
            formula: Term::FALSE,
            rule,
        },
    ]
}

#[test]
fn first_order_type_variable_is_boolean_only_with_boolean_terms() {
    let check_boolean_instance = |other_statements: &str| {
        let text = format!("tff(a, axiom, ![A: $tType, X: A, Y: A]: X = Y). {other_statements}");
        let (bank, problem) = read_problem(&text);
        let formula = problem.inputs[0].formula;
        let steps = refute_by_instance(formula, &[Type::BOOL], &[Term::TRUE, Term::FALSE]);
        let result = check_refutation(&bank, &problem, &mut bank.clone(), steps);
        result.map(drop).map_err(|rejection| rejection.error)
    };
    let expected = RuleError::TypeOutOfRange {
        parent_number: 1,
        number: 1,
    };
    assert_eq!(check_boolean_instance(""), Err(expected));
    assert_eq!(
        check_boolean_instance("tff(b, axiom, ?[P: $o]: P)."),
        Ok(())
    );
}

#[test]
fn function_type_instantiates_lemmas_but_not_first_order_inputs() {
    let problem = "tff(p, type, p: !>[A: $tType]: $o). tff(all, axiom, ![A: $tType]: p(A)).";
    let check_function_instance = |parent: &str| {
        let proof = format!(
            "thf(all, axiom, ![A: $tType]: (p @ A), file(f, all)).
            thf(copy, plain, ![A: $tType]: (p @ A), inference(follows, [], [all])).
            thf(lemma, plain, ![A: $tType, X: A]: X = X, inference(follows, [], [])).
            thf(s, plain, $true, inference(follows, [], [{parent}:[bind_type(A, $thf($i > $i))]]))."
        );
        check_single_step(problem, &proof)
    };
    assert_eq!(check_function_instance("lemma"), Ok(()));
    for parent in ["all", "copy"] {
        let expected = "not a type of this first-order problem";
        assert_rejected(check_function_instance(parent), expected, parent);
    }
}

#[test]
fn input_step_is_compared_with_problem_bank() {
    let (bank, problem) = read_problem("fof(a, axiom, ![X]: X != X).");
    let check_in_bank = |mut proof_bank: TermBank, formula: Term| {
        let variable = proof_bank.make_variable(0, Type::INDIVIDUAL);
        let steps = refute_by_instance(formula, &[], &[variable]);
        let result = check_refutation(&bank, &problem, &mut proof_bank, steps);
        result.map(drop).map_err(|rejection| rejection.error)
    };
    let mut proof_bank = bank.with_same_signature();
    proof_bank.make_variable(7, Type::BOOL);
    let copy =
        TermImporter::default().import_term(&bank, &mut proof_bank, problem.inputs[0].formula);
    assert_ne!(copy, problem.inputs[0].formula);
    assert_eq!(check_in_bank(proof_bank, copy), Ok(()));

    // Another formula has the id of the input in this bank.
    let (other_bank, other_problem) = read_problem("fof(a, axiom, ?[X]: X != X).");
    let other_formula = other_problem.inputs[0].formula;
    assert_eq!(other_formula, problem.inputs[0].formula);
    let expected = RuleError::NotAnInput { input_index: 0 };
    assert_eq!(check_in_bank(other_bank, other_formula), Err(expected));
}

#[test]
fn distinct_objects_are_those_of_problem_bank() {
    let (bank, problem) = read_problem("fof(e, axiom, a = b).");
    let (mut proof_bank, other_problem) = read_problem(r#"fof(e, axiom, "a" = "b")."#);
    let steps = refute_by_instance(other_problem.inputs[0].formula, &[], &[]);
    let rejection = check_refutation(&bank, &problem, &mut proof_bank, steps).unwrap_err();
    assert_eq!(
        rejection,
        Rejection {
            step: 1,
            error: RuleError::NotEntailed
        }
    );
}

#[test]
fn symbol_of_unused_input_is_not_fresh() {
    let (bank, problem) = read_problem("fof(unused, axiom, ~p).");
    // This bank lacks the input, as the bank of a slice can.
    let mut proof_bank = TermBank::new();
    let symbol = proof_bank
        .signature
        .declare_symbol("p", SymbolKind::Uninterpreted, 0, Type::BOOL);
    let atom = proof_bank.make_constant(symbol, &[]);
    let steps = vec![Step {
        formula: proof_bank.make_equation(atom, Term::TRUE),
        rule: Rule::Define,
    }];
    let rejection = check_refutation(&bank, &problem, &mut proof_bank, steps).unwrap_err();
    assert_eq!(
        rejection.error,
        RuleError::SymbolNotFresh { name: "p".into() }
    );
}
