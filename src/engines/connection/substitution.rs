//! The substitution of the whole tableau, with unification and a trail for backtracking.
//!
//! Terms use structure sharing: an [`OffsetTerm`] is a term of the matrix and an offset that is
//! added to its variables, so a fresh copy of a clause is only a new offset.

use super::terms::{TermId, TermStore};
use crate::logic::Incompleteness;

/// The number of non-variable subterms that one operation may visit. It bounds the recursion depth,
/// and the time spent on terms that the bindings have made exponentially large.
const STEP_LIMIT: u32 = 30_000;
/// The stack size that a recursion of depth `STEP_LIMIT` needs.
pub const STACK_BYTES: usize = 6 << 20;

/// A term in one copy of its clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(8))]
pub struct OffsetTerm {
    pub id: TermId,
    pub offset: u32,
}

impl OffsetTerm {
    const UNBOUND: Self = Self::new(TermId::NONE, 0);

    #[inline]
    pub const fn new(id: TermId, offset: u32) -> Self {
        Self { id, offset }
    }

    /// Returns the term `id` in the same copy of the clause.
    #[inline]
    pub fn with_id(self, id: TermId) -> Self {
        Self::new(id, self.offset)
    }

    /// Returns a variable's index among all the variables of the tableau.
    #[inline]
    pub fn variable_index(self) -> usize {
        self.id.variable_index() + self.offset as usize
    }
}

/// A state that [`Substitution::rollback`] can return to. The default is the empty substitution.
#[derive(Clone, Copy, Debug, Default)]
pub struct Checkpoint {
    trail_length: u32,
    variable_count: u32,
}

pub struct Substitution<'a> {
    terms: &'a TermStore,
    /// The binding of each variable. Those from `variable_count` on are unbound.
    bindings: Vec<OffsetTerm>,
    variable_count: u32,
    /// The bound variables, in the order of binding.
    trail: Vec<u32>,
    remaining_steps: u32,
    /// Has `RESOURCE_LIMIT` once an operation has failed at the step limit.
    incompleteness: Incompleteness,
    /// The first variable of the clause copy that is being attached. Until a fresh variable has
    /// *escaped* into a binding, it occurs in no older term, so binding it to one needs no occurs
    /// check.
    first_fresh_variable: usize,
    /// The fresh variables that may have escaped, as a bit set of their indices modulo 64.
    escaped_variables: u64,
}

impl<'a> Substitution<'a> {
    pub fn new(terms: &'a TermStore) -> Self {
        Self {
            terms,
            bindings: Vec::new(),
            variable_count: 0,
            trail: Vec::new(),
            remaining_steps: 0,
            incompleteness: Incompleteness::empty(),
            first_fresh_variable: 0,
            escaped_variables: 0,
        }
    }

