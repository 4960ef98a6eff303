//! Adds the instances of the tableau's steps as the search makes and instantiates them.

use super::instances::{GroundInstances, GroundRefutation};
use crate::engines::connection::context::StepContext;
use crate::engines::connection::encoding::SignedAtom;
use crate::engines::connection::ids::{ContrapositiveId, NodeId, PositionId};
use crate::engines::connection::matrix::{HeadKey, Matrix};
use crate::engines::connection::mode::Mode;
use crate::engines::connection::positions::PositionStack;
use crate::engines::connection::ranking::{Guide, TermWeights};
use crate::engines::connection::substitution::{OffsetTerm, Substitution};
use crate::engines::connection::tableau::{Node, OpenLiteral, Step};
use crate::engines::connection::terms::TermId;

/// The fixed cost that is assumed for one congruence check when the next one is scheduled.
const CONGRUENCE_CHECK_OVERHEAD_TICKS: u64 = 500;

/// Identifies one application of a step. Another step at the same node has another epoch.
#[derive(Clone, Copy)]
struct StepStamp {
    node: NodeId,
    epoch: u64,
}

struct NodeState {
    /// The goal's atom when the node was created, as a term of the instances.
    goal_atom: TermId,
    /// The epoch in which the node's step was applied.
    epoch: u64,
    /// The step since which this node's instances are ground, and so cannot change.
    grounded_by: Option<StepStamp>,
}

pub struct Grounder<'a> {
    instances: GroundInstances<'a>,
    term_weights: TermWeights<'a>,
    /// The state of each node of the tableau, and possibly of some removed nodes after those.
    node_states: Vec<NodeState>,
    /// The mode's delay factor, or 0 if the model is never checked against equality.
    congruence_delay_factor: u64,
    next_congruence_check_ticks: u64,
}

impl<'a> Grounder<'a> {
    pub fn new(matrix: &'a Matrix, mode: &Mode, guide: Option<&'a Guide>, seed: u64) -> Self {
        Self {
            instances: GroundInstances::new(matrix, mode.ground_variables, seed),
            term_weights: TermWeights::new(matrix, guide, mode.edge_power),
            node_states: Vec::new(),
            congruence_delay_factor: if matrix.has_equations() {
                mode.congruence_delay_factor
            } else {
                0
            },
            next_congruence_check_ticks: 0,
        }
    }

    pub fn instances(&self) -> &GroundInstances<'a> {
        &self.instances
    }

    pub fn instances_mut(&mut self) -> &mut GroundInstances<'a> {
        &mut self.instances
    }

    pub fn into_instances(self) -> GroundInstances<'a> {
        self.instances
    }

    /// Returns the atom of `node` when it was created, as a term of the instances.
    pub fn goal_atom(&self, node: NodeId) -> TermId {
        self.node_states[node.index()].goal_atom
    }

    /// Returns the weight of a term of the instances.
    pub fn compute_weight(&mut self, term: TermId) -> f32 {
        self.term_weights
            .compute_weight(self.instances.terms(), term)
    }

    /// Adds the instance of the start clause of a new tableau.
    pub fn record_start(&mut self, context: &StepContext) {
        self.instances.advance_epoch();
        add_start_instance(&mut self.instances, context);
    }

    /// Registers the new `node`. Returns false if its `goal` is ground and false in the model: its
    /// branch then does not describe the model, and needs no step.
    #[inline(never)]
    pub fn record_goal(
        &mut self,
        substitution: &Substitution,
        node: NodeId,
        goal: OpenLiteral,
    ) -> bool {
        let atom = self.instances.ground_term(substitution, goal.atom);
        self.node_states.truncate(node.index());
        debug_assert_eq!(self.node_states.len(), node.index());
        self.node_states.push(NodeState {
            goal_atom: atom,
            epoch: 0,
            grounded_by: None,
        });
        let is_positive = goal.key.is_positive();
        !atom.is_ground()
            || self
                .instances
                .evaluate_literal(SignedAtom { atom, is_positive })
    }

    /// Adds the instances of the step that has just been applied at the newest node, `node`. If
    /// that step `has_instantiated` older variables, also adds those of the earlier steps.
    #[inline(never)]
    pub fn record_step(
        &mut self,
        context: &mut StepContext,
        positions: &PositionStack,
        node: NodeId,
        has_instantiated: bool,
    ) {
        let epoch = self.instances.advance_epoch();
        self.node_states.truncate(node.index() + 1);
        self.node_states[node.index()].epoch = epoch;
        self.node_states[node.index()].grounded_by = None;
        let mut first_index = node.index();
        if has_instantiated {
            add_start_instance(&mut self.instances, context);
            first_index = 0;
        }
        for index in first_index..=node.index() {
            if self.node_states[index]
                .grounded_by
                .is_some_and(|stamp| self.is_current(stamp))
            {
                continue;
            }
            let is_ground =
                add_step_instances(&mut self.instances, context, positions, NodeId::new(index));
            if is_ground {
                self.node_states[index].grounded_by = Some(StepStamp { node, epoch });
            }
        }
    }

    /// Returns true if the search has not backtracked over the step with this `stamp`.
    fn is_current(&self, stamp: StepStamp) -> bool {
        self.node_states
            .get(stamp.node.index())
            .is_some_and(|state| state.epoch == stamp.epoch)
    }

    /// Runs the congruence check and the CDCL solver if they are due at `current_ticks`, and adds
    /// all the work since the last call to `ticks`. Returns true if the instances are refuted.
    #[inline(never)]
    pub fn try_refute(&mut self, current_ticks: u64, ticks: &mut u64) -> bool {
        if self.congruence_delay_factor > 0 && current_ticks >= self.next_congruence_check_ticks {
            let check_ticks =
                self.instances.add_congruence_lemmas() + CONGRUENCE_CHECK_OVERHEAD_TICKS;
            self.next_congruence_check_ticks =
                current_ticks + check_ticks * self.congruence_delay_factor;
        }
        let is_refuted = self.instances.try_refute(current_ticks);
        *ticks += self.instances.take_ticks();
        is_refuted
    }
}

