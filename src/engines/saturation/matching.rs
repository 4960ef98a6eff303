//! One-way matching of terms, and backtracking multi-literal matching of clauses.

use super::literal::Literal;
use super::terms::{TermId, TermTable};

/// The maximum length of a clause that subsumes or is subsumed. A `u64` holds a set of literals.
pub const MAX_SUBSUMPTION_LENGTH: usize = 64;
/// The maximum number of literal matches in one clause match.
const MAX_LITERAL_MATCHES: u32 = 2000;

const TERM_MATCH_COST: u64 = 3;
/// The cost of trying one pattern literal, in addition to 1 for each target literal.
const LITERAL_MATCH_COST: u64 = 4;

/// The way in which the literals of a pattern clause must map to those of a target clause.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClauseMatchKind {
    /// The pattern literals map to distinct target literals.
    Subsumption,
    /// At least one pattern literal maps to the complement of one target literal, which is
    /// resolved, and the rest map to other target literals.
    SubsumptionResolution,
    /// No pattern literal maps to the target literal with this index.
    Condensation(usize),
}

#[derive(Default)]
pub struct Matcher {
    bindings: Vec<TermId>,
    /// The indices of the bound variables, in the order of binding.
    trail: Vec<usize>,
    resolved_index: Option<usize>,
    remaining_matches: u32,
    cost: u64,
}

impl Matcher {
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// Returns the value of each pattern variable, or [`TermId::NONE`] if it is unbound.
    pub fn bindings(&self) -> &[TermId] {
        &self.bindings
    }

    /// Returns the index of the target literal that the last clause match resolved.
    pub fn resolved_index(&self) -> Option<usize> {
        self.resolved_index
    }

    /// Clears the bindings, for patterns whose variable indices are below `variable_bound`.
    pub fn reset(&mut self, variable_bound: usize) {
        self.backtrack(0);
        if self.bindings.len() < variable_bound {
            self.bindings.resize(variable_bound, TermId::NONE);
        }
    }

    /// Extends the bindings so that `pattern` becomes `target`, and returns true on success. A
    /// failure may leave bindings behind.
    #[inline]
    pub fn match_term(&mut self, terms: &TermTable, pattern: TermId, target: TermId) -> bool {
        if !pattern.is_variable() {
            return !target.is_variable() && self.match_application(terms, pattern, target);
        }
        let binding = &mut self.bindings[pattern.index()];
        if *binding == TermId::NONE {
            *binding = target;
            self.trail.push(pattern.index());
        }
        *binding == target
    }

    /// Searches for an instance of `pattern` that maps into `target` as `kind` requires. The
    /// variable indices of `pattern` are below `variable_bound`.
    pub fn match_clause(
        &mut self,
        terms: &TermTable,
        pattern: &[Literal],
        variable_bound: usize,
        target: &[Literal],
        kind: ClauseMatchKind,
    ) -> bool {
        self.reset(variable_bound);
        self.resolved_index = None;
        self.remaining_matches = MAX_LITERAL_MATCHES;
        let used_mask = match kind {
            ClauseMatchKind::Condensation(index) => 1 << index,
            _ => 0,
        };
        target.len() <= MAX_SUBSUMPTION_LENGTH
            && self.match_literals(terms, pattern, target, kind, used_mask)
    }

    fn match_application(&mut self, terms: &TermTable, pattern: TermId, target: TermId) -> bool {
        self.cost += TERM_MATCH_COST;
        let pattern_node = terms.node(pattern);
        let target_node = terms.node(target);
        if pattern_node.functor != target_node.functor || pattern_node.size > target_node.size {
            return false;
        }
        if terms.is_ground(pattern) {
            return pattern == target;
        }
        let mut pairs = terms.arguments(pattern).iter().zip(terms.arguments(target));
        pairs.all(|(&pattern, &target)| self.match_term(terms, pattern, target))
    }

    /// Matches the remaining `pattern` literals. `used_mask` has a bit for each target literal that
    /// is already matched or is excluded.
    fn match_literals(
        &mut self,
        terms: &TermTable,
        pattern: &[Literal],
        target: &[Literal],
        kind: ClauseMatchKind,
        used_mask: u64,
    ) -> bool {
        let is_resolution = kind == ClauseMatchKind::SubsumptionResolution;
        let Some((literal, remaining)) = pattern.split_first() else {
            return !is_resolution || self.resolved_index.is_some();
        };
        let trail_length = self.trail.len();
        let resolved_index = self.resolved_index;
        crate::limits::count_step();
        self.cost += LITERAL_MATCH_COST + target.len() as u64;
        for (index, candidate) in target.iter().enumerate() {
            let is_unused = used_mask & 1 << index == 0;
            let is_complementary = literal.is_positive != candidate.is_positive;
            let is_available = if is_complementary {
                is_resolution && resolved_index.map_or(is_unused, |resolved| resolved == index)
            } else {
                resolved_index != Some(index) && (is_resolution || is_unused)
            };
            if !is_available || literal.is_predicate() != candidate.is_predicate() {
                continue;
            }
            let next_mask = match kind {
                ClauseMatchKind::Condensation(_) => used_mask,
                _ => used_mask | 1 << index,
            };
            for first_side in 0..literal.side_count() {
                if self.match_sides(terms, literal, candidate, first_side)
                    && self.remaining_matches > 0
                {
                    self.remaining_matches -= 1;
                    if is_complementary {
                        self.resolved_index = Some(index);
                    }
                    if self.match_literals(terms, remaining, target, kind, next_mask) {
                        return true;
                    }
                    self.resolved_index = resolved_index;
                }
                self.backtrack(trail_length);
            }
        }
        false
    }

    /// Matches the first side of `pattern` to side `first_side` of `target`, and likewise the rest.
    #[inline]
    fn match_sides(
        &mut self,
        terms: &TermTable,
        pattern: &Literal,
        target: &Literal,
        first_side: usize,
    ) -> bool {
        if !self.match_term(terms, pattern.sides[0], target.sides[first_side]) {
            return false;
        }
        pattern.is_predicate()
            || (self.match_term(terms, pattern.sides[1], target.sides[1 - first_side])
                && self.match_term(terms, pattern.ty, target.ty))
    }

    #[inline]
    fn backtrack(&mut self, trail_length: usize) {
        while self.trail.len() > trail_length
            && let Some(variable_index) = self.trail.pop()
        {
            self.bindings[variable_index] = TermId::NONE;
        }
    }
}
