//! Compares the e-graph with a naive congruence closure.

use super::{EGraph, EQUATION_HEAD, NodeId};
use crate::engines::common::sat::{Lit, Theory};
use crate::logic::{Term, TermBank, Type};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const CONSTANT_COUNT: usize = 5;
const APPLICATION_COUNT: usize = 20;
const EQUATION_COUNT: usize = 15;
/// Only the first terms are arguments, so that congruences are frequent.
const MAX_ARGUMENT_TERMS: usize = 12;

struct TestNode {
    id: NodeId,
    head: Term,
    arguments: Vec<NodeId>,
}

/// Random terms, followed by equations between them. Equation `i` has the SAT variable `i`.
struct RandomProblem {
    nodes: Vec<TestNode>,
    equations: Vec<NodeId>,
}

impl RandomProblem {
    /// Generates a problem and adds its nodes to `egraph`.
    fn generate(rng: &mut Xoshiro256PlusPlus, egraph: &mut EGraph) -> Self {
        let mut bank = TermBank::new();
        let mut problem = Self {
            nodes: Vec::new(),
            equations: Vec::new(),
        };
        for index in 0..CONSTANT_COUNT {
            let constant = bank.make_variable(index as u32, Type::INDIVIDUAL);
            problem.add_node(rng, egraph, constant, 0, None);
        }
        for index in 0..APPLICATION_COUNT {
            let arity = 1 + index % 2;
            let function = bank.make_variable((CONSTANT_COUNT + arity) as u32, Type::INDIVIDUAL);
            problem.add_node(rng, egraph, function, arity, None);
        }
        for variable in 0..EQUATION_COUNT {
            let literal = Lit::new(variable as u32, true);
            let equation = problem.add_node(rng, egraph, EQUATION_HEAD, 2, Some(literal));
            problem.equations.push(equation);
        }
        problem
    }

    fn add_node(
        &mut self,
        rng: &mut Xoshiro256PlusPlus,
        egraph: &mut EGraph,
        head: Term,
        arity: usize,
        literal: Option<Lit>,
    ) -> NodeId {
        let candidates = &self.nodes[..self.nodes.len().min(MAX_ARGUMENT_TERMS)];
        let arguments: Vec<NodeId> = (0..arity)
            .map(|_| candidates.choose(rng).unwrap().id)
            .collect();
        let id = egraph.add_node(head, &arguments, literal);
        self.nodes.push(TestNode {
            id,
            head,
            arguments,
        });
        id
    }

    fn list_node_ids(&self) -> Vec<NodeId> {
        let mut ids = vec![NodeId::FALSE, NodeId::TRUE];
        ids.extend(self.nodes.iter().map(|node| node.id));
        ids
    }

    /// Returns the class of each node, by merging classes until a fixed point is reached.
    fn compute_classes(&self, assumptions: &[Lit]) -> Vec<NodeId> {
        let mut classes = self.list_node_ids();
        loop {
            let previous = classes.clone();
            for [left, right] in self.list_implied_equalities(assumptions, &previous) {
                let absorbed = classes[left.index()];
                let root = classes[right.index()];
                for class in &mut classes {
                    if *class == absorbed {
                        *class = root;
                    }
                }
            }
            if classes == previous {
                return classes;
            }
        }
    }

    fn list_implied_equalities(&self, assumptions: &[Lit], classes: &[NodeId]) -> Vec<[NodeId; 2]> {
        let are_equal =
            |left: NodeId, right: NodeId| classes[left.index()] == classes[right.index()];
        let are_equal_pair = |(&left, &right): (&NodeId, &NodeId)| are_equal(left, right);
        let mut equalities = Vec::new();
        for literal in assumptions {
            equalities.push([
                self.equations[literal.variable()],
                NodeId::from_bool(literal.is_positive()),
            ]);
        }
        for node in &self.nodes {
            let is_equation = node.head == EQUATION_HEAD;
            if is_equation && are_equal(node.arguments[0], node.arguments[1]) {
                equalities.push([node.id, NodeId::TRUE]);
            }
            if is_equation && are_equal(node.id, NodeId::TRUE) {
                equalities.push([node.arguments[0], node.arguments[1]]);
            }
            for other in self.nodes.iter().filter(|other| other.head == node.head) {
                let is_congruent = node
                    .arguments
                    .iter()
                    .zip(&other.arguments)
                    .all(are_equal_pair);
                let is_symmetric = is_equation
                    && node
                        .arguments
                        .iter()
                        .zip(other.arguments.iter().rev())
                        .all(are_equal_pair);
                if is_congruent || is_symmetric {
                    equalities.push([node.id, other.id]);
                }
            }
        }
        equalities
    }

    fn is_inconsistent(&self, assumptions: &[Lit]) -> bool {
        let classes = self.compute_classes(assumptions);
        classes[NodeId::FALSE.index()] == classes[NodeId::TRUE.index()]
    }

    fn assert_same_classes(&self, egraph: &EGraph, assumptions: &[Lit]) {
        let classes = self.compute_classes(assumptions);
        let ids = self.list_node_ids();
        for &left in &ids {
            for &right in &ids {
                let expected = classes[left.index()] == classes[right.index()];
                assert_eq!(
                    egraph.are_equal(left, right),
                    expected,
                    "{left:?} and {right:?}"
                );
            }
        }
    }
}

#[test]
fn egraph_agrees_with_naive_congruence_closure() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(7);
    let mut conflict_count = 0;
    let mut implication_count = 0;
    for _ in 0..40 {
        let mut egraph = EGraph::new();
        let problem = RandomProblem::generate(&mut rng, &mut egraph);
        while egraph.take_implied().is_some() {}
        let mut assumptions = Vec::new();
        for _ in 0..20 {
            let literal = Lit::new(
                rng.random_range(0..EQUATION_COUNT as u32),
                rng.random_bool(0.6),
            );
            egraph.push_level();
            egraph.assume(literal);
            assumptions.push(literal);
            while egraph.is_consistent()
                && let Some(implied) = egraph.take_implied()
            {
                let mut explanation = egraph.explain(Some(implied));
                assert!(
                    explanation
                        .iter()
                        .all(|reason| assumptions.contains(reason))
                );
                explanation.push(!implied);
                assert!(problem.is_inconsistent(&explanation), "{explanation:?}");
                if implied != literal {
                    implication_count += 1;
                }
                // The SAT solver passes each implied literal back to its theory.
                egraph.assume(implied);
            }
            assert_eq!(
                egraph.is_consistent(),
                !problem.is_inconsistent(&assumptions)
            );
            if !egraph.is_consistent() {
                let explanation = egraph.explain(None);
                assert!(problem.is_inconsistent(&explanation), "{explanation:?}");
                conflict_count += 1;
            }
            if !egraph.is_consistent() || rng.random_bool(0.2) {
                for _ in 0..rng.random_range(1..=assumptions.len()) {
                    egraph.pop_level();
                    assumptions.pop();
                }
            }
            problem.assert_same_classes(&egraph, &assumptions);
        }
    }
    assert!(
        conflict_count > 20,
        "only {conflict_count} conflicts were tested"
    );
    assert!(
        implication_count > 20,
        "only {implication_count} implications were tested"
    );
}
