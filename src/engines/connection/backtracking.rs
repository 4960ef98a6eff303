//! Depth-first search for a closed tableau, from one start clause and under one cost bound.
//!
//! The search is an iterative version of leanCoP's Prolog program. It selects an open literal,
//! checks regularity and lemmas, and creates a choice point that enumerates the goal's reductions
//! and then its other steps. Restricted backtracking removes choice points when a goal is closed.

use super::alternatives::{Alternative, AlternativeStack};
use super::context::StepContext;
use super::cost_bound::CostBound;
use super::ground::{GroundInstances, GroundRefutation, Grounder, refute_closed_tableau};
use super::ids::{ClauseId, NodeId};
use super::matrix::Matrix;
use super::mode::{Cut, Equality, GoalOrder, Mode};
use super::positions::PositionStack;
use super::ranking::{Guide, Ranker};
use super::steps::lookahead::LookAhead;
use super::steps::reduction::ReductionCursor;
use super::steps::{extension, ground_matching, lemma, rewriting};
use super::substitution::{Checkpoint, Substitution};
use super::tableau::{Node, OpenGoals, OpenLiteral, Step, Tableau};
use crate::logic::Incompleteness;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const START_TICKS: u64 = 4;
const SELECT_GOAL_TICKS: u64 = 3;
const TRY_STEP_TICKS: u64 = 2;
const CLOSE_GOAL_TICKS: u64 = 1;

/// Why [`BacktrackingSearch::run`] has returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableauStatus {
    Closed,
    /// No choice point is left.
    Failed,
    /// The ground instances are unsatisfiable.
    InstancesRefuted,
    Paused,
}

/// The result of selecting a goal.
enum Selection {
    /// The goal has a new choice point.
    NeedsStep,
    /// The goal is closed without a step, and these are its siblings.
    Closed(OpenGoals),
    /// The tableau violates regularity.
    Irregular,
}

/// The untried steps of a node, and the state to restore before each of them.
struct ChoicePoint {
    node: NodeId,
    checkpoint: Checkpoint,
    open_literal_count: u32,
    position_count: u32,
    tableau_cost: f32,
    reductions: ReductionCursor,
    /// Whether the alternatives have been listed, which happens after the last reduction.
    has_alternatives: bool,
    /// The range of the untried alternatives in the alternative stack.
    next_alternative: u32,
    alternative_end: u32,
}

pub struct BacktrackingSearch<'a> {
    context: StepContext<'a>,
    choice_points: Vec<ChoicePoint>,
    alternatives: AlternativeStack,
    positions: PositionStack,
    lookahead: LookAhead,
    grounder: Option<Box<Grounder<'a>>>,
    random: Xoshiro256PlusPlus,
    /// The literals to close next, or `None` if the search must backtrack.
    next_goals: Option<OpenGoals>,
    /// The total cost of the steps in the tableau.
    tableau_cost: f32,
    inference_count: u64,
}

impl<'a> BacktrackingSearch<'a> {
    pub fn new(matrix: &'a Matrix, mode: &'a Mode, guide: Option<&'a Guide>, seed: u64) -> Self {
        let guide = guide.filter(|_| mode.learned_weight > 0.0);
        Self {
            context: StepContext {
                matrix,
                mode,
                tableau: Tableau::default(),
                substitution: Substitution::new(matrix.terms()),
                ranker: Ranker::new(matrix, mode, guide),
                bound: CostBound::new(mode.closed_cost_fraction),
                ticks: 0,
            },
            choice_points: Vec::new(),
            alternatives: AlternativeStack::default(),
            positions: PositionStack::default(),
            lookahead: LookAhead::new(mode),
            grounder: mode
                .grounding
                .then(|| Box::new(Grounder::new(matrix, mode, guide, seed))),
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            next_goals: None,
            tableau_cost: 0.0,
            inference_count: 0,
        }
    }

    #[inline]
    pub fn ticks(&self) -> u64 {
        self.context.ticks + self.context.ranker.ticks()
    }

    /// Returns the number of extensions, rewriting steps and ground matches so far.
    pub fn inference_count(&self) -> u64 {
        self.inference_count
    }

    /// Returns the reasons for which steps have been omitted that no higher bound would admit.
    pub fn incompleteness(&self) -> Incompleteness {
        self.alternatives.incompleteness() | self.context.substitution.incompleteness()
    }

    pub fn bound_mut(&mut self) -> &mut CostBound {
        &mut self.context.bound
    }

    pub fn random_mut(&mut self) -> &mut Xoshiro256PlusPlus {
        &mut self.random
    }

