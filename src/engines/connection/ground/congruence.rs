//! Finds where a propositional model of ground atoms violates the laws of equality.
//!
//! The atoms and their subterms are nodes of an e-graph. A check assumes the true equations of the
//! model, collects the conflicts, and backtracks. The explanation of each conflict gives a valid
//! clause that the model falsifies.

use crate::engines::common::egraph::{EGraph, NodeId};
use crate::engines::common::sat::{Lit, Theory};
use crate::engines::connection::encoding::FunctorInfo;
use crate::engines::connection::terms::{TermId, TermStore};
use crate::limits::{count_step, with_stack_growth};
use crate::logic::Term;
use ahash::HashMap;
use smallvec::SmallVec;

const MAX_CONFLICT_COUNT: usize = 200;

const NODE_TICKS: u64 = 4;
const ATOM_TICKS: u64 = 2;
const CONFLICT_TICKS: u64 = 20;

/// A ground atom, with the literal of its SAT variable that the model makes true.
#[derive(Clone, Copy)]
pub struct AssignedAtom {
    pub atom: TermId,
    pub true_literal: Lit,
}

#[derive(Clone, Copy)]
enum AtomNodes {
    Equation(NodeId, NodeId),
    Predicate(NodeId),
}

pub struct CongruenceChecker<'a> {
    functors: &'a [FunctorInfo],
    egraph: EGraph,
    nodes_by_atom: HashMap<TermId, AtomNodes>,
    nodes_by_term: HashMap<TermId, NodeId>,
    /// The work done so far, apart from that of `egraph`.
    ticks: u64,
}

impl<'a> CongruenceChecker<'a> {
    pub fn new(functors: &'a [FunctorInfo]) -> Self {
        Self {
            functors,
            egraph: EGraph::new(),
            nodes_by_atom: HashMap::default(),
            nodes_by_term: HashMap::default(),
            ticks: 0,
        }
    }

    /// Returns the work of all checks so far.
    pub fn ticks(&self) -> u64 {
        self.ticks + self.egraph.ticks()
    }

    /// Returns clauses that are valid in the theory of equality and false in `model`. Every call
    /// must pass the same store as `terms`.
    pub fn find_conflict_clauses(
        &mut self,
        terms: &TermStore,
        model: &[AssignedAtom],
    ) -> Vec<Vec<Lit>> {
        let atoms: Vec<(AtomNodes, Lit)> = model
            .iter()
            .map(|assigned| {
                (
                    self.intern_atom(terms, assigned.atom),
                    assigned.true_literal,
                )
            })
            .collect();
        self.egraph.push_level();
        for &(nodes, true_literal) in &atoms {
            if let AtomNodes::Equation(left, right) = nodes
                && true_literal.is_positive()
            {
                self.egraph.assume_equal(left, right, true_literal);
            }
        }
        let clauses = self.collect_conflicts(&atoms);
        self.egraph.pop_level();
        self.ticks += ATOM_TICKS * atoms.len() as u64 + CONFLICT_TICKS * clauses.len() as u64;
        clauses
    }

    /// Returns a clause for each false equation whose sides are equal, and for each atom whose
    /// value differs from that of the first atom in its class.
    fn collect_conflicts(&mut self, atoms: &[(AtomNodes, Lit)]) -> Vec<Vec<Lit>> {
        let mut clauses = Vec::new();
        let mut first_atoms_by_root: HashMap<NodeId, (NodeId, Lit)> = HashMap::default();
        for &(nodes, literal) in atoms {
            count_step();
            if clauses.len() >= MAX_CONFLICT_COUNT {
                break;
            }
            match nodes {
                AtomNodes::Equation(left, right) => {
                    if !literal.is_positive() && self.egraph.are_equal(left, right) {
                        clauses.push(self.explain_conflict(&[literal], left, right));
                    }
                }
                AtomNodes::Predicate(node) => {
                    let entry = first_atoms_by_root.entry(self.egraph.root(node));
                    let (first_node, first_literal) = *entry.or_insert((node, literal));
                    if first_literal.is_positive() != literal.is_positive() {
                        clauses.push(self.explain_conflict(
                            &[literal, first_literal],
                            node,
                            first_node,
                        ));
                    }
                }
            }
        }
        clauses
    }

    /// Returns the negations of `literals` and of the equations that make `left` equal to `right`.
    fn explain_conflict(&mut self, literals: &[Lit], left: NodeId, right: NodeId) -> Vec<Lit> {
        let equations = self.egraph.explain_equality(left, right);
        literals
            .iter()
            .chain(&equations)
            .map(|&literal| !literal)
            .collect()
    }

    fn intern_atom(&mut self, terms: &TermStore, atom: TermId) -> AtomNodes {
        count_step();
        if let Some(&nodes) = self.nodes_by_atom.get(&atom) {
            return nodes;
        }
        let nodes = if let Some([_, left, right]) = terms.as_equation(atom) {
            AtomNodes::Equation(
                self.intern_term(terms, left),
                self.intern_term(terms, right),
            )
        } else {
            let head = self.functors[terms.functor(atom).index()].congruence_head;
            AtomNodes::Predicate(self.add_node(terms, atom, head))
        };
        self.nodes_by_atom.insert(atom, nodes);
        nodes
    }

    fn intern_term(&mut self, terms: &TermStore, term: TermId) -> NodeId {
        if let Some(&node) = self.nodes_by_term.get(&term) {
            return node;
        }
        // A formula that occurs as an argument is treated as a constant.
        let info = &self.functors[terms.functor(term).index()];
        let head = info.congruence_head.filter(|_| !info.is_predicate);
        let node = with_stack_growth(|| self.add_node(terms, term, head));
        self.nodes_by_term.insert(term, node);
        node
    }

    /// Adds `head` applied to the arguments of `term`, or a new constant if `head` is `None`.
    fn add_node(&mut self, terms: &TermStore, term: TermId, head: Option<Term>) -> NodeId {
        self.ticks += NODE_TICKS;
        let Some(head) = head else {
            // A node without arguments is congruent to no other node, whatever its head.
            return self.egraph.add_node(Term::FALSE, &[], None);
        };
        let arguments: SmallVec<NodeId, 8> = terms
            .arguments(term)
            .iter()
            .map(|&argument| self.intern_term(terms, argument))
            .collect();
        self.egraph.add_node(head, &arguments, None)
    }
}
