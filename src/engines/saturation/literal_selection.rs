//! Literal selection, which determines the literals of a clause that take part in inferences.
//!
//! Superposition is complete if the eligible literals are one negative literal or all maximal ones.

use super::clause::ClauseId;
use super::clause_store::ClauseStore;
use super::completeness::Completeness;
use super::index::superposition::{SuperpositionIndex, collect_from_terms, collect_into_terms};
use super::literal::Literal;
use super::mode::{LiteralPreference, LiteralSelection, Mode};
use super::ordering::TermOrdering;
use super::terms::{TermId, TermStore, TermTable, are_distinct_variables};
use crate::logic::Incompleteness;
use std::cmp::Reverse;

/// The importance of the weight difference between the sides relative to their sum, as in E.
const WEIGHT_DIFFERENCE_FACTOR: i64 = 100;

/// The lexicographic key that ranks a literal. The literal with the least key is the best.
type SelectionKey = [i64; 4];

/// Sorts the literals of the clause `id` by decreasing weight, orients them, and marks the maximal
/// and the eligible ones.
pub fn select_literals(
    mode: &Mode,
    terms: &mut TermStore,
    ordering: &mut TermOrdering,
    clauses: &mut ClauseStore,
    index: &mut SuperpositionIndex,
    completeness: &mut Completeness,
    id: ClauseId,
) {
    let candidate_count = sort_and_orient(terms, ordering, clauses.literals_mut(id));
    let mut selected_index = None;
    if candidate_count > 1 {
        let candidates = &clauses.literals(id)[..candidate_count];
        let mut ranking: Vec<usize> = (0..candidate_count).collect();
        match mode.selection {
            LiteralSelection::Never => ranking.clear(),
            LiteralSelection::Negative => ranking.retain(|&index| !candidates[index].is_positive),
            LiteralSelection::BestIfComplete | LiteralSelection::Best => {}
        }
        ranking.sort_by_cached_key(|&literal_index| {
            let count_partners =
                |terms: &mut TermStore| count_partners(terms, clauses, index, id, literal_index);
            compute_key(
                mode.literal_preference,
                terms,
                candidates,
                literal_index,
                count_partners,
            )
        });
        selected_index = choose_literal(mode.selection, candidates, &ranking, completeness);
    }
    for (literal_index, literal) in clauses.literals_mut(id).iter_mut().enumerate() {
        literal.is_eligible = match selected_index {
            Some(selected_index) => selected_index == literal_index,
            None => literal.is_maximal,
        };
    }
}

/// Sorts and orients `literals`, and returns the length of the prefix that may become eligible.
fn sort_and_orient(
    terms: &TermTable,
    ordering: &mut TermOrdering,
    literals: &mut [Literal],
) -> usize {
    literals
        .sort_by_key(|literal| Reverse(2 * literal.size(terms) - literal.variable_count(terms)));
    // A flex atom unifies with every atom, so it is eligible only in a clause of flex atoms.
    let is_flex = |literal: &Literal| literal.is_predicate() && terms.is_flex(literal.sides[0]);
    literals.sort_by_key(is_flex);
    let candidate_count = match literals.iter().position(is_flex) {
        None | Some(0) => literals.len(),
        Some(rigid_count) => rigid_count,
    };
    let (candidates, flex_literals) = literals.split_at_mut(candidate_count);
    ordering.orient_and_mark_maximal(terms, candidates);
    for literal in flex_literals {
        *literal = literal.without_marks();
        literal.is_oriented = true;
    }
    candidate_count
}

/// Returns the index of the selected literal, or `None` if the maximal literals are eligible.
/// `ranking` holds indices into `literals`, best first.
fn choose_literal(
    selection: LiteralSelection,
    literals: &[Literal],
    ranking: &[usize],
    completeness: &mut Completeness,
) -> Option<usize> {
    let best_index = *ranking.first()?;
    if !literals[best_index].is_positive {
        return Some(best_index);
    }
    if selection != LiteralSelection::Best {
        return ranking
            .iter()
            .copied()
            .find(|&index| literals[index].is_maximal && !literals[index].is_positive);
    }
    let is_only_maximal = literals
        .iter()
        .enumerate()
        .all(|(index, literal)| literal.is_maximal == (index == best_index));
    if !is_only_maximal {
        completeness.add_reason(Incompleteness::INCOMPLETE_STRATEGY);
    }
    Some(best_index)
}

fn compute_key(
    preference: LiteralPreference,
    terms: &mut TermStore,
    literals: &[Literal],
    literal_index: usize,
    count_partners: impl FnOnce(&mut TermStore) -> i64,
) -> SelectionKey {
    let literal = &literals[literal_index];
    let size = i64::from(literal.size(terms));
    let variable_count = i64::from(literal.variable_count(terms));
    let is_positive = i64::from(literal.is_positive);
    let is_positive_equation = i64::from(literal.is_positive_equation());
    match preference {
        LiteralPreference::Complex => {
            let [left, right] = literal
                .sides
                .map(|side| compute_standard_weight(terms, side));
            let head = terms.head(literal.sides[0]);
            let has_same_head =
                |other: &&Literal| other.is_positive && terms.head(other.sides[0]) == head;
            [
                i64::from(!literal.is_maximal),
                i64::from(variable_count > 0),
                -(WEIGHT_DIFFERENCE_FACTOR * (left - right).abs() + left + right),
                literals.iter().filter(has_same_head).count() as i64,
            ]
        }
        LiteralPreference::Ground if variable_count == 0 => [0, size, is_positive, 0],
        LiteralPreference::Ground => {
            let atom = literal.sides[0];
            let is_type_guard = literal.is_predicate()
                && !atom.is_variable()
                && are_distinct_variables(terms.term_arguments(atom));
            [
                1 + i64::from(is_type_guard),
                variable_count - size,
                -size,
                is_positive,
            ]
        }
        LiteralPreference::Large => [
            i64::from(!literal.is_disequation()),
            -size,
            variable_count,
            is_positive,
        ],
        LiteralPreference::Small => [size, variable_count, is_positive, 0],
        LiteralPreference::Specific => [
            is_positive_equation,
            count_distinct_variables(terms, literal),
            -size,
            is_positive,
        ],
        LiteralPreference::Lookahead => [
            count_partners(terms),
            is_positive_equation,
            -size,
            variable_count,
        ],
    }
}

/// Returns the weight of `term` with 2 for a function symbol and 1 for a variable.
fn compute_standard_weight(terms: &TermTable, term: TermId) -> i64 {
    2 * i64::from(terms.size(term)) - i64::from(terms.variable_count(term))
}

fn count_distinct_variables(terms: &TermTable, literal: &Literal) -> i64 {
    let mut variables = Vec::new();
    literal.for_each_variable(terms, &mut |variable| {
        if !variables.contains(&variable) {
            variables.push(variable);
        }
    });
    variables.len() as i64
}

/// Returns the number of candidate superposition partners of one literal of the clause `id`.
fn count_partners(
    terms: &mut TermStore,
    clauses: &ClauseStore,
    index: &mut SuperpositionIndex,
    id: ClauseId,
    literal_index: usize,
) -> i64 {
    let literals = [(literal_index, &clauses.literals(id)[literal_index])];
    let mut partner_count = 0;
    for from in collect_from_terms(terms, id, literals) {
        index.for_each_into_term(terms, clauses, from.term, |_| partner_count += 1);
    }
    for into in collect_into_terms(terms, id, literals) {
        index.for_each_from_term(terms, clauses, into.term, |_| partner_count += 1);
    }
    partner_count
}
