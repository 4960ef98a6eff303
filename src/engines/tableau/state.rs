//! The state of a search, and the two halves of a round: generating the commands for an open branch
//! and running them.

use super::bounds::RoundBounds;
use super::branch::Branch;
use super::choice::{build_choice_clause, push_choice_commands};
use super::compile::compile_patterns;
use super::formulas::Tableau;
use super::guide::Guide;
use super::ids::{InstanceId, PatternId, RuleId, UniversalId};
use super::instances::{InstanceGenerator, InstantiationCaches, MatchContext, MatchWatermarks};
use super::mating::push_mating_commands;
use super::mode::Mode;
use super::network::{CommandScorer, EncodingSource};
use super::pattern::PatternClause;
use super::proof::TableauProof;
use super::queue::{Command, CommandQueue, Cost, ExecutedInstance, Instance};
use super::rule::{Ancestry, ClauseJustification, Origin, Provenance, TRUE_LITERAL};
use super::statements::StatementTable;
use super::term_index::TermIndex;
use super::variables::Substitution;
use crate::engines::SearchInput;
use crate::engines::common::egraph::NodeId;
use crate::engines::common::sat::Theory;
use crate::logic::{Formula, Problem};
use crate::premises::DerivedLiterals;
use crate::prepare::{IntroducedSymbols, SignedFormula};
use ahash::{HashMap, HashSet};
use std::ops::Range;

const INPUT_TERM_TICKS: u64 = 10;
const COMPILATION_TICKS: u64 = 100;
const COMPILED_NODE_TICKS: u64 = 30;
const INSTANCE_TICKS: u64 = 40;
const INSTANCE_NEW_TERM_TICKS: u64 = 10;

pub struct SearchState<'a> {
    problem: &'a Problem,
    mode: &'a Mode,
    seed: u64,
    guide: Guide<'a>,
    scorer: CommandScorer<'a>,
    tableau: Tableau,
    statements: StatementTable,
    patterns: Vec<PatternClause>,
    /// For each universal formula that has been compiled, its indices in `patterns`.
    pattern_ranges: Vec<Option<Range<usize>>>,
    instances: Vec<ExecutedInstance>,
    rules_by_instance: HashMap<(PatternId, Substitution), RuleId>,
    /// The choice and description terms whose axioms have been added.
    processed_choice_nodes: HashSet<NodeId>,
    caches: InstantiationCaches,
    bounds: RoundBounds,
    watermarks: MatchWatermarks,
}

impl<'a> SearchState<'a> {
    /// Preprocesses the problem, and processes the statements that are not deferred.
    pub fn new(input: SearchInput<'a>, mode: &'a Mode, seed: u64) -> Self {
        let problem = input.problem;
        let guide = Guide::new(input.bank, problem, mode, input.model);
        let mut bank = input.bank.clone();
        let mut introduced_symbols = IntroducedSymbols::new(&mut bank, problem);
        let mut statements = StatementTable::new(&mut bank, problem, &mut introduced_symbols, mode);
        let mut tableau = Tableau::new(bank, introduced_symbols, problem.dialect);
        tableau.add_ticks(INPUT_TERM_TICKS * tableau.bank().term_count() as u64);
        statements.schedule_statements(&mut tableau, problem, mode, &guide);
        Self {
            problem,
            mode,
            seed,
            guide,
            scorer: CommandScorer::new(&tableau, problem, mode, input.model),
            tableau,
            statements,
            patterns: Vec::new(),
            pattern_ranges: Vec::new(),
            instances: Vec::new(),
            rules_by_instance: HashMap::default(),
            processed_choice_nodes: HashSet::default(),
            watermarks: MatchWatermarks::default(),
            caches: InstantiationCaches::new(problem.dialect),
            bounds: RoundBounds::new(mode),
        }
    }

    pub fn ticks(&self) -> u64 {
        self.tableau.total_ticks()
    }

    pub fn is_exhausted(&self) -> bool {
        self.bounds.is_exhausted()
    }

    /// Returns whether the tableau has an open branch, or `None` if the SAT solver is undecided.
    pub fn find_open_branch(&mut self) -> Option<bool> {
        self.tableau.solve()
    }

