//! Tests clausification, its completeness flags, and pure predicate elimination.

use super::*;
use crate::logic::{ContentHasher, Incompleteness, Problem, TermBank};
use crate::tptp::Reader;

fn read_problem(bank: &mut TermBank, text: &str) -> Problem {
    Reader::default().read_text(bank, "-", text).unwrap()
}

fn clausify_text(bank: &mut TermBank, text: &str) -> PreparedProblem {
    let problem = read_problem(bank, text);
    prepare_problem(bank, &mut ContentHasher::default(), &problem)
}

fn count_clauses(text: &str) -> usize {
    clausify_text(&mut TermBank::new(), text).clauses.len()
}

/// Returns the name and the arity of each Skolem symbol in the clause form of `text`.
fn list_skolem_symbols(text: &str) -> Vec<(String, usize)> {
    let mut bank = TermBank::new();
    clausify_text(&mut bank, text);
    bank.signature
        .iter_symbols()
        .map(|symbol| (bank.signature[symbol].name.to_string(), bank.arity(symbol)))
        .filter(|(name, _)| name.starts_with("sk_"))
        .collect()
}

#[test]
fn clause_form_is_linear_in_nested_equivalences_and_in_disjunctive_normal_form() {
    const SIZE: usize = 200;
    let mut equivalences = "p".to_owned();
    let mut conjunctions = Vec::new();
    for index in 0..SIZE {
        equivalences = format!("![X{index}]: (q{index}(X{index}) <=> {equivalences})");
        conjunctions.push(format!("(a{index} & b{index})"));
    }
    for formula in [equivalences, conjunctions.join(" | ")] {
        let clause_count = count_clauses(&format!("fof(a, axiom, {formula})."));
        assert!(clause_count < 20 * SIZE, "{clause_count} clauses");
    }
}

#[test]
fn skolem_symbols_are_miniscoped_and_named_by_content() {
    for text in [
        "fof(a, axiom, ![X, Y]: ?[Z]: (p(X) & (q(X) => r(Y, Z)))).",
        "fof(other, axiom, ![B]: (s(B) | ~![A]: ~r(B, A))).",
    ] {
        assert_eq!(list_skolem_symbols(text), [("sk_4126b6".to_owned(), 1)]);
    }
}

#[test]
fn incompleteness_follows_the_allow_list() {
    let complete = Incompleteness::empty();
    for (text, expected) in [
        (r#"fof(a, axiom, ![X]: ?[Y]: r(X, Y, "object"))."#, complete),
        ("tff(a, axiom, p($ite(q, a, b))).", complete),
        ("tff(a, axiom, ![A: $tType, X: A, Y: A]: X = Y).", complete),
        ("thf(a, axiom, ![X: $i, Y: $i]: (X = Y)).", complete),
        (
            "tff(a, axiom, p(#[X: $i]: p(X))).",
            Incompleteness::NOT_FIRST_ORDER,
        ),
        (
            "tff(a, axiom, ![X: $o]: (X | p)).",
            Incompleteness::NOT_FIRST_ORDER,
        ),
        (
            "thf(a, axiom, ![A: $tType, X: A, Y: A]: (X = Y)).",
            Incompleteness::NOT_FIRST_ORDER,
        ),
        (
            "tff(a, axiom, ![A: $tType, X: A, Y: A]: X = Y). tff(b, axiom, ?[X: $o]: X).",
            Incompleteness::NOT_FIRST_ORDER,
        ),
        (
            "tff(a, axiom, $less(1, 2)).",
            Incompleteness::INTERPRETED_SYMBOLS,
        ),
        (
            "tff(a, axiom, [a, b] = [b, a]).",
            Incompleteness::INTERPRETED_SYMBOLS,
        ),
    ] {
        let prepared = clausify_text(&mut TermBank::new(), text);
        assert_eq!(prepared.incompleteness, expected, "{text}");
    }
}

#[test]
fn distinct_objects_take_linear_space() {
    for object_count in [17, 300, 5000] {
        let text: String = (0..object_count)
            .map(|index| format!("fof(a{index}, axiom, p(\"o{index}\")).\n"))
            .collect();
        let mut bank = TermBank::new();
        let prepared = clausify_text(&mut bank, &text);
        assert_eq!(prepared.incompleteness, Incompleteness::empty());
        let clause_count = prepared.clauses.len();
        let term_count = bank.term_count();
        assert!(
            clause_count <= 4 * object_count + 120,
            "{clause_count} clauses for {object_count} objects"
        );
        assert!(
            term_count <= 20 * object_count + 400,
            "{term_count} terms for {object_count} objects"
        );
    }
}

#[test]
fn distinct_objects_outside_the_formulas_get_no_axioms() {
    let mut bank = TermBank::new();
    read_problem(&mut bank, r#"fof(replaced, axiom, p("x") & p("y"))."#);
    let prepared = clausify_text(&mut bank, r#"fof(a, axiom, ![X]: X = "x")."#);
    assert_eq!(prepared.clauses.len(), 1);
}

#[test]
fn pure_predicate_elimination_reaches_a_fixpoint() {
    for (formulas, expected) in [
        // Removing the clause with `r` makes `q` pure.
        (&["p", "~p", "~q | r", "q | p"][..], &[0, 1][..]),
        (&["p | q", "~p", "~q"], &[0, 1, 2]),
        // Only the direction `d(X) => p(X)` of the definition has a use.
        (
            &["![X]: (d(X) <=> p(X))", "d(a)", "~p(a)", "p(b)"],
            &[0, 2, 3, 4],
        ),
    ] {
        let text: String = formulas
            .iter()
            .map(|formula| format!("fof(a, axiom, {formula}).\n"))
            .collect();
        let mut bank = TermBank::new();
        let problem = read_problem(&mut bank, &text);
        let prepared = prepare_problem(&mut bank, &mut ContentHasher::default(), &problem);
        let retained = eliminate_pure_predicates(&mut bank, &problem, &prepared.clauses);
        assert_eq!(retained, expected, "{text}");
    }
}
