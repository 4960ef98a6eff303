//! Robinson unification with abstraction, on the terms of two clauses without renaming them apart.
//!
//! A pair that first-order unification cannot decide becomes a constraint: a pair with a λ-term or
//! an applied variable, or two different functions or formulas in argument position. Each
//! constraint adds a disequation to the conclusion.

use super::literal::Literal;
use super::terms::{TermFlags, TermId, TermStore, TermTable, map_arguments};

const UNIFICATION_COST: u64 = 5;
const OCCURS_CHECK_COST: u64 = 4;

/// The premise that a variable belongs to. Variables of different banks are different.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableBank {
    Main,
    Side,
}

/// A term together with the bank of its variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScopedTerm {
    term: TermId,
    bank: VariableBank,
}

impl VariableBank {
    #[inline]
    pub const fn scope(self, term: TermId) -> ScopedTerm {
        ScopedTerm { term, bank: self }
    }
}

impl ScopedTerm {
    #[inline]
    fn slot_index(self) -> usize {
        debug_assert!(self.term.is_variable());
        2 * self.term.index() + self.bank as usize
    }
}

#[derive(Clone, Copy)]
struct VariableSlot {
    binding: ScopedTerm,
    /// The variable's value in the conclusion, once it has been computed.
    instance_cache: TermId,
}

const UNBOUND: VariableSlot = VariableSlot {
    binding: VariableBank::Main.scope(TermId::NONE),
    instance_cache: TermId::NONE,
};

#[derive(Default)]
pub struct Unifier {
    slots: Vec<VariableSlot>,
    /// The indices of the slots to clear on reset.
    trail: Vec<usize>,
    constraints: Vec<[ScopedTerm; 2]>,
    /// Whether different functions and formulas in argument position become constraints.
    uses_abstraction: bool,
    variable_count: usize,
    cost: u64,
}

impl Unifier {
    pub fn new(uses_abstraction: bool) -> Self {
        Self {
            uses_abstraction,
            ..Self::default()
        }
    }

    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// Returns the number of variables in the instances built since the last reset. They are
    /// numbered in order of first occurrence.
    pub fn variable_count(&self) -> usize {
        self.variable_count
    }

    pub fn constraint_count(&self) -> usize {
        self.constraints.len()
    }

    /// Clears the substitution, for clauses whose variable indices are below `variable_bound`.
    pub fn reset(&mut self, variable_bound: usize) {
        for slot_index in self.trail.drain(..) {
            self.slots[slot_index] = UNBOUND;
        }
        if self.slots.len() < 2 * variable_bound {
            self.slots.resize(2 * variable_bound, UNBOUND);
        }
        self.constraints.clear();
        self.variable_count = 0;
    }

    /// Extends the substitution to unify `left` and `right`, and returns true on success. The
    /// terms must have the same type, or else neither may be a variable.
    pub fn unify(&mut self, terms: &TermTable, left: ScopedTerm, right: ScopedTerm) -> bool {
        self.unify_pair(terms, left, right, false)
    }

    /// Applies the substitution to `scoped`, and renames its unbound variables.
    pub fn instantiate(&mut self, terms: &mut TermStore, scoped: ScopedTerm) -> TermId {
        let ScopedTerm { term, bank } = scoped;
        if !term.is_variable() {
            if terms.is_ground(term) {
                return term;
            }
            return map_arguments(terms, term, |terms, argument| {
                self.instantiate(terms, bank.scope(argument))
            });
        }
        let slot_index = scoped.slot_index();
        let VariableSlot {
            binding,
            instance_cache,
        } = self.slots[slot_index];
        if instance_cache != TermId::NONE {
            return instance_cache;
        }
        let instance = if binding.term == TermId::NONE {
            self.trail.push(slot_index);
            self.variable_count += 1;
            TermId::variable(self.variable_count - 1)
        } else {
            self.instantiate(terms, binding)
        };
        self.slots[slot_index].instance_cache = instance;
        instance
    }

