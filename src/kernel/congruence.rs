//! Congruence closure with unit propagation through the connectives.
//!
//! Terms are curried into binary applications, so equal functions have equal values. `$true` and
//! `$false` are ordinary equivalence classes, and a formula gets a truth value by being merged with
//! one of them. Each connective adds the clauses of its Tseitin encoding. There is no case split,
//! and λ-terms are opaque.

use super::input_matcher::InputMatcher;
use crate::limits::{count_step, with_stack_growth};
use crate::logic::{Connective, Formula, Term, TermBank, TermView};
use ahash::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct NodeId(usize);

const FALSE: NodeId = NodeId(0);
const TRUE: NodeId = NodeId(1);

/// The statement that `node` has the truth value `value`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Literal {
    node: NodeId,
    value: bool,
}

impl Literal {
    fn new(node: NodeId, value: bool) -> Self {
        Self { node, value }
    }

    fn negate(self) -> Self {
        Self::new(self.node, !self.value)
    }
}

/// A relation between nodes. It is propagated again whenever one of their classes is merged.
#[derive(Clone, Copy)]
enum Constraint {
    Application {
        node: NodeId,
        function: NodeId,
        argument: NodeId,
    },
    Equation {
        node: NodeId,
        left: NodeId,
        right: NodeId,
        is_boolean: bool,
    },
    Conditional {
        node: NodeId,
        condition: NodeId,
        then_node: NodeId,
        else_node: NodeId,
    },
    /// A disjunction. A binary clause repeats a literal.
    Clause([Literal; 3]),
}

struct NodeData {
    /// The parent in the union-find forest. A root is its own parent.
    parent: NodeId,
    /// Whether the node is a truth value or a distinct object. No two such nodes are equal.
    is_value: bool,
    /// For a root, the constraints that mention a node of its class.
    watchers: Vec<Constraint>,
}

/// Returns true if propagation derives a contradiction from `formulas`.
pub(super) fn is_contradictory(
    bank: &TermBank,
    input_matcher: &mut InputMatcher,
    formulas: &[Term],
) -> bool {
    let mut closure = CongruenceClosure::new(bank, input_matcher);
    for &formula in formulas {
        let node = closure.add_term(formula);
        closure.merge(node, TRUE);
    }
    while !closure.has_conflict
        && let Some(constraint) = closure.pending_constraints.pop()
    {
        count_step();
        closure.propagate(constraint);
    }
    closure.has_conflict
}

struct CongruenceClosure<'a, 'b> {
    bank: &'a TermBank,
    input_matcher: &'a mut InputMatcher<'b>,
    nodes: Vec<NodeData>,
    nodes_by_term: HashMap<Term, NodeId>,
    /// An application for each pair of the roots of a function and an argument.
    signature_table: HashMap<(NodeId, NodeId), NodeId>,
    pending_constraints: Vec<Constraint>,
    has_conflict: bool,
}

impl<'a, 'b> CongruenceClosure<'a, 'b> {
    fn new(bank: &'a TermBank, input_matcher: &'a mut InputMatcher<'b>) -> Self {
        let mut closure = Self {
            bank,
            input_matcher,
            nodes: Vec::new(),
            nodes_by_term: HashMap::default(),
            signature_table: HashMap::default(),
            pending_constraints: Vec::new(),
            has_conflict: false,
        };
        for (term, expected_node) in [(Term::FALSE, FALSE), (Term::TRUE, TRUE)] {
            let node = closure.add_node(true);
            debug_assert_eq!(node, expected_node);
            closure.nodes_by_term.insert(term, node);
        }
        closure
    }

    /// Returns the node of `term`, and adds it with its subterms and constraints if it is new.
    fn add_term(&mut self, term: Term) -> NodeId {
        if let Some(&node) = self.nodes_by_term.get(&term) {
            return node;
        }
        let bank = self.bank;
        let node = with_stack_growth(|| match bank.view(term) {
            TermView::Applied(head, arguments) => self.add_application(head, arguments),
            TermView::Constant(symbol, _) => {
                let is_value = self.input_matcher.match_distinct_object(bank, symbol);
                self.add_node(is_value)
            }
            _ => self.add_node(false),
        });
        self.nodes_by_term.insert(term, node);
        match bank.view_formula(term) {
            Formula::Not(operand) => {
                let disjunct = Literal::new(self.nodes_by_term[&operand], false);
                self.add_disjunction(Literal::new(node, true), disjunct, disjunct);
            }
            Formula::Binary(connective, left, right) => match connective.as_disjunction() {
                Some((value, [left_value, right_value])) => self.add_disjunction(
                    Literal::new(node, value),
                    Literal::new(self.nodes_by_term[&left], left_value),
                    Literal::new(self.nodes_by_term[&right], right_value),
                ),
                None => self.add_equation(term, left, right),
            },
            Formula::Equal(left, right) => self.add_equation(term, left, right),
            Formula::If(condition, then_term, else_term) => {
                let condition = self.nodes_by_term[&condition];
                let constraint = Constraint::Conditional {
                    node,
                    condition,
                    then_node: self.nodes_by_term[&then_term],
                    else_node: self.nodes_by_term[&else_term],
                };
                self.add_constraint(constraint, &[condition]);
            }
            Formula::Truth(_) | Formula::Quantified(..) | Formula::Atom => {}
        }
        node
    }

