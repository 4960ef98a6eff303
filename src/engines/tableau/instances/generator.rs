//! Drives the search for instances: selects each next step, and pushes the finished instances.

use super::context::{MatchContext, PartialInstance};
use super::evaluation::evaluate_new_literals;
use super::guessing::guess_variable;
use super::matching::match_trigger;
use crate::engines::common::egraph::combine_hash;
use crate::engines::tableau::formulas::Tableau;
use crate::engines::tableau::guide::Guide;
use crate::engines::tableau::ids::PatternId;
use crate::engines::tableau::network::{
    CommandScorer, EncodingSource, InstanceAttributes, StartId,
};
use crate::engines::tableau::pattern::PatternClause;
use crate::engines::tableau::queue::{Command, Cost, Instance};
use crate::engines::tableau::statements::StatementTable;
use crate::engines::tableau::triggers::Trigger;
use crate::engines::tableau::variables::{Substitution, VariableSet};
use crate::logic::{Term, Type};
use ahash::HashSet;

/// A pruned alternative adds this to the rank of the next one, where any other adds 1.
const PRUNED_RANK_INCREMENT: f32 = 0.1;
/// The maximum number of unrestricted triggers that are tried as the next step.
const MAX_JOINS: usize = 2;
/// Each trigger after the first gets at least the clause's tick budget divided by this number.
const TRIGGER_BUDGET_DIVISOR: u64 = 4;

const PATTERN_TICKS: u64 = 6;
const PUSH_TICKS: u64 = 8;
const EXCLUDED_INSTANCE_TICKS: u64 = 4;

/// Generates the instantiation commands of one round.
pub struct InstanceGenerator<'a, 'search> {
    guide: &'a Guide<'a>,
    scorer: &'a mut CommandScorer<'search>,
    statements: &'a StatementTable,
    patterns: &'a [PatternClause],
    seed: u64,
    /// The ticks that each pattern clause may spend.
    tick_budget: u64,
    exceeded_tick_budget: bool,
    /// The fingerprints of the instances that are on the branch or have been pushed.
    fingerprints: HashSet<u64>,
}

impl<'a, 'search> InstanceGenerator<'a, 'search> {
    pub fn new(
        guide: &'a Guide<'a>,
        scorer: &'a mut CommandScorer<'search>,
        statements: &'a StatementTable,
        patterns: &'a [PatternClause],
        seed: u64,
        tick_budget: u64,
    ) -> Self {
        Self {
            guide,
            scorer,
            statements,
            patterns,
            seed,
            tick_budget,
            exceeded_tick_budget: false,
            fingerprints: HashSet::default(),
        }
    }

    /// Returns true if the search for some pattern clause stopped at its tick limit.
    pub fn exceeded_tick_budget(&self) -> bool {
        self.exceeded_tick_budget
    }

    /// Prevents the generation of the `instances`, and of those equal to them on the branch.
    pub fn exclude_instances<'i>(
        &mut self,
        tableau: &mut Tableau,
        instances: impl ExactSizeIterator<Item = &'i Instance>,
    ) {
        tableau.add_ticks(EXCLUDED_INSTANCE_TICKS * instances.len() as u64);
        self.fingerprints.extend(instances.map(|instance| {
            let terms = instance.substitution.terms.iter().copied();
            let types = instance.substitution.types.iter().copied();
            compute_fingerprint(tableau, instance.pattern, terms, types)
        }));
    }

    /// Pushes the instances of a pattern clause that are within the queue's priority threshold.
    /// Unless `first_node_index` is 0, each starts with a match of a node from that index on.
    pub fn push_instances(
        &mut self,
        context: &mut MatchContext,
        pattern_id: PatternId,
        base_cost: Cost,
        first_node_index: usize,
    ) {
        let pattern = &self.patterns[pattern_id.index()];
        context.bindings.reset(pattern);
        context.set_tick_budget(self.tick_budget);
        context.tableau.add_ticks(PATTERN_TICKS);
        let shifts = self.guide.pattern_shifts(pattern_id);
        let cost = base_cost.add_delay(context.mode.instance_delay + shifts.base);
        let Some(initial) = evaluate_new_literals(context, pattern, PartialInstance::new(cost))
        else {
            return;
        };
        let tick_budget = self.tick_budget;
        let mut search = PatternSearch {
            generator: self,
            pattern,
            start: StartId {
                pattern: pattern_id,
                trigger_index: None,
            },
        };
        if pattern.free_variables().is_empty() {
            let partial = search.enter_start(context, None, initial);
            search.push_instance(context, partial);
            return;
        }
        for (trigger_index, trigger) in pattern.triggers().iter().enumerate() {
            let nodes = context.index.get_nodes_with_head(trigger.head_symbol);
            let has_candidates = nodes
                .iter()
                .rev()
                .any(|node| node.index() >= first_node_index);
            if trigger.other_side.is_some() || !has_candidates {
                continue;
            }
            let mut partial = initial.add_delay(shifts.triggers[trigger_index]);
            partial.used_triggers = 1 << trigger_index;
            let partial = search.enter_start(context, Some(trigger_index as u8), partial);
            search.extend_by_matching(context, trigger, first_node_index, partial);
            search.generator.exceeded_tick_budget |= context.has_reached_tick_limit();
            // A trigger with very many matches must not starve the later ones.
            context.ensure_tick_budget(tick_budget / TRIGGER_BUDGET_DIVISOR);
        }
        if first_node_index == 0 {
            let partial = search.enter_start(context, None, initial.add_delay(shifts.guess));
            search.extend_by_guessing(context, partial);
        }
        self.exceeded_tick_budget |= context.has_reached_tick_limit();
    }

    fn make_source<'s>(&self, tableau: &'s Tableau) -> EncodingSource<'s>
    where
        'a: 's,
    {
        EncodingSource {
            tableau,
            statements: self.statements,
            patterns: self.patterns,
        }
    }
}