    pub fn instances(&self) -> Option<&GroundInstances<'a>> {
        self.grounder.as_ref().map(|grounder| grounder.instances())
    }

    /// Discards the ground instances. The next call must be to [`Self::start_tableau`].
    pub fn clear_instances(&mut self) {
        let StepContext {
            matrix,
            mode,
            ranker,
            ..
        } = &self.context;
        let grounder = Grounder::new(matrix, mode, ranker.guide(), self.random.random());
        self.grounder = Some(Box::new(grounder));
    }

    /// Returns the proof after [`TableauStatus::InstancesRefuted`], and stops grounding.
    pub fn take_instance_refutation(&mut self) -> Option<Box<GroundRefutation<'a>>> {
        Some(self.grounder.take()?.into_instances().into_refutation())
    }

    /// Returns the proof after [`TableauStatus::Closed`], unless a branch relies on the SAT model.
    pub fn extract_tableau_refutation(&mut self) -> Option<Box<GroundRefutation<'a>>> {
        refute_closed_tableau(&mut self.context, &self.positions)
    }

    /// Discards the tableau, and starts a new one from `clause` at this `cost`.
    pub fn start_tableau(&mut self, clause: ClauseId, cost: f32) {
        let StepContext {
            matrix,
            tableau,
            substitution,
            ticks,
            ..
        } = &mut self.context;
        *ticks += START_TICKS;
        substitution.rollback(Checkpoint::default());
        substitution.allocate_variables(matrix[clause].variable_count);
        self.next_goals = Some(tableau.restart(matrix, clause, cost));
        self.tableau_cost = cost;
        self.choice_points.clear();
        self.alternatives.truncate(0);
        self.positions.truncate(0);
        if let Some(grounder) = &mut self.grounder {
            grounder.record_start(&self.context);
        }
    }

    /// Searches until [`Self::ticks`] reaches `tick_limit`. Only a paused search can be resumed.
    #[inline(never)]
    pub fn run(&mut self, tick_limit: u64) -> TableauStatus {
        // A local variable, and one call site for each inlined function, keep this in registers.
        let mut next_goals = self.next_goals;
        while self.ticks() < tick_limit {
            let current_ticks = self.ticks();
            if let Some(grounder) = &mut self.grounder
                && grounder.try_refute(current_ticks, &mut self.context.ticks)
            {
                return TableauStatus::InstancesRefuted;
            }
            let must_backtrack = match next_goals {
                None => true,
                Some(goals) if goals.is_empty() => {
                    if goals.parent == NodeId::NONE {
                        return TableauStatus::Closed;
                    }
                    next_goals =
                        Some(self.close_node(goals.parent, self.context.mode.extension_cut));
                    continue;
                }
                Some(goals) => match self.select_goal(goals) {
                    Selection::NeedsStep => false,
                    Selection::Irregular => true,
                    Selection::Closed(siblings) => {
                        next_goals = Some(siblings);
                        continue;
                    }
                },
            };
            if must_backtrack && !self.backtrack() {
                return TableauStatus::Failed;
            }
            next_goals = self.apply_next_step();
        }
        self.next_goals = next_goals;
        TableauStatus::Paused
    }

    /// Selects one of `goals`, and gives it a node and a choice point if it needs a step.
    #[inline(always)]
    fn select_goal(&mut self, mut goals: OpenGoals) -> Selection {
        let StepContext {
            tableau,
            substitution,
            ticks,
            ..
        } = &mut self.context;
        *ticks += SELECT_GOAL_TICKS;
        for &literal in tableau.open_literals(&goals) {
            if lemma::find_on_path(tableau, substitution, &goals, literal, ticks).is_some() {
                return Selection::Irregular;
            }
        }

        let index = self.choose_goal_index(&goals);
        let StepContext {
            tableau,
            substitution,
            ticks,
            ..
        } = &mut self.context;
        let goal = tableau.take_open_literal(&mut goals, index);
        if lemma::find_lemma(tableau, substitution, &goals, goal, ticks).is_some() {
            return Selection::Closed(goals);
        }
        let node = tableau.push_node(goal, goals, self.choice_points.len() as u32);
        if let Some(grounder) = &mut self.grounder
            && !grounder.record_goal(substitution, node, goal)
        {
            return Selection::Closed(goals);
        }
        self.choice_points.push(ChoicePoint {
            node,
            checkpoint: substitution.checkpoint(),
            open_literal_count: tableau.open_literal_count(),
            position_count: self.positions.len(),
            tableau_cost: self.tableau_cost,
            reductions: ReductionCursor::new(goal, &goals),
            has_alternatives: false,
            next_alternative: self.alternatives.len(),
            alternative_end: self.alternatives.len(),
        });
        Selection::NeedsStep
    }

    /// Returns the index in `goals` of the literal to close first.
    #[inline(always)]
    fn choose_goal_index(&mut self, goals: &OpenGoals) -> u32 {
        let StepContext {
            mode,
            tableau,
            substitution,
            ranker,
            ..
        } = &mut self.context;
        if goals.len() == 1 {
            return 0;
        }
        match mode.goal_order {
            GoalOrder::Written => 0,
            GoalOrder::Shuffled => self.random.random_range(0..goals.len()),
            GoalOrder::Fewest => {
                let literals = tableau.open_literals(goals);
                let count_candidates = |&index: &u32| {
                    extension::count_candidates(ranker, substitution, literals[index as usize])
                };
                (0..goals.len())
                    .min_by_key(count_candidates)
                    .expect("a literal is open")
            }
        }
    }

    /// Restores the state of the newest choice point. Returns false if there is none.
    #[inline(always)]
    fn backtrack(&mut self) -> bool {
        let Some(choice_point) = self.choice_points.last() else {
            return false;
        };
        self.context
            .tableau
            .truncate(choice_point.node, choice_point.open_literal_count);
        self.context.substitution.rollback(choice_point.checkpoint);
        self.alternatives.truncate(choice_point.alternative_end);
        self.positions.truncate(choice_point.position_count);
        self.tableau_cost = choice_point.tableau_cost;
        true
    }

    #[inline(always)]
    fn newest_choice_point(&mut self) -> &mut ChoicePoint {
        self.choice_points.last_mut().expect("a goal is selected")
    }

    /// Applies the next step of the newest choice point, and returns the literals to close after
    /// it. If no step is left, removes the choice point and returns `None`.
    #[inline(always)]
    fn apply_next_step(&mut self) -> Option<OpenGoals> {
        let StepContext {
            mode,
            tableau,
            substitution,
            ticks,
            ..
        } = &mut self.context;
        let choice_point = self.choice_points.last_mut().expect("a goal is selected");
        let node = choice_point.node;
        debug_assert_eq!(node.index() + 1, tableau.nodes().len());
        let reductions = &mut choice_point.reductions;
        if !reductions.is_exhausted()
            && reductions.apply_next(mode, tableau, substitution, tableau[node].goal, ticks)
        {
            let cut = if mode.reduction_cut {
                Cut::Inclusive
            } else {
                Cut::None
            };
            self.record_step(node, Step::Reduction);
            return Some(self.close_node(node, cut));
        }
        if !choice_point.has_alternatives {
            self.list_alternatives(node);
        }
        let children = self.apply_next_alternative(node);
        if children.is_none() {
            self.choice_points.pop();
        }
        children
    }

    /// Lists the steps of the newest node other than reductions, in the order of trial.
    #[inline(never)]
    fn list_alternatives(&mut self, node: NodeId) {
        let Self {
            context,
            alternatives,
            positions,
            random,
            ..
        } = self;
        let mode = context.mode;
        let Node { goal, siblings, .. } = context.tableau[node];
        let budget = context
            .bound
            .compute_budget(siblings.branch_cost, self.tableau_cost);
        let start = alternatives.len();

        context.ranker.trim_cache();
        if self.lookahead.check_goal(context, goal, budget) {
            extension::push_alternatives(context, alternatives, node, budget);
        }
        // The extensions are in order of cost, unless they have path costs.
        let mut is_sorted = context.ranker.guide().is_none();
        if let Some(grounder) = &mut self.grounder {
            ground_matching::push_alternatives(context, grounder, alternatives, random, node);
            is_sorted = false;
        }
        if mode.equality == Equality::Rewriting
            && context.matrix.has_equations()
            && context.bound.try_admit(mode.rewrite_cost, budget)
        {
            rewriting::push_alternatives(context, positions, alternatives, node, budget);
            is_sorted = false;
        }
        if mode.noise > 0.0 {
            alternatives.add_noise(start, mode.noise, random);
            is_sorted = false;
        }
        if !is_sorted {
            alternatives.sort_and_prune(start, mode, &mut context.ticks);
        }

        let choice_point = self.choice_points.last_mut().expect("a goal is selected");
        debug_assert_eq!(choice_point.next_alternative, start);
        choice_point.has_alternatives = true;
        choice_point.alternative_end = alternatives.len();
        choice_point.position_count = positions.len();
    }

    /// Applies the first untried alternative of the newest node that succeeds, and returns the open
    /// literals that it creates.
    #[inline(always)]
    fn apply_next_alternative(&mut self, node: NodeId) -> Option<OpenGoals> {
        let ChoicePoint {
            checkpoint,
            tableau_cost,
            next_alternative,
            alternative_end,
            ..
        } = *self.newest_choice_point();
        let Node { goal, siblings, .. } = self.context.tableau[node];
        let mut children = OpenGoals {
            start: self.context.tableau.open_literal_count(),
            parent: node,
            path_keys: siblings.path_keys.with_key(goal.key),
            ..siblings
        };
        for index in next_alternative..alternative_end {
            let Alternative { step, cost, .. } = self.alternatives.get(index);
            self.context.ticks += TRY_STEP_TICKS;
            self.tableau_cost = tableau_cost + cost;
            children.branch_cost = siblings.branch_cost + cost;
            if self.try_step(step, goal, &children) {
                self.newest_choice_point().next_alternative = index + 1;
                self.record_step(node, step);
                children.end = self.context.tableau.open_literal_count();
                children.path_symbols = self
                    .context
                    .ranker
                    .extend_path_symbols(siblings.path_symbols, goal.source);
                return Some(children);
            }
            self.context.substitution.rollback(checkpoint);
        }
        None
    }

    /// Applies `step` to `goal`, and pushes the open literals of its `children`. After a failure,
    /// the caller must roll back the substitution.
    #[inline(always)]
    fn try_step(&mut self, step: Step, goal: OpenLiteral, children: &OpenGoals) -> bool {
        let context = &mut self.context;
        let matrix = context.matrix;
        let node = children.parent;
        let is_applied = match step {
            Step::Extension(id) => {
                let contrapositive = &matrix[id];
                let Some(offset) = extension::unify_contrapositive(
                    &mut context.substitution,
                    contrapositive,
                    goal.atom,
                ) else {
                    return false;
                };
                let budget = context
                    .bound
                    .compute_budget(children.branch_cost, self.tableau_cost);
                if !self.lookahead.check_side_literals(
                    context,
                    contrapositive,
                    offset,
                    children,
                    budget,
                ) {
                    // Without look-ahead, this extension would have been made and then undone.
                    self.inference_count += 1;
                    return false;
                }
                context.tableau[node].clause_offset = offset;
                extension::push_side_literals(matrix, &mut context.tableau, contrapositive, offset);
                true
            }
            Step::ClauseRewrite {
                contrapositive,
                position,
            } => rewriting::apply_clause_rewrite(
                context,
                &self.positions,
                node,
                &matrix[contrapositive],
                position,
            ),
            Step::BranchRewrite {
                equation,
                is_flipped,
                position,
            } => rewriting::apply_branch_rewrite(
                context,
                &self.positions,
                node,
                equation,
                is_flipped,
                position,
            ),
            Step::GroundMatch(atom) => {
                let grounder = self
                    .grounder
                    .as_ref()
                    .expect("a ground match has a grounder");
                let ground_terms = grounder.instances().terms();
                let StepContext {
                    substitution,
                    ticks,
                    ..
                } = context;
                ground_matching::apply_match(
                    matrix,
                    ground_terms,
                    substitution,
                    goal.atom,
                    atom,
                    ticks,
                )
            }
            Step::None | Step::Reduction => {
                unreachable!("{step:?} is not listed as an alternative")
            }
        };
        self.inference_count += u64::from(is_applied);
        is_applied
    }

    /// Stores the `step` that has been applied at the newest node, and grounds it.
    #[inline(always)]
    fn record_step(&mut self, node: NodeId, step: Step) {
        self.context.tableau[node].step = step;
        if let Some(grounder) = &mut self.grounder {
            let choice_point = self.choice_points.last().expect("a goal is selected");
            let has_instantiated = self
                .context
                .substitution
                .has_instantiated_since(choice_point.checkpoint);
            grounder.record_step(&mut self.context, &self.positions, node, has_instantiated);
        }
    }

    /// Applies `cut` to the closed node `id`, and returns its siblings with it as their last lemma.
    #[inline(always)]
    fn close_node(&mut self, id: NodeId, cut: Cut) -> OpenGoals {
        self.context.ticks += CLOSE_GOAL_TICKS;
        let node = &self.context.tableau[id];
        let index = node.choice_point_index as usize;
        debug_assert_eq!(self.choice_points[index].node, id);
        // If closing the goal has instantiated no older variable, then no other way of closing it
        // could help the remaining goals, so this cut preserves completeness.
        if cut == Cut::Inclusive
            || !self
                .context
                .substitution
                .has_instantiated_since(self.choice_points[index].checkpoint)
        {
            self.choice_points.truncate(index);
        } else if cut == Cut::Exclusive {
            self.choice_points.truncate(index + 1);
        }
        OpenGoals {
            last_lemma: id,
            lemma_keys: node.siblings.lemma_keys.with_key(node.goal.key),
            ..node.siblings
        }
    }
}