    fn add_application(&mut self, head: Term, arguments: &[Term]) -> NodeId {
        let mut function = self.add_term(head);
        for &argument in arguments {
            let argument = self.add_term(argument);
            let node = self.add_node(false);
            let constraint = Constraint::Application {
                node,
                function,
                argument,
            };
            self.add_constraint(constraint, &[function, argument]);
            function = node;
        }
        function
    }

    /// Adds the clauses of `disjunction ⇔ left ∨ right`.
    fn add_disjunction(&mut self, disjunction: Literal, left: Literal, right: Literal) {
        for clause in [
            [disjunction.negate(), left, right],
            [disjunction, left.negate(), left.negate()],
            [disjunction, right.negate(), right.negate()],
        ] {
            self.add_constraint(
                Constraint::Clause(clause),
                &clause.map(|literal| literal.node),
            );
        }
    }

    /// Adds the constraint of `equation`, and merges it with `right = left`.
    fn add_equation(&mut self, equation: Term, left: Term, right: Term) {
        let (equality, _) = self.bank.spine(equation);
        let symmetric_node = self.add_application(equality, &[right, left]);
        let node = self.nodes_by_term[&equation];
        self.merge(node, symmetric_node);
        let left = self.nodes_by_term[&left];
        let right = self.nodes_by_term[&right];
        let is_boolean = matches!(
            self.bank.view_formula(equation),
            Formula::Binary(Connective::Iff, ..)
        );
        let constraint = Constraint::Equation {
            node,
            left,
            right,
            is_boolean,
        };
        self.add_constraint(constraint, &[node, left, right]);
    }

    fn add_constraint(&mut self, constraint: Constraint, watched_nodes: &[NodeId]) {
        for &node in watched_nodes {
            let root = self.find_root(node);
            self.nodes[root.0].watchers.push(constraint);
        }
        self.pending_constraints.push(constraint);
    }

    fn add_node(&mut self, is_value: bool) -> NodeId {
        let node = NodeId(self.nodes.len());
        self.nodes.push(NodeData {
            parent: node,
            is_value,
            watchers: Vec::new(),
        });
        node
    }

    fn propagate(&mut self, constraint: Constraint) {
        match constraint {
            Constraint::Application {
                node,
                function,
                argument,
            } => {
                let signature = (self.find_root(function), self.find_root(argument));
                let congruent_node = *self.signature_table.entry(signature).or_insert(node);
                self.merge(node, congruent_node);
            }
            Constraint::Equation {
                node,
                left,
                right,
                is_boolean,
            } => {
                self.propagate_equation(node, left, right, is_boolean);
            }
            Constraint::Conditional {
                node,
                condition,
                then_node,
                else_node,
            } => {
                if let Some(value) = self.find_truth_value(condition) {
                    self.merge(node, if value { then_node } else { else_node });
                }
            }
            Constraint::Clause(literals) => {
                let is_not_false =
                    |literal: &Literal| self.find_truth_value(literal.node) != Some(!literal.value);
                let mut candidates = literals.into_iter().filter(is_not_false);
                // If all literals are false, asserting any of them gives the conflict.
                let unit = candidates.next().unwrap_or(literals[0]);
                if candidates.all(|literal| literal == unit) {
                    self.assign(unit.node, unit.value);
                }
            }
        }
    }

    fn propagate_equation(
        &mut self,
        equation: NodeId,
        left: NodeId,
        right: NodeId,
        is_boolean: bool,
    ) {
        let left = self.find_root(left);
        let right = self.find_root(right);
        let value = self.find_truth_value(equation);
        if left == right {
            self.assign(equation, true);
        } else if self.nodes[left.0].is_value && self.nodes[right.0].is_value {
            self.assign(equation, false);
        } else if value == Some(true) {
            self.merge(left, right);
        } else if value == Some(false) && is_boolean {
            if let Some(left_value) = self.find_truth_value(left) {
                self.assign(right, !left_value);
            } else if let Some(right_value) = self.find_truth_value(right) {
                self.assign(left, !right_value);
            }
        }
    }

    fn assign(&mut self, node: NodeId, value: bool) {
        self.merge(node, if value { TRUE } else { FALSE });
    }

    /// Merges two classes. A value stays the root, and otherwise the root with more watchers does.
    fn merge(&mut self, first: NodeId, second: NodeId) {
        let mut roots = [self.find_root(first), self.find_root(second)];
        roots.sort_by_key(|root| {
            let data = &self.nodes[root.0];
            (data.is_value, data.watchers.len())
        });
        let [child, root] = roots;
        if child == root {
            return;
        }
        let child_data = &mut self.nodes[child.0];
        self.has_conflict |= child_data.is_value;
        child_data.parent = root;
        let watchers = std::mem::take(&mut child_data.watchers);
        self.pending_constraints.extend(&watchers);
        self.nodes[root.0].watchers.extend(watchers);
    }

    fn find_truth_value(&self, node: NodeId) -> Option<bool> {
        match self.find_root(node) {
            TRUE => Some(true),
            FALSE => Some(false),
            _ => None,
        }
    }

    fn find_root(&self, mut node: NodeId) -> NodeId {
        while self.nodes[node.0].parent != node {
            node = self.nodes[node.0].parent;
        }
        node
    }
}
