//! The index of the active unit clauses as rewrite rules, and innermost normalization with them.
//! A unit predicate literal rewrites its atom to a truth value.
//!
//! Each term caches either the index's timestamp at which it was in normal form, or its next
//! reduct. A shared subterm is therefore matched once, and following the cached reducts still
//! yields the demodulators that a proof needs.

use super::discrimination_tree::DiscriminationTree;
use crate::engines::saturation::clause::{ClauseId, RewriteStep};
use crate::engines::saturation::clause_store::ClauseStore;
use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::ordering::TermOrdering;
use crate::engines::saturation::terms::{
    TermId, TermList, TermStore, TermTable, map_arguments, substitute,
};

/// A term's rewrite cache is a timestamp below this value, and an index into `reducts` from it on.
const FIRST_REDUCT: u32 = 1 << 31;
/// The maximum number of rewrite steps in one clause.
const MAX_STEPS: u32 = 20_000;

const REDUCT_LOOKUP_COST: u64 = 8;

/// One direction of a unit clause.
#[derive(Clone, Copy)]
pub struct RewriteRule {
    pub left: TermId,
    pub right: TermId,
    /// Whether every instance may rewrite, so that no ordering check is needed.
    pub is_oriented: bool,
}

impl RewriteRule {
    /// Returns true if the left side is rigid and contains every variable of the right side.
    fn is_well_formed(&self, terms: &TermTable) -> bool {
        let mut is_well_formed = !self.left.is_variable() && !terms.is_flex(self.left);
        terms.for_each_variable(self.right, &mut |variable| {
            is_well_formed = is_well_formed && terms.contains_variable(self.left, variable);
        });
        is_well_formed
    }
}

/// Returns the rewrite rules of the unit clause with the oriented `literal`.
pub fn list_rewrite_rules(
    terms: &TermTable,
    literal: &Literal,
) -> impl Iterator<Item = RewriteRule> + use<> {
    let [left, right] = literal.sides;
    let is_oriented = literal.is_oriented;
    let mut rules = [None; 2];
    if literal.is_positive {
        rules[0] = Some(RewriteRule {
            left,
            right,
            is_oriented,
        });
        if !is_oriented {
            rules[1] = Some(RewriteRule {
                left: right,
                right: left,
                is_oriented,
            });
        }
    } else if literal.is_predicate() {
        rules[0] = Some(RewriteRule {
            left,
            right: TermId::FALSE,
            is_oriented,
        });
    }
    let rules = rules.map(|rule| rule.filter(|rule| rule.is_well_formed(terms)));
    rules.into_iter().flatten()
}

struct IndexedRule {
    demodulator: ClauseId,
    /// The right side, with variables numbered by their first occurrence in the left side.
    right: TermId,
    is_oriented: bool,
}

#[derive(Clone, Copy)]
struct CachedReduct {
    term: TermId,
    demodulator: ClauseId,
}

#[derive(Default)]
pub struct DemodulatorIndex {
    rules: DiscriminationTree<IndexedRule>,
    unoriented_rule_count: usize,
    reducts: Vec<CachedReduct>,
    steps: Vec<RewriteStep>,
    remaining_steps: u32,
}

impl DemodulatorIndex {
    pub fn insert(&mut self, terms: &mut TermStore, demodulator: ClauseId, rule: RewriteRule) {
        self.unoriented_rule_count += usize::from(!rule.is_oriented);
        self.rules.insert(terms, &[rule.left], |terms, variables| {
            let mut renaming = TermList::new();
            for (new_index, variable) in variables.iter().enumerate() {
                renaming.resize(renaming.len().max(variable.index() + 1), TermId::NONE);
                renaming[variable.index()] = TermId::variable(new_index);
            }
            IndexedRule {
                demodulator,
                right: substitute(terms, rule.right, &renaming),
                is_oriented: rule.is_oriented,
            }
        });
    }

    pub fn remove(&mut self, terms: &TermTable, demodulator: ClauseId, rule: RewriteRule) {
        self.unoriented_rule_count -= usize::from(!rule.is_oriented);
        self.rules.remove(terms, &[rule.left], |indexed| {
            indexed.demodulator == demodulator
        });
    }

    pub fn has_unoriented_rules(&self) -> bool {
        self.unoriented_rule_count > 0
    }

    /// Returns the reduct of a step at the root of `term` by a rule without assertions, if a variable
    /// with a greater index is greater. The result is not cached.
    pub fn rewrite_with_ordered_variables(
        &mut self,
        terms: &mut TermStore,
        ordering: &mut TermOrdering,
        clauses: &ClauseStore,
        term: TermId,
    ) -> Option<TermId> {
        let mut reduct = term;
        let is_found =
            self.rules
                .find_generalization(terms, &[term], 0, |terms, rule, bindings| {
                    if !clauses.assertions(rule.demodulator).is_empty()
                        || !ordering.may_exceed_instance(terms, term, rule.right, bindings)
                    {
                        return false;
                    }
                    reduct = substitute(terms, rule.right, bindings);
                    rule.is_oriented
                        || ordering.is_greater_with_ordered_variables(terms, term, reduct)
                });
        is_found.then_some(reduct)
    }

