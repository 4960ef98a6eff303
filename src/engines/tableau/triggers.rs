//! Trigger selection: the subterms of a pattern clause that E-matching looks for on a branch.
//!
//! A trigger has a constant head and at least one variable. It need not have all the variables of
//! its clause, because matching joins several triggers, as with a multi-pattern.

use super::mode::{Mode, TriggerSelection};
use super::variables::{FreeVariableCache, VariableSet};
use crate::limits::with_stack_growth;
use crate::logic::{Formula, Symbol, Term, TermBank, TermView};
use crate::prepare::SignedFormula;
use ahash::HashMap;
use std::cmp::Reverse;

/// A clause keeps this many triggers, preferring those with the most variables.
pub const MAX_TRIGGERS: usize = 16;

pub struct Trigger {
    pub term: Term,
    pub head_symbol: Symbol,
    pub variables: VariableSet,
    pub delay: f32,
    /// If set, the clause has the literal `term ≠ other_side`, and `term` is matched only in the
    /// class of `other_side`.
    pub other_side: Option<Term>,
}

/// Returns the triggers of a clause. `flex_heads` are its variables that are applied to arguments.
pub fn select_triggers(
    bank: &mut TermBank,
    variable_cache: &mut FreeVariableCache,
    mode: &Mode,
    literals: &[SignedFormula],
    flex_heads: VariableSet,
) -> Vec<Trigger> {
    let mut collector = TriggerCollector {
        bank,
        variable_cache,
        mode,
        flex_heads,
        triggers: Vec::new(),
        coverage_cache: HashMap::default(),
    };
    for &(atom, positive) in literals {
        collector.collect_triggers(atom, true);
        if !positive && let Formula::Equal(left, right) = collector.bank.view_formula(atom) {
            collector.try_add_trigger(left, Some(right));
            collector.try_add_trigger(right, Some(left));
        }
    }
    let mut triggers = collector.triggers;
    triggers.sort_by_key(|trigger| Reverse(trigger.variables.len()));
    triggers.truncate(MAX_TRIGGERS);
    triggers
}

struct TriggerCollector<'a> {
    bank: &'a mut TermBank,
    variable_cache: &'a mut FreeVariableCache,
    mode: &'a Mode,
    flex_heads: VariableSet,
    triggers: Vec<Trigger>,
    /// The result of [`Self::collect_triggers`] for each visited subterm.
    coverage_cache: HashMap<Term, bool>,
}

impl TriggerCollector<'_> {
    /// Adds the triggers in `term`. Returns true if `term` is covered: it contains a trigger that
    /// has all its variables and no loose index. `is_outermost` is false below a rigid atom.
    fn collect_triggers(&mut self, term: Term, is_outermost: bool) -> bool {
        let variables = self.variable_cache.get(self.bank, term);
        if variables.is_empty() {
            return false;
        }
        if let Some(&is_covered) = self.coverage_cache.get(&term) {
            return is_covered;
        }
        let formula = self.bank.view_formula(term);
        let subterms = match (formula, self.bank.view(term)) {
            // The predicate of `∃y. r x y` is `r x`, but a branch has the saturated atom.
            (Formula::Quantified(_, predicate), _) => vec![self.bank.open_lambda(predicate).1],
            (_, TermView::Lambda(body)) => vec![body],
            _ => self.bank.spine(term).1.to_vec(),
        };
        let is_rigid_atom =
            formula == Formula::Atom && self.bank.as_symbol_application(term).is_some();
        let mut is_covered = false;
        for subterm in subterms {
            let is_subterm_covered = with_stack_growth(|| {
                self.collect_triggers(subterm, is_outermost && !is_rigid_atom)
            });
            if is_subterm_covered && self.variable_cache.get(self.bank, subterm) == variables {
                is_covered = true;
            }
        }
        let is_selected = match formula {
            Formula::Atom if self.mode.trigger_selection == TriggerSelection::Maximal => {
                is_outermost
            }
            Formula::Atom | Formula::Equal(..) | Formula::If(..) => !is_covered,
            Formula::Quantified(..) => !is_covered && variables.intersects(self.flex_heads),
            Formula::Truth(_) | Formula::Not(_) | Formula::Binary(..) => false,
        };
        if is_selected && self.try_add_trigger(term, None) && !self.bank.has_loose_indices(term) {
            is_covered = true;
        }
        self.coverage_cache.insert(term, is_covered);
        is_covered
    }

    /// Adds `term` as a trigger and returns true, if it has a constant head and a variable.
    fn try_add_trigger(&mut self, term: Term, other_side: Option<Term>) -> bool {
        let variables = self.variable_cache.get(self.bank, term);
        if variables.is_empty() {
            return false;
        }
        let Some((head_symbol, ..)) = self.bank.as_symbol_application(term) else {
            return false;
        };
        let delay = if self.bank.has_loose_indices(term) {
            self.mode.inner_trigger_delay
        } else {
            0.0
        };
        self.triggers.push(Trigger {
            term,
            head_symbol,
            variables,
            delay,
            other_side,
        });
        true
    }
}