    #[inline]
    pub fn terms(&self) -> &'a TermStore {
        self.terms
    }

    pub fn incompleteness(&self) -> Incompleteness {
        self.incompleteness
    }

    /// Creates `count` unbound variables, and returns their offset.
    #[inline]
    pub fn allocate_variables(&mut self, count: u32) -> u32 {
        let offset = self.variable_count;
        self.variable_count += count;
        if self.bindings.len() < self.variable_count as usize {
            self.bindings
                .resize(2 * self.variable_count as usize, OffsetTerm::UNBOUND);
        }
        offset
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            trail_length: self.trail.len() as u32,
            variable_count: self.variable_count,
        }
    }

    /// Removes the bindings and the variables that are newer than `checkpoint`.
    #[inline]
    pub fn rollback(&mut self, checkpoint: Checkpoint) {
        for &variable in &self.trail[checkpoint.trail_length as usize..] {
            self.bindings[variable as usize] = OffsetTerm::UNBOUND;
        }
        self.trail.truncate(checkpoint.trail_length as usize);
        self.variable_count = checkpoint.variable_count;
    }

    /// Returns true if a variable that existed at `checkpoint` has been bound since.
    #[inline]
    pub fn has_instantiated_since(&self, checkpoint: Checkpoint) -> bool {
        let bound_variables = &self.trail[checkpoint.trail_length as usize..];
        bound_variables
            .iter()
            .any(|&variable| variable < checkpoint.variable_count)
    }

    /// Follows bindings from `term` to a non-variable term or an unbound variable.
    #[inline]
    pub fn dereference(&self, mut term: OffsetTerm) -> OffsetTerm {
        while term.id.is_variable() {
            let binding = self.bindings[term.variable_index()];
            if binding.id == TermId::NONE {
                break;
            }
            term = binding;
        }
        term
    }

    /// Binds an unbound variable that does not occur in `value`.
    #[inline]
    pub fn bind_variable(&mut self, variable_index: usize, value: OffsetTerm) {
        debug_assert_eq!(self.bindings[variable_index], OffsetTerm::UNBOUND);
        self.bindings[variable_index] = value;
        self.trail.push(variable_index as u32);
    }

    /// Unifies two terms. After a failure, the caller must roll back the partial unifier.
    #[inline]
    pub fn unify(&mut self, left: OffsetTerm, right: OffsetTerm) -> bool {
        self.first_fresh_variable = usize::MAX;
        self.continue_unification(left, right)
    }

    /// Unifies like [`Self::unify`], given that the variables of `fresh` have just been allocated.
    #[inline]
    pub fn unify_fresh(&mut self, fresh: OffsetTerm, old: OffsetTerm) -> bool {
        self.first_fresh_variable = fresh.offset as usize;
        self.escaped_variables = 0;
        self.continue_unification(fresh, old)
    }

    /// Unifies one more pair of terms as a part of the last unification, and so skips the same
    /// occurs checks. No variable may have been bound in another way since that unification.
    #[inline]
    pub fn continue_unification(&mut self, left: OffsetTerm, right: OffsetTerm) -> bool {
        self.remaining_steps = STEP_LIMIT;
        self.unify_terms(left, right)
    }

    /// Returns true if two atoms with the same predicate are equal under the substitution.
    #[inline(always)]
    pub fn compare_atoms(&mut self, left: OffsetTerm, right: OffsetTerm) -> bool {
        debug_assert_eq!(self.terms.functor(left.id), self.terms.functor(right.id));
        self.remaining_steps = STEP_LIMIT;
        let left_arguments = self.terms.arguments(left.id);
        let right_arguments = &self.terms.arguments(right.id)[..left_arguments.len()];
        // The type arguments come first and nearly always agree, so they are compared last.
        for index in (0..left_arguments.len()).rev() {
            if !self.compare_terms(
                left.with_id(left_arguments[index]),
                right.with_id(right_arguments[index]),
            ) {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn unify_terms(&mut self, left: OffsetTerm, right: OffsetTerm) -> bool {
        let left = self.dereference(left);
        let right = self.dereference(right);
        match (left.id.is_variable(), right.id.is_variable()) {
            (true, true) => {
                self.unify_variables(left, right);
                true
            }
            (true, false) => self.try_bind(left.variable_index(), right),
            (false, true) => self.try_bind(right.variable_index(), left),
            _ if left.id.is_ground() && right.id.is_ground() => left.id == right.id,
            _ => {
                self.terms.functor(left.id) == self.terms.functor(right.id)
                    && self.unify_arguments(left, right)
            }
        }
    }

    /// Binds the newer variable to the older one, which then does not count as instantiated.
    #[inline(always)]
    fn unify_variables(&mut self, left: OffsetTerm, right: OffsetTerm) {
        let [older, newer] = if left.variable_index() < right.variable_index() {
            [left, right]
        } else {
            [right, left]
        };
        if older.variable_index() != newer.variable_index() {
            self.mark_escaped(older.variable_index());
            self.bind_variable(newer.variable_index(), older);
        }
    }

    fn unify_arguments(&mut self, left: OffsetTerm, right: OffsetTerm) -> bool {
        if left == right {
            return true;
        }
        if !self.consume_step() {
            return false;
        }
        let left_arguments = self.terms.arguments(left.id);
        let right_arguments = self.terms.arguments(right.id);
        for (&left_id, &right_id) in left_arguments.iter().zip(right_arguments) {
            let is_same_ground_term = left_id == right_id && left_id.is_ground();
            if !is_same_ground_term
                && !self.unify_terms(left.with_id(left_id), right.with_id(right_id))
            {
                return false;
            }
        }
        true
    }

    /// Binds a variable to the non-variable `value`, unless the occurs check fails.
    #[inline(always)]
    fn try_bind(&mut self, variable_index: usize, value: OffsetTerm) -> bool {
        let is_fresh = variable_index >= self.first_fresh_variable
            && self.escaped_variables >> (variable_index % 64) & 1 == 0;
        let can_skip_check = value.id.is_ground()
            || (is_fresh && (value.offset as usize) < self.first_fresh_variable);
        if !can_skip_check && !self.run_occurs_check(variable_index, value) {
            return false;
        }
        self.bind_variable(variable_index, value);
        true
    }

    #[inline]
    fn mark_escaped(&mut self, variable_index: usize) {
        let is_fresh = variable_index >= self.first_fresh_variable;
        self.escaped_variables |= u64::from(is_fresh) << (variable_index % 64);
    }

    /// Returns true if the variable does not occur in `term`. Marks the variables of `term` as
    /// escaped, because it is about to become a binding.
    fn run_occurs_check(&mut self, variable_index: usize, term: OffsetTerm) -> bool {
        if !self.consume_step() {
            return false;
        }
        for &id in self.terms.arguments(term.id) {
            let argument = self.dereference(term.with_id(id));
            if argument.id.is_variable() {
                self.mark_escaped(argument.variable_index());
                if argument.variable_index() == variable_index {
                    return false;
                }
            } else if !argument.id.is_ground() && !self.run_occurs_check(variable_index, argument) {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn compare_terms(&mut self, left: OffsetTerm, right: OffsetTerm) -> bool {
        let left = self.dereference(left);
        let right = self.dereference(right);
        if left.id.is_variable() || right.id.is_variable() {
            left.id.is_variable()
                && right.id.is_variable()
                && left.variable_index() == right.variable_index()
        } else if left.id.is_ground() && right.id.is_ground() {
            left.id == right.id
        } else if left == right {
            true
        } else {
            self.terms.functor(left.id) == self.terms.functor(right.id)
                && self.compare_arguments(left, right)
        }
    }

    fn compare_arguments(&mut self, left: OffsetTerm, right: OffsetTerm) -> bool {
        let mut pairs = self
            .terms
            .arguments(left.id)
            .iter()
            .zip(self.terms.arguments(right.id));
        self.consume_step()
            && pairs.all(|(&left_id, &right_id)| {
                self.compare_terms(left.with_id(left_id), right.with_id(right_id))
            })
    }

    /// Returns false if the current operation has reached the step limit.
    #[inline]
    fn consume_step(&mut self) -> bool {
        if self.remaining_steps == 0 {
            self.record_step_limit();
            return false;
        }
        self.remaining_steps -= 1;
        true
    }

    #[cold]
    #[inline(never)]
    fn record_step_limit(&mut self) {
        self.incompleteness |= Incompleteness::RESOURCE_LIMIT;
        crate::limits::poll();
    }
}
