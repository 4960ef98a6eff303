//! The open branch that a SAT model represents.
//!
//! This is an SMT solver's relevancy propagation. Starting from the statements, each applicable
//! rule contributes one alternative that is true in the model. All other formulas are irrelevant,
//! and give rise to no command.

use super::formulas::Tableau;
use super::ids::{InstanceId, RuleId, UniversalId};
use super::rule::{ClauseJustification, TRUE_LITERAL};
use crate::engines::common::egraph::NodeId;
use crate::engines::common::sat::{Lit, Theory};
use crate::limits::count_step;
use crate::logic::Formula;
use itertools::Itertools;
use std::collections::VecDeque;

const PROPAGATION_TICKS: u64 = 2;

// A rule applies once both of these conditions hold.
const HAS_PRINCIPAL: u8 = 1;
const HAS_ANCHOR: u8 = 2;
const IS_APPLICABLE: u8 = HAS_PRINCIPAL | HAS_ANCHOR;

pub struct Branch {
    nodes: Vec<NodeId>,
    universals: Vec<UniversalId>,
    instances: Vec<InstanceId>,
    has_node: Vec<bool>,
    has_literal: Vec<bool>,
}

impl Branch {
    /// Extracts the branch from the solver's model, and assumes its literals at a new decision
    /// level of the e-graph. The caller pops that level when it has finished with the branch.
    pub fn from_model(tableau: &mut Tableau) -> Self {
        tableau.egraph_mut().push_level();
        BranchBuilder::new(tableau).propagate(tableau)
    }

    pub fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }

    /// Iterates over the literals of the branch, in the order of their creation.
    pub fn iter_literals(&self) -> impl Iterator<Item = Lit> {
        let indices = self
            .has_literal
            .iter()
            .positions(|&is_on_branch| is_on_branch);
        indices.map(|index| Lit::from_index(index as u32))
    }

    pub fn universals(&self) -> &[UniversalId] {
        &self.universals
    }

    pub fn instances(&self) -> &[InstanceId] {
        &self.instances
    }

    #[inline]
    pub fn has_node(&self, node: NodeId) -> bool {
        self.has_node[node.index()]
    }
}

struct BranchBuilder {
    branch: Branch,
    /// For each rule, the bits of [`IS_APPLICABLE`] that hold.
    rule_conditions: Vec<u8>,
    pending_literals: Vec<Lit>,
    pending_nodes: Vec<NodeId>,
    /// Branching rules come last, since by then the branch may have one of their alternatives.
    branching_rules: VecDeque<RuleId>,
}

impl BranchBuilder {
    fn new(tableau: &Tableau) -> Self {
        let mut branch = Branch {
            nodes: Vec::new(),
            universals: Vec::new(),
            instances: Vec::new(),
            has_node: vec![false; tableau.node_count()],
            has_literal: vec![false; tableau.literal_count()],
        };
        for (index, universal) in tableau.universals().iter().enumerate() {
            if universal.is_polymorphic_statement() {
                branch.universals.push(UniversalId::new(index));
            }
        }
        let mut builder = Self {
            branch,
            rule_conditions: vec![0; tableau.rules().len()],
            pending_literals: Vec::new(),
            pending_nodes: Vec::new(),
            branching_rules: VecDeque::new(),
        };
        builder.add_literal(TRUE_LITERAL);
        builder.add_node(NodeId::FALSE);
        builder.add_node(NodeId::TRUE);
        builder
    }

    fn propagate(mut self, tableau: &mut Tableau) -> Branch {
        loop {
            count_step();
            tableau.add_ticks(PROPAGATION_TICKS);
            if let Some(literal) = self.pending_literals.pop() {
                tableau.egraph_mut().assume(literal);
                self.visit_literal(tableau, literal);
            } else if let Some(node) = self.pending_nodes.pop() {
                self.visit_node(tableau, node);
            } else if let Some(rule) = self.branching_rules.pop_front() {
                self.add_literal(self.select_alternative(tableau, rule));
            } else {
                return self.branch;
            }
        }
    }

    /// Returns an alternative of `rule` that is true in the model, preferably one on the branch.
    fn select_alternative(&self, tableau: &Tableau, rule: RuleId) -> Lit {
        let alternatives = tableau.rules()[rule.index()].alternatives.iter().copied();
        alternatives
            .filter(|&literal| tableau.solver().is_true(literal))
            .min_by_key(|literal| !self.branch.has_literal[literal.index()])
            .expect("the model satisfies the clause of every rule")
    }

    fn add_literal(&mut self, literal: Lit) {
        if !self.branch.has_literal[literal.index()] {
            self.branch.has_literal[literal.index()] = true;
            self.pending_literals.push(literal);
        }
    }

    fn add_node(&mut self, node: NodeId) {
        if !self.branch.has_node(node) {
            self.branch.has_node[node.index()] = true;
            self.pending_nodes.push(node);
        }
    }

    fn visit_literal(&mut self, tableau: &Tableau, literal: Lit) {
        let data = tableau.literal_data(literal);
        if let Some(universal) = data.universal {
            self.branch.universals.push(universal);
        }
        for &node in &data.nodes {
            self.add_node(node);
        }
        for &rule in &data.rules {
            let is_anchored = tableau.rules()[rule.index()].is_anchored;
            let conditions = if is_anchored {
                HAS_PRINCIPAL
            } else {
                IS_APPLICABLE
            };
            self.satisfy_conditions(tableau, rule, conditions);
        }
    }

    fn visit_node(&mut self, tableau: &Tableau, node: NodeId) {
        self.branch.nodes.push(node);
        if let Some(literal) = tableau.egraph().literal(node) {
            let is_true = tableau.solver().is_true(literal);
            self.add_literal(if is_true { literal } else { !literal });
        }
        // The argument of a quantifier is skipped, or every axiom's body would become a candidate
        // for predicate variables.
        if !matches!(
            tableau.bank().view_formula(tableau.term(node)),
            Formula::Quantified(..)
        ) {
            for &argument in tableau.egraph().arguments(node) {
                self.add_node(argument);
            }
        }
        for &rule in tableau.anchored_rules(node) {
            self.satisfy_conditions(tableau, rule, HAS_ANCHOR);
        }
    }

    /// Records that `conditions` hold for the rule, and applies it if it has become applicable.
    fn satisfy_conditions(&mut self, tableau: &Tableau, rule_id: RuleId, conditions: u8) {
        let satisfied = &mut self.rule_conditions[rule_id.index()];
        let was_applicable = *satisfied == IS_APPLICABLE;
        *satisfied |= conditions;
        if was_applicable || *satisfied != IS_APPLICABLE {
            return;
        }
        let rule = &tableau.rules()[rule_id.index()];
        if let ClauseJustification::Instance(instance) = rule.justification {
            self.branch.instances.push(instance);
        }
        match rule.alternatives[..] {
            [literal] => self.add_literal(literal),
            _ => self.branching_rules.push_back(rule_id),
        }
    }
}