    /// Returns the proof. [`Self::find_open_branch`] must have returned `Some(false)`.
    pub fn extract_proof(&mut self) -> TableauProof<'_> {
        TableauProof::new(
            self.problem,
            &self.guide,
            &mut self.tableau,
            &mut self.statements,
            &self.patterns,
            &self.instances,
        )
    }

    /// Returns the oldest atomic literals of the open branch that was just found.
    pub fn list_branch_literals(&mut self) -> DerivedLiterals {
        let branch = Branch::from_model(&mut self.tableau);
        self.tableau.egraph_mut().pop_level();
        let parts = self.tableau.as_parts();
        let is_atomic = |&(formula, _): &SignedFormula| {
            matches!(
                parts.bank.view_formula(formula),
                Formula::Atom | Formula::Equal(..)
            )
        };
        let literals = branch
            .iter_literals()
            .map(|literal| (parts.atoms[literal.variable()], literal.is_positive()))
            .filter(is_atomic)
            .take(DerivedLiterals::MAX_COUNT)
            .collect();
        DerivedLiterals {
            bank: parts.bank.clone(),
            literals,
        }
    }

    /// Runs the best commands for the open branch that was just found, and returns their number.
    pub fn run_round(&mut self) -> u64 {
        let mode = self.mode;
        self.watermarks.start_round(mode.full_round_interval);
        let branch = Branch::from_model(&mut self.tableau);
        let index = TermIndex::new(&mut self.tableau, &branch);
        let extra_capacity = (mode.batch_size_per_term * index.nodes().len() as f32) as usize;
        let capacity = mode.base_batch_size as usize + extra_capacity;
        let mut queue = CommandQueue::new(
            capacity,
            self.bounds.priority_threshold(),
            mode.generation_weight,
        );

        for &statement in self.statements.deferred() {
            queue.push(
                Command::ProcessStatement(statement),
                self.statements.cost(statement),
            );
        }
        push_choice_commands(
            &self.tableau,
            &index,
            mode,
            &self.processed_choice_nodes,
            &mut queue,
        );
        push_mating_commands(&mut self.tableau, &index, mode, &mut queue);
        let exceeded_tick_budget = self.push_instance_commands(&branch, &index, &mut queue);
        self.tableau.egraph_mut().pop_level();

        let mut command_count = 0;
        while let Some((command, cost)) = queue.pop() {
            if self.try_run_command(command, cost, &queue) {
                command_count += 1;
            }
        }
        self.tableau.add_ticks(self.scorer.take_ticks());
        if !self.watermarks.is_incremental() {
            let fill_ratio = command_count as f32 / capacity as f32;
            self.bounds
                .update(mode, queue.threshold(), fill_ratio, exceeded_tick_budget);
        }
        command_count
    }

    /// Pushes instances of the branch's universal formulas. Returns true if a pattern clause
    /// exceeded its tick budget.
    fn push_instance_commands(
        &mut self,
        branch: &Branch,
        index: &TermIndex,
        queue: &mut CommandQueue,
    ) -> bool {
        let mut eligible_patterns = Vec::new();
        for &universal in branch.universals() {
            let cost = self.get_base_cost(universal);
            if queue.is_within_threshold(cost) {
                eligible_patterns.push((self.get_or_compile_patterns(universal), cost));
            }
        }
        let tick_budget = self.bounds.compute_tick_budget(index.nodes().len());
        let mut context = MatchContext::new(
            self.mode,
            &mut self.tableau,
            branch,
            index,
            queue,
            &mut self.caches,
        );
        let mut generator = InstanceGenerator::new(
            &self.guide,
            &mut self.scorer,
            &self.statements,
            &self.patterns,
            self.seed,
            tick_budget,
        );
        let instances = branch
            .instances()
            .iter()
            .map(|id| &self.instances[id.index()].instance);
        generator.exclude_instances(context.tableau, instances);
        for (pattern_indices, cost) in eligible_patterns {
            for pattern_index in pattern_indices {
                let pattern_id = PatternId::new(pattern_index);
                let first_node_index = self
                    .watermarks
                    .advance(pattern_id, context.tableau.node_count());
                generator.push_instances(&mut context, pattern_id, cost, first_node_index);
            }
        }
        generator.exceeded_tick_budget()
    }

    /// Returns the cost of an instance of `universal` before any variable is bound.
    fn get_base_cost(&self, universal: UniversalId) -> Cost {
        let provenance = self.tableau.universals()[universal.index()].provenance;
        match provenance.origin {
            Origin::Statement(statement) => self.statements.cost(statement),
            _ => Cost {
                generation: provenance.generation,
                delay: 0.0,
            },
        }
    }

    /// Returns the indices of the pattern clauses of `universal`.
    fn get_or_compile_patterns(&mut self, universal: UniversalId) -> Range<usize> {
        self.pattern_ranges
            .resize(self.tableau.universals().len(), None);
        if let Some(range) = &self.pattern_ranges[universal.index()] {
            return range.clone();
        }
        let formula = self.tableau.universals()[universal.index()].formula;
        let size = u64::from(self.tableau.bank().size(formula.0));
        self.tableau
            .add_ticks(COMPILATION_TICKS + COMPILED_NODE_TICKS * size);

        let start = self.patterns.len();
        let bank = self.tableau.bank_mut();
        let variable_cache = &mut self.caches.free_variables;
        for pattern in compile_patterns(bank, variable_cache, self.mode, formula, universal) {
            self.guide.add_pattern(bank, &pattern);
            self.patterns.push(pattern);
        }
        let range = start..self.patterns.len();
        self.pattern_ranges[universal.index()] = Some(range.clone());
        range
    }

    /// Runs `command`. Returns false if guidance delays it beyond the threshold of `queue`.
    fn try_run_command(&mut self, command: Command, cost: Cost, queue: &CommandQueue) -> bool {
        match command {
            Command::Instantiate(instance) => return self.try_add_instance(instance, cost, queue),
            Command::ProcessStatement(statement) => {
                self.statements
                    .process_deferred(&mut self.tableau, self.mode, statement);
            }
            Command::SplitOnEquation {
                left,
                right,
                anchor,
            } => {
                let equation = self.tableau.bank_mut().make_equation(left, right);
                let clause = [(equation, false), (equation, true)];
                self.add_valid_clause(&clause, ClauseJustification::Tautology, anchor, cost);
            }
            Command::ApplyChoice(node) => {
                self.processed_choice_nodes.insert(node);
                let application = self.tableau.term(node);
                let choice_term = self.tableau.bank_mut().truncate_arguments(application, 1);
                let clause = build_choice_clause(self.tableau.bank_mut(), choice_term);
                self.add_valid_clause(
                    &clause,
                    ClauseJustification::Choice(choice_term),
                    node,
                    cost,
                );
            }
        }
        true
    }

    fn try_add_instance(&mut self, instance: Instance, cost: Cost, queue: &CommandQueue) -> bool {
        let key = (instance.pattern, instance.substitution.clone());
        if let Some(&rule) = self.rules_by_instance.get(&key) {
            self.tableau.add_anchor(rule, instance.anchor);
            return true;
        }
        let pattern = &self.patterns[instance.pattern.index()];
        let old_term_count = self.tableau.bank().term_count();
        let literals = pattern
            .instantiate(self.tableau.bank_mut(), &instance.substitution)
            .literals;
        let new_term_count = (self.tableau.bank().term_count() - old_term_count) as u64;
        self.tableau
            .add_ticks(INSTANCE_TICKS + INSTANCE_NEW_TERM_TICKS * new_term_count);

        let cost = cost.add_delay(
            self.guide
                .compute_lemma_shift(self.tableau.bank(), &literals),
        );
        // The current threshold would starve these instances: a queue that is full of them lowers
        // it to their unshifted priority in every round.
        if !queue.is_within_initial_threshold(cost) {
            return false;
        }
        let principal = self.tableau.universals()[pattern.universal().index()].literal;
        let justification = ClauseJustification::Instance(InstanceId::new(self.instances.len()));
        let provenance = self.compute_provenance(
            cost.add_delay(-instance.network_shift),
            Origin::Pattern(instance.pattern),
            instance.attributes.ancestry,
        );
        let rule = self
            .tableau
            .add_rule(principal, &literals, justification, provenance);
        let anchor = if self.mode.use_anchors {
            instance.anchor
        } else {
            NodeId::TRUE
        };
        self.tableau.add_anchor(rule, anchor);
        let source = EncodingSource {
            tableau: &self.tableau,
            statements: &self.statements,
            patterns: &self.patterns,
        };
        self.scorer.record_instance(source, &instance);
        self.instances.push(ExecutedInstance {
            instance,
            priority: queue.compute_priority(cost),
        });
        self.rules_by_instance.insert(key, rule);
        true
    }

    /// Adds a rule with no principal formula, which applies on the branches that have `anchor`.
    fn add_valid_clause(
        &mut self,
        clause: &[SignedFormula],
        justification: ClauseJustification,
        anchor: NodeId,
        cost: Cost,
    ) {
        let ancestry = self.tableau.ancestry(anchor).combine(Ancestry::default());
        let provenance = self.compute_provenance(cost, Origin::Other, ancestry);
        let rule = self
            .tableau
            .add_rule(TRUE_LITERAL, clause, justification, provenance);
        self.tableau.add_anchor(rule, anchor);
    }

    /// Returns the provenance of the terms that a command creates. For fairness, the generation
    /// increases even if guidance has made the delay negative.
    fn compute_provenance(&self, cost: Cost, origin: Origin, ancestry: Ancestry) -> Provenance {
        let min_delay = self.mode.instance_delay / 2.0;
        Provenance {
            generation: cost.generation + cost.delay.max(min_delay),
            origin,
            ancestry,
        }
    }
}
