//! The index of the active clauses for forward subsumption and subsumption resolution.
//!
//! Each clause is indexed by its largest literal, without the sign. If a clause simplifies another
//! by either rule, that literal generalizes one of the other's, so one retrieval for each literal
//! finds the candidates for both rules. Bit-mask signatures then reject most of them.

use super::discrimination_tree::DiscriminationTree;
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::clause_store::ClauseStore;
use crate::engines::saturation::literal::{Literal, sum_sizes};
use crate::engines::saturation::matching::ClauseMatchKind::{
    self, Subsumption, SubsumptionResolution,
};
use crate::engines::saturation::matching::{MAX_SUBSUMPTION_LENGTH, Matcher};
use crate::engines::saturation::terms::{TermId, TermStore, TermTable};

/// The bit of `$true` in a functor mask, which stands for equality in a predicate mask.
const EQUALITY_BIT: u64 = 1;

const CLAUSE_MATCH_COST: u64 = 15;
const SIGNATURE_COST_PER_SYMBOL: u64 = 3;
const SIGNATURE_TEST_COST: u64 = 2;

/// Bit masks of the symbols of a clause. Every instance of the clause has at least these bits.
#[derive(Clone, Copy, Default)]
pub struct ClauseSignature {
    functors: u64,
    negative_predicates: u64,
    positive_predicates: u64,
    literal_count: u16,
}

impl ClauseSignature {
    pub fn new(terms: &TermTable, literals: &[Literal]) -> Self {
        let head_bit = |term: TermId| {
            terms
                .head(term)
                .map_or(0, |functor| 1 << (functor.to_bits() % u64::BITS))
        };
        let mut signature = Self {
            literal_count: literals.len() as u16,
            ..Self::default()
        };
        for literal in literals {
            let predicate_bit = if literal.is_predicate() {
                head_bit(literal.sides[0])
            } else {
                EQUALITY_BIT
            };
            if literal.is_positive {
                signature.positive_predicates |= predicate_bit;
            } else {
                signature.negative_predicates |= predicate_bit;
            }
            for side in literal.sides {
                terms.for_each_subterm(side, |subterm| signature.functors |= head_bit(subterm));
            }
        }
        signature.functors &= !EQUALITY_BIT;
        signature
    }

    /// Returns the rules by which a clause with this signature may simplify one with `target`.
    #[inline]
    pub fn list_possible_matches(&self, target: &Self) -> &'static [ClauseMatchKind] {
        if self.functors & !target.functors != 0 || self.literal_count > target.literal_count {
            return &[];
        }
        let missing_negative = self.negative_predicates & !target.negative_predicates;
        let missing_positive = self.positive_predicates & !target.positive_predicates;
        let are_missing_complementary = missing_negative & !target.positive_predicates == 0
            && missing_positive & !target.negative_predicates == 0;
        let complementary = (self.negative_predicates & target.positive_predicates)
            | (self.positive_predicates & target.negative_predicates);
        match missing_negative.count_ones() + missing_positive.count_ones() {
            0 if complementary != 0 => &[Subsumption, SubsumptionResolution],
            0 => &[Subsumption],
            1 if are_missing_complementary => &[SubsumptionResolution],
            _ => &[],
        }
    }
}

struct IndexedClause {
    id: ClauseId,
    signature: ClauseSignature,
}

/// An active clause that simplifies another clause.
#[derive(Clone, Copy)]
pub struct Subsumer {
    pub id: ClauseId,
    /// The index of the literal that subsumption resolution removes, or `None` for subsumption.
    pub resolved_index: Option<usize>,
}

/// The active clauses that a forward subsumption query considers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SubsumerScope {
    Units,
    All,
}

#[derive(Default)]
pub struct SubsumptionIndex {
    /// The unit equations and disequations. Unit predicate literals act as demodulators instead.
    units: DiscriminationTree<IndexedClause>,
    non_units: DiscriminationTree<IndexedClause>,
}

