//! The decomposition of a clause into variable-disjoint components.

use crate::collections::sorted_unique;
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::mode::SplittingPolicy;
use crate::engines::saturation::terms::{TermId, TermStore, TermTable};
use crate::engines::saturation::unification::{Unifier, VariableBank};
use std::cmp::Reverse;

const COMPONENT_COST: u64 = 150;

/// A maximal set of literals of a clause that are connected by shared variables.
pub struct Component {
    /// The literals with the clause's variables, in the order of `key`.
    pub literals: Vec<Literal>,
    /// The literals with variables numbered by first occurrence. A ground literal is made positive.
    pub key: Vec<Literal>,
    pub variable_count: usize,
    /// False for a negative ground literal, which is the negation of its `key`.
    pub is_positive: bool,
}

/// Returns true if `policy` splits a clause with `literals`.
pub fn is_splittable(
    policy: SplittingPolicy,
    terms: &TermTable,
    literals: &[Literal],
    is_typed_problem: bool,
) -> bool {
    let is_allowed = match policy {
        SplittingPolicy::Never => false,
        SplittingPolicy::Disjunctive => {
            literals.len() == 1
                || literals
                    .iter()
                    .filter(|literal| literal.is_positive)
                    .count()
                    > 1
        }
        SplittingPolicy::Ground => literals.iter().any(|literal| literal.is_ground(terms)),
        SplittingPolicy::Always => true,
    };
    // A component cannot be named if it has type variables, because no formula quantifies over
    // types inside a disjunction.
    is_allowed
        && !(is_typed_problem
            && literals
                .iter()
                .any(|literal| has_type_variable(terms, literal)))
}

fn has_type_variable(terms: &TermTable, literal: &Literal) -> bool {
    let mut is_found = !terms.is_ground(literal.ty);
    for side in literal.sides {
        terms.walk_subterms(side, &mut |subterm| {
            is_found |= terms
                .type_arguments(subterm)
                .iter()
                .any(|&ty| !terms.is_ground(ty));
            !is_found && !terms.is_ground(subterm)
        });
    }
    is_found
}

/// Returns the components of `literals`, whose variable indices are below `variable_bound`.
pub fn split_into_components(
    terms: &mut TermStore,
    unifier: &mut Unifier,
    literals: &[Literal],
    variable_bound: usize,
) -> Vec<Component> {
    let representatives = partition_by_variables(terms, literals, variable_bound);
    let mut components = Vec::new();
    for representative in sorted_unique(representatives.iter().copied()) {
        let mut members = Vec::new();
        for (literal, &own_representative) in literals.iter().zip(&representatives) {
            if own_representative == representative {
                members.push(literal.without_marks());
            }
        }
        components.push(build_component(terms, unifier, members, variable_bound));
    }
    components
}

/// Returns, for each literal, the index of a literal that represents its component.
fn partition_by_variables(
    terms: &TermTable,
    literals: &[Literal],
    variable_bound: usize,
) -> Vec<usize> {
    let mut representatives: Vec<usize> = (0..literals.len()).collect();
    let mut first_literal_by_variable = vec![None; variable_bound];
    for (literal_index, literal) in literals.iter().enumerate() {
        literal.for_each_variable(terms, &mut |variable| {
            let first_index =
                *first_literal_by_variable[variable.index()].get_or_insert(literal_index);
            let kept = representatives[first_index];
            let merged = representatives[literal_index];
            if kept == merged {
                return;
            }
            for representative in &mut representatives {
                if *representative == merged {
                    *representative = kept;
                }
            }
        });
    }
    representatives
}

fn build_component(
    terms: &mut TermStore,
    unifier: &mut Unifier,
    mut literals: Vec<Literal>,
    variable_bound: usize,
) -> Component {
    // Variants should get the same key, so the sort key does not depend on variable indices.
    let sort_key = |term: TermId| {
        let ground_term = terms.is_ground(term).then_some(term);
        Reverse((terms.weight(term), terms.head(term), ground_term))
    };
    for literal in &mut literals {
        if !literal.is_predicate() {
            literal.sides.sort_by_key(|&side| sort_key(side));
        }
    }
    literals.sort_by_key(|literal| (literal.sides.map(sort_key), literal.is_positive));

    unifier.reset(variable_bound);
    let rename = |literal| unifier.instantiate_literal(terms, literal, VariableBank::Main);
    let mut key: Vec<Literal> = literals.iter().map(rename).collect();
    let variable_count = unifier.variable_count();
    let mut is_positive = true;
    if variable_count == 0 {
        debug_assert_eq!(key.len(), 1);
        is_positive = key[0].is_positive;
        key[0].is_positive = true;
    }
    terms.charge(COMPONENT_COST);
    Component {
        literals,
        key,
        variable_count,
        is_positive,
    }
}