/// The depth-first search for the instances of one pattern clause.
struct PatternSearch<'g, 'a, 'search> {
    generator: &'g mut InstanceGenerator<'a, 'search>,
    pattern: &'a PatternClause,
    start: StartId,
}

impl PatternSearch<'_, '_, '_> {
    /// Turns to the instances that start with the trigger at `trigger_index`, or else with a guess.
    /// Returns `partial` with their shift.
    fn enter_start(
        &mut self,
        context: &MatchContext,
        trigger_index: Option<u8>,
        mut partial: PartialInstance,
    ) -> PartialInstance {
        self.start.trigger_index = trigger_index;
        let source = self.generator.make_source(context.tableau);
        partial.network_shift = self
            .generator
            .scorer
            .compute_start_shift(source, self.start);
        partial.add_delay(partial.network_shift)
    }

    fn extend_by_matching(
        &mut self,
        context: &mut MatchContext,
        trigger: &Trigger,
        first_node_index: usize,
        partial: PartialInstance,
    ) {
        let clause_variables = self.pattern.free_variables();
        match_trigger(
            context,
            trigger,
            clause_variables,
            first_node_index,
            partial,
            |context, partial| {
                self.continue_instantiation(context, partial);
            },
        );
    }

    fn extend_by_guessing(&mut self, context: &mut MatchContext, partial: PartialInstance) {
        guess_variable(context, self.pattern, partial, |context, partial| {
            self.continue_instantiation(context, partial);
        });
    }

    /// Continues after a step has bound variables: prunes `partial`, pushes it or extends it.
    fn continue_instantiation(&mut self, context: &mut MatchContext, mut partial: PartialInstance) {
        let unbound = self.pattern.free_variables() - partial.bound;
        // This check comes before evaluation because most matches repeat those of earlier rounds.
        if unbound.is_empty()
            && self
                .generator
                .fingerprints
                .contains(&self.compute_fingerprint(context, partial.bound))
        {
            context.increase_rank(&partial, PRUNED_RANK_INCREMENT);
            return;
        }
        partial.cost = context.compute_ranked_cost(&partial);
        let Some(partial) = evaluate_new_literals(context, self.pattern, partial) else {
            context.increase_rank(&partial, PRUNED_RANK_INCREMENT);
            return;
        };
        context.increase_rank(&partial, 1.0);
        if unbound.is_empty() {
            self.push_instance(context, partial);
            return;
        }
        self.join_triggers(context, partial, unbound);
        // Once a flex head has a value, the rest of the clause has new triggers, so its term
        // variables may remain quantified.
        if self.pattern.flex_heads().intersects(partial.bound)
            && unbound.is_subset(VariableSet::ALL_TERM_VARIABLES)
        {
            self.push_instance(context, partial.add_delay(context.mode.partial_delay));
        }
        self.extend_by_guessing(context, partial);
    }

    /// Matches, as the next step, each unused trigger that is restricted to one class, and then the
    /// first unrestricted triggers that have the most `unbound` variables.
    fn join_triggers(
        &mut self,
        context: &mut MatchContext,
        partial: PartialInstance,
        unbound: VariableSet,
    ) {
        let count_unbound = |trigger: &Trigger| (trigger.variables & unbound).len();
        let useful = self
            .pattern
            .triggers()
            .iter()
            .enumerate()
            .filter(|&(index, trigger)| {
                partial.used_triggers & 1 << index == 0 && count_unbound(trigger) > 0
            });
        let restricted = useful
            .clone()
            .filter(|(_, trigger)| trigger.other_side.is_some());
        let unrestricted = useful.filter(|(_, trigger)| trigger.other_side.is_none());
        let max_count = unrestricted
            .clone()
            .map(|(_, trigger)| count_unbound(trigger))
            .max();
        let best_unrestricted = unrestricted
            .filter(|(_, trigger)| Some(count_unbound(trigger)) == max_count)
            .take(MAX_JOINS);

        let mut joined = partial.add_delay(context.mode.join_delay);
        for (trigger_index, trigger) in restricted.chain(best_unrestricted) {
            joined.used_triggers |= 1 << trigger_index;
            self.extend_by_matching(context, trigger, 0, joined);
        }
    }

    fn push_instance(&mut self, context: &mut MatchContext, partial: PartialInstance) {
        context.tableau.add_ticks(PUSH_TICKS);
        let fingerprint = self.compute_fingerprint(context, partial.bound);
        let generator = &mut *self.generator;
        let noise = context.mode.noise * hash_to_unit_interval(fingerprint, generator.seed);
        let cost = partial.cost.add_delay(noise);
        if !context.queue.is_within_threshold(cost) || !generator.fingerprints.insert(fingerprint) {
            return;
        }
        let origin = context.tableau.origin(partial.anchor);
        let cost = cost.add_delay(
            generator
                .guide
                .compute_bigram_shift(self.start.pattern, origin),
        );
        let instance_count = generator
            .scorer
            .get_instance_count_bucket(self.start.pattern);
        let mut instance = Instance {
            pattern: self.start.pattern,
            first_trigger_index: self.start.trigger_index,
            substitution: Substitution {
                types: context.bindings.iter_ground_types(partial.bound).collect(),
                terms: context.bindings.iter_terms(partial.bound).collect(),
            },
            anchor: partial.anchor,
            attributes: InstanceAttributes::measure(
                context,
                self.pattern,
                &partial,
                instance_count,
            ),
            network_shift: partial.network_shift,
        };
        let source = generator.make_source(context.tableau);
        let match_shift = generator.scorer.compute_match_shift(source, &instance);
        instance.network_shift += match_shift;
        context
            .queue
            .push(Command::Instantiate(instance), cost.add_delay(match_shift));
    }

    fn compute_fingerprint(&self, context: &MatchContext, bound: VariableSet) -> u64 {
        let terms = context.bindings.iter_terms(bound);
        let types = context.bindings.iter_ground_types(bound);
        compute_fingerprint(context.tableau, self.start.pattern, terms, types)
    }
}

/// Returns a hash of an instance that is the same for values that are equal on the branch.
fn compute_fingerprint(
    tableau: &Tableau,
    pattern: PatternId,
    terms: impl Iterator<Item = Option<Term>>,
    types: impl Iterator<Item = Type>,
) -> u64 {
    let mut hash = pattern.index() as u64;
    for term in terms {
        // An unbound variable is 0, a class is odd, and a term outside the e-graph is even.
        let code = term.map_or(0, |term| match tableau.find_node(term) {
            Some(node) => 1 + 2 * tableau.root(node).index() as u64,
            None => 2 + 2 * term.index() as u64,
        });
        hash = combine_hash(hash, code);
    }
    for ty in types {
        hash = combine_hash(hash, ty.to_u32().into());
    }
    hash
}

/// Returns a pseudorandom number in `[0, 1)` that depends only on `value` and `seed`.
fn hash_to_unit_interval(value: u64, seed: u64) -> f32 {
    let mantissa = combine_hash(value, seed) >> (u64::BITS - f32::MANTISSA_DIGITS);
    mantissa as f32 / (1_u32 << f32::MANTISSA_DIGITS) as f32
}