    /// Instantiates `scoped`, but puts `replacement` at each occurrence of `target` outside λ-terms
    /// and applied variables.
    pub fn instantiate_replacing(
        &mut self,
        terms: &mut TermStore,
        scoped: ScopedTerm,
        target: TermId,
        replacement: TermId,
    ) -> TermId {
        let ScopedTerm { term, bank } = scoped;
        if term == target {
            replacement
        } else if terms.size(term) <= terms.size(target) || terms.is_higher_order(term) {
            self.instantiate(terms, scoped)
        } else {
            map_arguments(terms, term, |terms, argument| {
                self.instantiate_replacing(terms, bank.scope(argument), target, replacement)
            })
        }
    }

    pub fn instantiate_literal(
        &mut self,
        terms: &mut TermStore,
        literal: &Literal,
        bank: VariableBank,
    ) -> Literal {
        literal.map(|term| self.instantiate(terms, bank.scope(term)))
    }

    /// Appends one disequation for each constraint to `literals`.
    pub fn append_constraints(&mut self, terms: &mut TermStore, literals: &mut Vec<Literal>) {
        for index in 0..self.constraints.len() {
            let [left, right] = self.constraints[index];
            let ty = left.bank.scope(terms.infer_type(left.term));
            let sides = [
                self.instantiate(terms, left),
                self.instantiate(terms, right),
            ];
            literals.push(Literal::new(sides, self.instantiate(terms, ty), false));
        }
    }

    fn unify_pair(
        &mut self,
        terms: &TermTable,
        left: ScopedTerm,
        right: ScopedTerm,
        is_argument: bool,
    ) -> bool {
        crate::limits::count_step();
        self.cost += UNIFICATION_COST;
        let left = self.dereference(left);
        let right = self.dereference(right);
        if left.term == right.term && (left.bank == right.bank || terms.is_ground(left.term)) {
            return true;
        }
        if left.term.is_variable() {
            return self.try_bind(terms, left, right);
        }
        if right.term.is_variable() {
            return self.try_bind(terms, right, left);
        }
        let left_node = terms.node(left.term);
        let right_node = terms.node(right.term);
        let is_higher_order =
            (left_node.flags | right_node.flags).contains(TermFlags::HIGHER_ORDER);
        if left_node.functor == right_node.functor && !is_higher_order {
            let mut pairs = terms
                .arguments(left.term)
                .iter()
                .zip(terms.arguments(right.term));
            return pairs.all(|(&first, &second)| {
                self.unify_pair(
                    terms,
                    left.bank.scope(first),
                    right.bank.scope(second),
                    true,
                )
            });
        }
        let is_abstractable = is_argument
            && self.uses_abstraction
            && left_node.flags.contains(TermFlags::EXTENSIONAL);
        let are_truth_values = left.term.is_truth_value() && right.term.is_truth_value();
        if are_truth_values || !(is_higher_order || is_abstractable) {
            return false;
        }
        self.constraints.push([left, right]);
        true
    }

    #[inline]
    fn dereference(&self, mut scoped: ScopedTerm) -> ScopedTerm {
        while scoped.term.is_variable() {
            let binding = self.slots[scoped.slot_index()].binding;
            if binding.term == TermId::NONE {
                break;
            }
            scoped = binding;
        }
        scoped
    }

    fn try_bind(&mut self, terms: &TermTable, variable: ScopedTerm, value: ScopedTerm) -> bool {
        if self.occurs_in(terms, variable, value) {
            return false;
        }
        self.slots[variable.slot_index()].binding = value;
        self.trail.push(variable.slot_index());
        true
    }

    fn occurs_in(&mut self, terms: &TermTable, variable: ScopedTerm, scoped: ScopedTerm) -> bool {
        let scoped = self.dereference(scoped);
        if scoped.term.is_variable() || terms.is_ground(scoped.term) {
            return scoped == variable;
        }
        crate::limits::count_step();
        self.cost += OCCURS_CHECK_COST;
        terms
            .arguments(scoped.term)
            .iter()
            .any(|&argument| self.occurs_in(terms, variable, scoped.bank.scope(argument)))
    }
}
