//! Condensation, which replaces a clause by an instance that is a proper subset of it.

use super::outcome::{Simplification, replace_with_instance};
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::matching::ClauseMatchKind;
use crate::engines::saturation::proof_state::{ProofState, RuleInputs};
use crate::engines::saturation::terms::TermTable;

/// The maximum length of a clause that is condensed. The test takes cubic time.
const MAX_LENGTH: usize = 12;

pub fn condense(state: &mut ProofState, id: ClauseId) -> Simplification {
    let RuleInputs {
        terms,
        matcher,
        clauses,
        ..
    } = state.rule_inputs();
    let literals = clauses.literals(id);
    if literals.len() > MAX_LENGTH {
        return Simplification::Unchanged;
    }
    let variable_bound = clauses.variable_bound(id);
    for (index, literal) in literals.iter().enumerate() {
        let kind = ClauseMatchKind::Condensation(index);
        if may_be_removable(terms, literals, literal)
            && matcher.match_clause(terms, literals, variable_bound, literals, kind)
        {
            let bindings = matcher.bindings()[..variable_bound].to_vec();
            return replace_with_instance(state, id, &bindings);
        }
    }
    Simplification::Unchanged
}

/// Returns true if `literal` is rigid and not ground, and another of `literals` has the same sign
/// and predicate.
fn may_be_removable(terms: &TermTable, literals: &[Literal], literal: &Literal) -> bool {
    let is_similar = |other: &&Literal| {
        other.is_positive == literal.is_positive
            && (!literal.is_predicate()
                || terms.head(other.sides[0]) == terms.head(literal.sides[0]))
    };
    !literal.is_ground(terms)
        && !terms.is_flex(literal.sides[0])
        && literals.iter().filter(is_similar).count() > 1
}