/// Returns a refutation of the instances in the closed tableau of `context`, or `None` if one of
/// its branches is closed only relative to the SAT model.
pub fn refute_closed_tableau<'a>(
    context: &mut StepContext<'a>,
    positions: &PositionStack,
) -> Option<Box<GroundRefutation<'a>>> {
    let nodes = context.tableau.nodes();
    if nodes
        .iter()
        .any(|node| matches!(node.step, Step::None | Step::GroundMatch(_)))
    {
        return None;
    }
    let node_count = nodes.len();
    let mut instances = GroundInstances::new(context.matrix, true, 0);
    instances.advance_epoch();
    add_start_instance(&mut instances, context);
    for index in 0..node_count {
        add_step_instances(&mut instances, context, positions, NodeId::new(index));
    }
    let is_satisfiable = instances.solve_without_limit();
    assert!(
        !is_satisfiable,
        "the instances of a closed tableau with {node_count} nodes are satisfiable"
    );
    Some(instances.into_refutation())
}

fn add_start_instance(instances: &mut GroundInstances, context: &StepContext) {
    instances.add_instance(&context.substitution, context.tableau.start_clause(), 0);
}

/// Adds the instances that the step at `node` needs. Returns true if they are all ground.
fn add_step_instances(
    instances: &mut GroundInstances,
    context: &mut StepContext,
    positions: &PositionStack,
    node: NodeId,
) -> bool {
    let Node {
        goal,
        step,
        clause_offset,
        ..
    } = context.tableau[node];
    let matrix = context.matrix;
    match step {
        Step::None | Step::Reduction | Step::GroundMatch(_) => true,
        Step::Extension(contrapositive) => add_clause_instance(
            instances,
            context,
            node,
            contrapositive,
            goal.key.complement(),
            goal.atom,
        ),
        Step::ClauseRewrite {
            contrapositive,
            position,
        } => {
            let target = positions[position].term;
            let key = HeadKey::of_term(matrix.terms().functor(target.id));
            let is_clause_ground =
                add_clause_instance(instances, context, node, contrapositive, key, target);
            let equation =
                OffsetTerm::new(matrix[matrix[contrapositive].literal].atom, clause_offset);
            let is_lemma_ground =
                add_rewrite_lemma(instances, context, positions, node, equation, position);
            is_clause_ground && is_lemma_ground
        }
        Step::BranchRewrite {
            equation, position, ..
        } => {
            let equation = context.tableau[equation].goal.atom;
            add_rewrite_lemma(instances, context, positions, node, equation, position)
        }
    }
}

/// Adds the instance of the clause that is attached at `node`, whose `contrapositive` was retrieved
/// with `key` for `target`. Returns true if it is ground.
fn add_clause_instance(
    instances: &mut GroundInstances,
    context: &mut StepContext,
    node: NodeId,
    contrapositive: ContrapositiveId,
    key: HeadKey,
    target: OffsetTerm,
) -> bool {
    let StepContext {
        matrix,
        tableau,
        substitution,
        ranker,
        ..
    } = context;
    let clause = matrix[matrix[contrapositive].literal].clause;
    let status = instances.add_instance(substitution, clause, tableau[node].clause_offset);
    if status.is_new {
        let query = ranker.make_query(substitution, key, target, tableau[node].goal.source);
        let path = tableau.path(node).map(|ancestor| ancestor.goal.source);
        instances.record_first_use(contrapositive, query, path);
    }
    status.is_ground
}

/// Adds the lemma for the rewriting step at `node`. Returns true if it is ground.
fn add_rewrite_lemma(
    instances: &mut GroundInstances,
    context: &StepContext,
    positions: &PositionStack,
    node: NodeId,
    equation: OffsetTerm,
    position: PositionId,
) -> bool {
    let original = context.tableau[positions[position].node].goal;
    let rewritten_atom = context.tableau[node].rewritten_atom;
    instances.add_rewrite_lemma(
        &context.substitution,
        original.atom,
        equation,
        rewritten_atom,
        original.key.is_positive(),
    )
}
