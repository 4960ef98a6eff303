//! The inputs of the command network that depend on the branch on which an instance was generated.

use super::inputs::Feature;
use crate::engines::common::egraph::NodeId;
use crate::engines::common::feature_values::{quantize, to_bucket};
use crate::engines::tableau::instances::{MatchContext, PartialInstance};
use crate::engines::tableau::pattern::PatternClause;
use crate::engines::tableau::rule::Ancestry;
use crate::guidance::GraphBuilder;

/// The values of `anchor_class` for an atom. Smaller ones are buckets of the size of a class.
const FALSE_CLASS: u32 = 14;
const TRUE_CLASS: u32 = 15;

/// The fields are quantized to the values of features.
#[derive(Clone, Copy, Debug, Default)]
pub struct InstanceAttributes {
    /// The bucket of the number of earlier instances of the pattern clause.
    pub instance_count: u8,
    pub ancestry: Ancestry,
    generation: u8,
    delay: u8,
    new_term_count: u8,
    unassigned_count: u8,
    step_count: u8,
    anchor_class: u8,
    anchor_parent_count: u8,
    min_value_generation: u8,
    is_guessed: bool,
    is_partial: bool,
    is_equal_to_goal_term: bool,
}

impl InstanceAttributes {
    pub fn measure(
        context: &MatchContext,
        pattern: &PatternClause,
        partial: &PartialInstance,
        instance_count: u8,
    ) -> Self {
        let tableau = &*context.tableau;
        let root = tableau.root(partial.anchor);
        let members = context.index.get_class_members(root);
        let anchor_class = match root {
            NodeId::FALSE => FALSE_CLASS,
            NodeId::TRUE => TRUE_CLASS,
            _ => to_bucket(members.len() as u32).min(FALSE_CLASS - 1),
        };
        let value_nodes = context
            .bindings
            .iter_terms(partial.bound)
            .filter_map(|value| tableau.find_node(value?));
        let min_value_generation = value_nodes
            .map(|node| tableau.generation(node))
            .fold(f32::INFINITY, f32::min);
        let universal = &tableau.universals()[pattern.universal().index()];
        let ancestry = universal
            .provenance
            .ancestry
            .combine(tableau.ancestry(partial.anchor));
        let to_byte = |value: u32| value.min(u8::MAX.into()) as u8;
        Self {
            instance_count,
            generation: to_byte(quantize(partial.cost.generation.sqrt(), 0.0, 0.15)),
            delay: to_byte(quantize(
                partial.cost.delay - partial.network_shift,
                -1.0,
                0.35,
            )),
            new_term_count: to_byte(to_bucket(partial.new_term_count)),
            unassigned_count: partial.unassigned_literal_count,
            ancestry,
            step_count: to_byte(partial.step_index as u32),
            anchor_class: to_byte(anchor_class),
            anchor_parent_count: to_byte(to_bucket(
                context.index.get_class_parents(root).len() as u32
            )),
            min_value_generation: to_byte(quantize(min_value_generation.sqrt(), 0.0, 0.15)),
            is_guessed: partial.is_guessed,
            is_partial: !pattern.free_variables().is_subset(partial.bound),
            is_equal_to_goal_term: members
                .first()
                .is_some_and(|&oldest| tableau.generation(oldest) == 0.0),
        }
    }

    pub(super) fn add_features(self, builder: &mut GraphBuilder) {
        for (feature, value) in [
            (Feature::InstanceCount, self.instance_count),
            (Feature::Generation, self.generation),
            (Feature::Delay, self.delay),
            (Feature::NewTermCount, self.new_term_count),
            (Feature::AnchorParentCount, self.anchor_parent_count),
            (Feature::ValueGeneration, self.min_value_generation),
        ] {
            builder.add_feature(feature, value.into());
        }
        for (feature, value, flag) in [
            (
                Feature::UnassignedCount,
                self.unassigned_count,
                self.is_partial,
            ),
            (
                Feature::Depth,
                self.ancestry.depth,
                self.ancestry.is_from_goal,
            ),
            (Feature::StepCount, self.step_count, self.is_guessed),
            (
                Feature::AnchorClass,
                self.anchor_class,
                self.is_equal_to_goal_term,
            ),
        ] {
            builder.add_flagged_feature(feature, value.into(), flag);
        }
    }
}
