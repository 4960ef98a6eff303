//! The orderings, unification and clause matching against their definitions.

use super::random_terms::{
    TermGenerator, VARIABLE_COUNT, is_greater_by_definition, match_clause_exhaustively,
    unify_naively,
};
use crate::engines::saturation::matching::{ClauseMatchKind, Matcher};
use crate::engines::saturation::mode::OrderingKind;
use crate::engines::saturation::ordering::TermOrdering;
use crate::engines::saturation::unification::Unifier;
use crate::engines::saturation::unification::VariableBank::{Main, Side};
use std::cmp::Ordering::{Equal, Greater, Less};

#[test]
fn orderings_agree_with_their_definitions() {
    for kind in [OrderingKind::Kbo, OrderingKind::Lpo] {
        let mut generator = TermGenerator::new(1);
        let mut ordering = TermOrdering::new(kind);
        let mut comparable_count = 0;
        for _ in 0..20_000 {
            let left = generator.generate_term(3);
            let right = generator.generate_term(3);
            let terms = &generator.terms;
            let expected = if left == right {
                Some(Equal)
            } else if is_greater_by_definition(terms, kind, left, right) {
                Some(Greater)
            } else {
                is_greater_by_definition(terms, kind, right, left).then_some(Less)
            };
            assert_eq!(ordering.compare(terms, left, right), expected);
            assert_eq!(
                ordering.is_greater(terms, left, right),
                expected == Some(Greater)
            );
            comparable_count += usize::from(expected.is_some());
        }
        assert!(
            (5000..19_000).contains(&comparable_count),
            "{kind:?} compared {comparable_count} pairs"
        );
    }
}

#[test]
fn unifier_yields_a_variant_of_the_most_general_instance() {
    let mut generator = TermGenerator::new(2);
    let mut unifier = Unifier::new(false);
    let mut unifiable_count = 0;
    for _ in 0..20_000 {
        let left = generator.generate_term(3);
        let right = generator.generate_possible_instance(left);
        let terms = &mut generator.terms;
        let expected = unify_naively(terms, left, right);
        unifier.reset(VARIABLE_COUNT);
        assert_eq!(
            unifier.unify(terms, Main.scope(left), Side.scope(right)),
            expected.is_some()
        );
        let Some(expected) = expected else {
            continue;
        };
        let left_instance = unifier.instantiate(terms, Main.scope(left));
        let right_instance = unifier.instantiate(terms, Side.scope(right));
        unifier.reset(2 * VARIABLE_COUNT);
        let renamed_expected = unifier.instantiate(terms, Main.scope(expected));
        assert_eq!(left_instance, renamed_expected);
        assert_eq!(right_instance, renamed_expected);
        unifiable_count += 1;
    }
    assert!(
        (5000..19_000).contains(&unifiable_count),
        "{unifiable_count} pairs unified"
    );
}

#[test]
fn clause_matching_agrees_with_exhaustive_search() {
    let mut generator = TermGenerator::new(5);
    let mut matcher = Matcher::default();
    let mut subsumed_count = 0;
    let mut resolved_count = 0;
    for _ in 0..4000 {
        let pattern = generator.generate_clause(2, 0);
        let target = generator.generate_clause(3, 1);
        let terms = &generator.terms;
        let is_subsumed = matcher.match_clause(
            terms,
            &pattern,
            VARIABLE_COUNT,
            &target,
            ClauseMatchKind::Subsumption,
        );
        assert_eq!(
            is_subsumed,
            match_clause_exhaustively(terms, &pattern, &target, None)
        );

        let is_resolvable =
            |index| match_clause_exhaustively(terms, &pattern, &target, Some(index));
        let is_resolved = matcher.match_clause(
            terms,
            &pattern,
            VARIABLE_COUNT,
            &target,
            ClauseMatchKind::SubsumptionResolution,
        );
        assert_eq!(is_resolved, (0..target.len()).any(is_resolvable));
        assert_eq!(
            is_resolved,
            matcher.resolved_index().is_some_and(is_resolvable)
        );
        subsumed_count += usize::from(is_subsumed);
        resolved_count += usize::from(is_resolved);
    }
    assert!(
        (40..3000).contains(&subsumed_count),
        "{subsumed_count} clauses were subsumed"
    );
    assert!(
        (40..3000).contains(&resolved_count),
        "{resolved_count} clauses were resolved"
    );
}