impl SubsumptionIndex {
    /// Inserts the clause `id`. The first of its `literals` should be the largest.
    pub fn insert(
        &mut self,
        terms: &mut TermStore,
        id: ClauseId,
        literals: &[Literal],
        signature: ClauseSignature,
    ) {
        if let Some(tree) = self.select_tree(literals) {
            tree.insert(terms, &literals[0].sides, |_, _| IndexedClause {
                id,
                signature,
            });
        }
    }

    pub fn remove(&mut self, terms: &TermTable, id: ClauseId, literals: &[Literal]) {
        if let Some(tree) = self.select_tree(literals) {
            tree.remove(terms, &literals[0].sides, |indexed| indexed.id == id);
        }
    }

    /// Returns a clause that subsumes `literals`, or else the first that resolves one of them.
    pub fn find_subsumer(
        &mut self,
        terms: &mut TermStore,
        matcher: &mut Matcher,
        clauses: &ClauseStore,
        literals: &[Literal],
        scope: SubsumerScope,
    ) -> Option<Subsumer> {
        let mut query = SubsumptionQuery {
            matcher,
            clauses,
            literals,
            best: None,
        };
        if self.units.timestamp() > 0 {
            let equations = literals.iter().filter(|literal| !literal.is_predicate());
            for key in equations.flat_map(list_query_keys) {
                let is_subsumed =
                    self.units
                        .find_generalization(terms, &key, 0, |terms, indexed, _| {
                            query.try_candidate(
                                terms,
                                indexed.id,
                                &[Subsumption, SubsumptionResolution],
                            )
                        });
                if is_subsumed {
                    return query.best;
                }
            }
        }
        if scope == SubsumerScope::All && (2..=MAX_SUBSUMPTION_LENGTH).contains(&literals.len()) {
            let signature = ClauseSignature::new(terms, literals);
            let size = sum_sizes(terms, literals);
            terms.charge(SIGNATURE_COST_PER_SYMBOL * u64::from(size));
            for key in literals.iter().flat_map(list_query_keys) {
                let is_subsumed =
                    self.non_units
                        .find_generalization(terms, &key, 0, |terms, indexed, _| {
                            terms.charge(SIGNATURE_TEST_COST);
                            let kinds = indexed.signature.list_possible_matches(&signature);
                            query.try_candidate(terms, indexed.id, kinds)
                        });
                if is_subsumed {
                    break;
                }
            }
        }
        query.best
    }

    fn select_tree(
        &mut self,
        literals: &[Literal],
    ) -> Option<&mut DiscriminationTree<IndexedClause>> {
        match literals {
            [literal] if literal.is_predicate() => None,
            [_] => Some(&mut self.units),
            _ if literals.len() <= MAX_SUBSUMPTION_LENGTH => Some(&mut self.non_units),
            _ => None,
        }
    }
}

/// Returns the sides of `literal`, in both orders if it is an equation.
#[inline]
fn list_query_keys(literal: &Literal) -> impl Iterator<Item = [TermId; 2]> + use<> {
    let [left, right] = literal.sides;
    [[left, right], [right, left]]
        .into_iter()
        .take(literal.side_count())
}

struct SubsumptionQuery<'a> {
    matcher: &'a mut Matcher,
    clauses: &'a ClauseStore,
    literals: &'a [Literal],
    best: Option<Subsumer>,
}

impl SubsumptionQuery<'_> {
    /// Matches `candidate` by each of `kinds`, and updates `best`. Returns true if it subsumes.
    #[inline]
    fn try_candidate(
        &mut self,
        terms: &mut TermTable,
        candidate: ClauseId,
        kinds: &[ClauseMatchKind],
    ) -> bool {
        for &kind in kinds {
            terms.charge(CLAUSE_MATCH_COST);
            if kind != Subsumption && self.best.is_some() {
                continue;
            }
            let pattern = self.clauses.literals(candidate);
            let variable_bound = self.clauses.variable_bound(candidate);
            if self
                .matcher
                .match_clause(terms, pattern, variable_bound, self.literals, kind)
            {
                self.best = Some(Subsumer {
                    id: candidate,
                    resolved_index: self.matcher.resolved_index(),
                });
                if kind == Subsumption {
                    return true;
                }
            }
        }
        false
    }
}
