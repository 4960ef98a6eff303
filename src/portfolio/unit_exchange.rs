//! One search's side of the exchange of unit clauses (`docs/saturation.md`).
//!
//! Nothing here is trusted. A proof that uses a shared unit reaches the kernel with its derivation.

use super::checked_proof::record_slice_derivation;
use super::slice_context::SliceContext;
use crate::engines::Search;
use crate::kernel::Rule;
use crate::lemmas::PoolMember;
use crate::logic::{ContentHasher, Role};

/// A search exports units after this many ticks, and whenever its ticks have doubled.
const FIRST_EXPORT_TICKS: u64 = 1_000_000;

#[derive(Default)]
pub struct UnitExchange {
    /// The index of the first unit of the pool that has not been considered.
    next_index: usize,
    has_imported: bool,
    last_export_ticks: u64,
}

impl UnitExchange {
    /// Gives `search` the units that the pool has gained for `member` since the last call.
    pub fn import_units(
        &mut self,
        search: &mut dyn Search,
        slice_context: &SliceContext,
        member: PoolMember,
    ) {
        let pool = &slice_context.problem_context.unit_pool;
        let problem = &slice_context.slice().problem;
        while let Some(unit) = pool.get_unit(self.next_index) {
            if unit.is_offered_to(member) {
                let input_index = problem.inputs.len() + self.next_index;
                search.import_unit(&|bank| unit.formula.restore(bank, problem), input_index);
                self.has_imported = true;
            }
            self.next_index += 1;
        }
    }

    pub fn has_imported(&self) -> bool {
        self.has_imported
    }

    pub fn is_export_due(&self, search: &dyn Search) -> bool {
        search.statistics().ticks >= FIRST_EXPORT_TICKS.max(2 * self.last_export_ticks)
    }

    /// Adds the best new units of `search`, which is `member`, to the pool.
    pub fn export_units(
        &mut self,
        search: &mut dyn Search,
        slice_context: &SliceContext,
        member: PoolMember,
    ) {
        self.last_export_ticks = search.statistics().ticks;
        let context = slice_context.problem_context;
        let pool = &context.unit_pool;
        let slice = slice_context.slice();
        let Some(units) = search.export_units(&|bank, formula| {
            !pool.contains_variant(bank, context.problem, formula, member)
        }) else {
            return;
        };
        let steps = &units.derivation.steps;
        let mut hasher = ContentHasher::default();
        let mut premises = Vec::new();
        for step in steps {
            if let Rule::Input(slice_index) = step.rule
                && let Some(&input_index) = slice.input_indices.get(slice_index)
                && slice.problem.inputs[slice_index].role == Role::Axiom
                && !slice.problem.inputs[slice_index].is_lemma
            {
                premises.push((hasher.hash_term(units.bank, step.formula), input_index));
            }
        }
        let record = record_slice_derivation(context, slice, units.bank, steps);
        pool.add_units(record, &units.step_indices, premises, member);
    }
}
