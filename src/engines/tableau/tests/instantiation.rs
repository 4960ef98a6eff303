//! Tests of the pattern clause compiler and of the λ-term enumerator.

use crate::collections::sorted_unique;
use crate::engines::tableau::compile::compile_patterns;
use crate::engines::tableau::enumeration::TermEnumerator;
use crate::engines::tableau::ids::UniversalId;
use crate::engines::tableau::mode::Mode;
use crate::engines::tableau::pattern::PatternClause;
use crate::engines::tableau::variables::FreeVariableCache;
use crate::logic::{Connective, SymbolKind, Term, TermBank, Type};

/// Declares the constant `name`, which takes `arity` individuals and returns `result_type`.
fn declare_constant(bank: &mut TermBank, name: &str, arity: usize, result_type: Type) -> Term {
    let mut ty = result_type;
    for _ in 0..arity {
        ty = bank.types.make_arrow(Type::INDIVIDUAL, ty);
    }
    let symbol = bank
        .signature
        .declare_symbol(name, SymbolKind::Uninterpreted, 0, ty);
    bank.make_constant(symbol, &[])
}

/// Compiles the universal closure of `body`.
fn compile_closure(bank: &mut TermBank, mode: &Mode, body: Term) -> Vec<PatternClause> {
    let variables = bank.collect_variables(&[body]);
    let formula = (bank.close_universally(&variables, body), true);
    compile_patterns(
        bank,
        &mut FreeVariableCache::default(),
        mode,
        formula,
        UniversalId::new(0),
    )
}

#[test]
fn compiler_distributes_only_up_to_the_limit() {
    let mut bank = TermBank::new();
    let x = bank.make_variable(0, Type::INDIVIDUAL);
    let [p, q, r] = ["p", "q", "r"].map(|name| {
        let predicate = declare_constant(&mut bank, name, 1, Type::BOOL);
        bank.apply(predicate, &[x])
    });
    let conjunction = bank.make_binary(Connective::And, q, r);
    let body = bank.make_binary(Connective::Implies, p, conjunction);
    for (max_distributions, expected) in [
        (0, vec![[(p, false), (conjunction, true)]]),
        (1, vec![[(p, false), (q, true)], [(p, false), (r, true)]]),
    ] {
        let mode = Mode {
            max_distributions,
            ..Mode::default()
        };
        let patterns = compile_closure(&mut bank, &mode, body);
        let actual: Vec<_> = patterns.iter().map(PatternClause::literals).collect();
        assert_eq!(actual, expected);
    }
}

#[test]
fn compiler_resolves_a_variable_disequation() {
    let mut bank = TermBank::new();
    let x = bank.make_variable(0, Type::INDIVIDUAL);
    let a = declare_constant(&mut bank, "a", 0, Type::INDIVIDUAL);
    let p = declare_constant(&mut bank, "p", 1, Type::BOOL);
    let condition = bank.make_equation(x, a);
    let conclusion = bank.apply(p, &[x]);
    let body = bank.make_binary(Connective::Implies, condition, conclusion);
    let patterns = compile_closure(&mut bank, &Mode::default(), body);
    assert_eq!(patterns.len(), 1);
    assert_eq!(patterns[0].literals(), [(bank.apply(p, &[a]), true)]);
}

#[test]
fn enumerator_yields_distinct_closed_terms_and_an_early_diagonal() {
    let mut bank = TermBank::new();
    let predicate_type = bank.types.make_arrow(Type::INDIVIDUAL, Type::BOOL);
    let relation = declare_constant(&mut bank, "r", 2, Type::BOOL);
    let mut enumerator = TermEnumerator::new(vec![relation]);
    let terms: Vec<Term> = (0..100)
        .map(|index| {
            enumerator
                .get_term(&mut bank, predicate_type, index)
                .unwrap()
        })
        .collect();
    for &term in &terms {
        assert_eq!(bank.type_of(term), predicate_type);
        assert!(!bank.has_loose_indices(term));
    }
    assert_eq!(sorted_unique(terms.iter()).len(), terms.len());

    let x = bank.make_bound(0, Type::INDIVIDUAL);
    let reflexive = bank.apply(relation, &[x, x]);
    let irreflexive = bank.make_negation(reflexive);
    let diagonal = bank.make_lambda(Type::INDIVIDUAL, irreflexive);
    assert!(terms[..10].contains(&diagonal));
}