    pub fn cache_bytes(&self) -> usize {
        size_of_val(&self.reducts[..])
    }

    /// Returns the steps of the last normalization.
    pub fn steps(&self) -> &[RewriteStep] {
        &self.steps
    }

    /// Returns true if the last call of [`Self::normalize_literals`] stopped at the limit on steps
    /// or on term size, so that its result may be reducible.
    pub fn is_limit_reached(&self) -> bool {
        self.remaining_steps == 0
    }

    /// Returns the reduct of `redex`, which must be the redex of one of [`Self::steps`].
    pub fn get_reduct(&self, terms: &TermTable, redex: TermId) -> TermId {
        self.reducts[(terms.node(redex).rewrite_cache - FIRST_REDUCT) as usize].term
    }

    /// Replaces the contents of `output` by the normal forms of `literals`.
    #[inline]
    pub fn normalize_literals(
        &mut self,
        terms: &mut TermStore,
        ordering: &mut TermOrdering,
        clauses: &ClauseStore,
        literals: &[Literal],
        output: &mut Vec<Literal>,
    ) {
        self.reset_steps();
        output.clear();
        let max_size = terms.max_clause_size();
        for literal in literals {
            let sides = literal
                .sides
                .map(|side| self.normalize(terms, ordering, clauses, side, max_size));
            output.push(Literal::new(sides, literal.ty, literal.is_positive));
        }
    }

    /// Returns the normal form of `term`, and records [`Self::steps`].
    pub fn normalize_term(
        &mut self,
        terms: &mut TermStore,
        ordering: &mut TermOrdering,
        clauses: &ClauseStore,
        term: TermId,
    ) -> TermId {
        self.reset_steps();
        let max_size = terms.max_clause_size();
        self.normalize(terms, ordering, clauses, term, max_size)
    }

    #[inline]
    fn reset_steps(&mut self) {
        self.steps.clear();
        self.remaining_steps = MAX_STEPS;
    }

    #[inline]
    fn is_cached_as_normal(&self, terms: &TermTable, term: TermId) -> bool {
        term.is_variable() || terms.node(term).rewrite_cache == self.rules.timestamp()
    }

    /// Normalizes `term`. `max_size` decreases with each level, which bounds the recursion depth.
    #[inline]
    fn normalize(
        &mut self,
        terms: &mut TermStore,
        ordering: &mut TermOrdering,
        clauses: &ClauseStore,
        term: TermId,
        max_size: u16,
    ) -> TermId {
        if self.is_cached_as_normal(terms, term) {
            term
        } else {
            self.reduce(terms, ordering, clauses, term, max_size)
        }
    }

    fn reduce(
        &mut self,
        terms: &mut TermStore,
        ordering: &mut TermOrdering,
        clauses: &ClauseStore,
        mut term: TermId,
        max_size: u16,
    ) -> TermId {
        while !self.is_cached_as_normal(terms, term) && self.remaining_steps > 0 {
            crate::limits::count_step();
            if terms.size(term) > max_size {
                self.remaining_steps = 0;
                break;
            }
            let mut normal_timestamp = terms.node(term).rewrite_cache;
            if let Some(reduct_index) = normal_timestamp.checked_sub(FIRST_REDUCT) {
                let reduct = self.reducts[reduct_index as usize];
                terms.charge(REDUCT_LOOKUP_COST);
                if clauses.is_active(reduct.demodulator) {
                    self.steps.push(RewriteStep {
                        demodulator: reduct.demodulator,
                        redex: term,
                    });
                    self.remaining_steps -= 1;
                    term = reduct.term;
                    continue;
                }
                normal_timestamp = 0;
            }
            let with_normal_arguments = map_arguments(terms, term, |terms, argument| {
                self.normalize(terms, ordering, clauses, argument, max_size - 1)
            });
            if with_normal_arguments == term {
                self.cache_root_step(terms, ordering, term, normal_timestamp);
            }
            term = with_normal_arguments;
        }
        term
    }

    /// Tries the rules newer than `normal_timestamp` at the root of `term`, and caches the result.
    fn cache_root_step(
        &mut self,
        terms: &mut TermStore,
        ordering: &mut TermOrdering,
        term: TermId,
        normal_timestamp: u32,
    ) {
        let mut rewrite_cache = self.rules.timestamp();
        self.rules.find_generalization(
            terms,
            &[term],
            normal_timestamp,
            |terms, rule, bindings| {
                if !rule.is_oriented
                    && !ordering.may_exceed_instance(terms, term, rule.right, bindings)
                {
                    return false;
                }
                let reduct = substitute(terms, rule.right, bindings);
                let is_smaller = rule.is_oriented || ordering.is_greater(terms, term, reduct);
                if !is_smaller || reduct == term {
                    return false;
                }
                rewrite_cache = FIRST_REDUCT + self.reducts.len() as u32;
                self.reducts.push(CachedReduct {
                    term: reduct,
                    demodulator: rule.demodulator,
                });
                true
            },
        );
        terms.set_rewrite_cache(term, rewrite_cache);
    }
}
