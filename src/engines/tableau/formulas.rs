//! The tableau: every formula processed so far as a SAT literal, every term as an e-node, and the
//! rule applications as SAT clauses.
//!
//! Processing a formula immediately applies every rule that involves no search: the rules for
//! connectives, Skolemization, conditionals and extensionality. A universal formula is only
//! recorded, and the `instances` module instantiates it.

use super::ids::{RuleId, StatementId, UniversalId};
use super::rule::{
    Ancestry, ClauseJustification, Origin, Provenance, Rule, TRUE_LITERAL, Universal,
};
use crate::engines::common::egraph::{EGraph, EQUATION_HEAD, NodeId};
use crate::engines::common::sat::{Lit, Refutation, SmtSolver};
use crate::limits::{count_step, with_stack_growth};
use crate::logic::{ContentHasher, Dialect, Formula, Symbol, Term, TermBank, TermView, Type};
use crate::prepare::{Decomposition, IntroducedSymbols, SignedFormula, decompose};
use ahash::HashSet;
use smallvec::SmallVec;

const RULE_TICKS: u64 = 20;
const SKOLEM_TERM_TICKS: u64 = 40;
const NEW_LITERAL_TICKS: u64 = 10;
const NEW_NODE_TICKS: u64 = 15;
const UNIVERSAL_SUBTERM_TICKS: u64 = 2;

/// The data for one SAT literal, which is a formula with a sign.
#[derive(Default)]
pub struct LiteralData {
    is_processed: bool,
    /// The rules that have this literal as their principal formula.
    pub rules: SmallVec<RuleId, 2>,
    /// The formula's own node, followed by its closed subterms if it is universal.
    pub nodes: SmallVec<NodeId, 2>,
    pub universal: Option<UniversalId>,
}

/// The data for one e-node.
struct NodeData {
    term: Term,
    head_symbol: Option<Symbol>,
    provenance: Provenance,
    /// The rules that have this node as an anchor.
    anchored_rules: SmallVec<RuleId, 2>,
}

/// The SAT literal and the e-node of one term of the bank.
#[derive(Clone, Copy, Default)]
struct TermEntry {
    literal: Option<Lit>,
    node: Option<NodeId>,
}

pub struct Tableau {
    bank: TermBank,
    hasher: ContentHasher,
    introduced_symbols: IntroducedSymbols,
    dialect: Dialect,
    egraph: EGraph,
    solver: SmtSolver,
    /// The formula of each SAT variable.
    atoms: Vec<Term>,
    literals: Vec<LiteralData>,
    nodes: Vec<NodeData>,
    rules: Vec<Rule>,
    universals: Vec<Universal>,
    /// Indexed by term.
    term_entries: Vec<TermEntry>,
    ticks: u64,
}

/// The parts of a [`Tableau`] that proof reconstruction borrows at the same time.
pub struct TableauParts<'a> {
    pub bank: &'a mut TermBank,
    pub hasher: &'a mut ContentHasher,
    pub introduced_symbols: &'a mut IntroducedSymbols,
    pub atoms: &'a [Term],
    pub rules: &'a [Rule],
    pub universals: &'a [Universal],
}

impl Tableau {
    pub fn new(bank: TermBank, introduced_symbols: IntroducedSymbols, dialect: Dialect) -> Self {
        let mut tableau = Self {
            bank,
            hasher: ContentHasher::default(),
            introduced_symbols,
            dialect,
            egraph: EGraph::new(),
            solver: SmtSolver::default(),
            atoms: Vec::new(),
            literals: Vec::new(),
            nodes: Vec::new(),
            rules: Vec::new(),
            universals: Vec::new(),
            term_entries: Vec::new(),
            ticks: 0,
        };
        let provenance = Provenance {
            generation: 0.0,
            origin: Origin::Other,
            ancestry: Ancestry::default(),
        };
        tableau.register_node(NodeId::FALSE, Term::FALSE, None, provenance);
        tableau.register_node(NodeId::TRUE, Term::TRUE, None, provenance);
        let true_literal = tableau.intern_literal((Term::TRUE, true));
        debug_assert_eq!(true_literal, TRUE_LITERAL);
        tableau.solver.add_clause(&[true_literal]);
        tableau
    }

    #[inline]
    pub fn bank(&self) -> &TermBank {
        &self.bank
    }

    #[inline]
    pub fn bank_mut(&mut self) -> &mut TermBank {
        &mut self.bank
    }

    #[inline]
    pub fn egraph(&self) -> &EGraph {
        &self.egraph
    }

    pub fn egraph_mut(&mut self) -> &mut EGraph {
        &mut self.egraph
    }

    pub fn solver(&self) -> &SmtSolver {
        &self.solver
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn universals(&self) -> &[Universal] {
        &self.universals
    }

    pub fn literal_count(&self) -> usize {
        self.literals.len()
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn literal_data(&self, literal: Lit) -> &LiteralData {
        &self.literals[literal.index()]
    }

    #[inline]
    pub fn find_node(&self, term: Term) -> Option<NodeId> {
        self.term_entries.get(term.index())?.node
    }

    #[inline]
    pub fn root(&self, node: NodeId) -> NodeId {
        self.egraph.root(node)
    }

    #[inline]
    pub fn term(&self, node: NodeId) -> Term {
        self.nodes[node.index()].term
    }

    #[inline]
    pub fn head_symbol(&self, node: NodeId) -> Option<Symbol> {
        self.nodes[node.index()].head_symbol
    }

    #[inline]
    pub fn generation(&self, node: NodeId) -> f32 {
        self.nodes[node.index()].provenance.generation
    }

    pub fn origin(&self, node: NodeId) -> Origin {
        self.nodes[node.index()].provenance.origin
    }

    pub fn ancestry(&self, node: NodeId) -> Ancestry {
        self.nodes[node.index()].provenance.ancestry
    }

    pub fn anchored_rules(&self, node: NodeId) -> &[RuleId] {
        &self.nodes[node.index()].anchored_rules
    }

    /// Returns the ticks spent outside the e-graph and the SAT solver.
    #[inline]
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    pub fn total_ticks(&self) -> u64 {
        self.ticks + self.egraph.ticks() + self.solver.ticks()
    }

    #[inline]
    pub fn add_ticks(&mut self, ticks: u64) {
        self.ticks += ticks;
    }

    /// Returns whether the clauses are satisfiable modulo equality, or `None` if the solver reaches
    /// its conflict limit.
    pub fn solve(&mut self) -> Option<bool> {
        self.solver.solve(&mut self.egraph)
    }

    /// Returns the SAT refutation. [`Self::solve`] must have returned `Some(false)`.
    pub fn extract_refutation(&mut self) -> Refutation {
        self.solver.extract_refutation(&mut self.egraph)
    }

    pub fn as_parts(&mut self) -> TableauParts<'_> {
        TableauParts {
            bank: &mut self.bank,
            hasher: &mut self.hasher,
            introduced_symbols: &mut self.introduced_symbols,
            atoms: &self.atoms,
            rules: &self.rules,
            universals: &self.universals,
        }
    }

    /// Puts `formula`, the formula of `statement`, on every branch.
    pub fn assert_statement(&mut self, formula: Term, statement: StatementId, generation: f32) {
        let provenance = Provenance {
            generation,
            origin: Origin::Statement(statement),
            ancestry: Ancestry {
                depth: 0,
                is_from_goal: generation == 0.0,
            },
        };
        if self.bank.has_type_variables(formula) {
            self.add_universal((formula, true), TRUE_LITERAL, provenance);
        } else {
            let justification = ClauseJustification::Statement(statement);
            self.add_rule(TRUE_LITERAL, &[(formula, true)], justification, provenance);
        }
    }

    /// Adds the clause `¬principal ∨ formulas`, and processes the `formulas`.
    pub fn add_rule(
        &mut self,
        principal: Lit,
        formulas: &[SignedFormula],
        justification: ClauseJustification,
        provenance: Provenance,
    ) -> RuleId {
        self.ticks += RULE_TICKS;
        let alternatives: SmallVec<Lit, 4> = formulas
            .iter()
            .map(|&formula| self.intern_literal(formula))
            .collect();
        let clause_id = self.add_clause(principal, &alternatives);
        let rule = RuleId::new(self.rules.len());
        self.rules.push(Rule {
            principal,
            alternatives: alternatives.clone(),
            justification,
            is_anchored: false,
            clause_id,
        });
        self.literals[principal.index()].rules.push(rule);
        for literal in alternatives {
            with_stack_growth(|| self.process_literal(literal, provenance));
        }
        rule
    }

    /// Restricts `rule` to the branches that have `node` or another of its anchors.
    pub fn add_anchor(&mut self, rule: RuleId, node: NodeId) {
        self.rules[rule.index()].is_anchored = true;
        self.nodes[node.index()].anchored_rules.push(rule);
    }

    /// Returns a term at which `predicate` has the value `positive`, if it has that value anywhere.
    pub fn make_skolem_term(&mut self, predicate: Term, positive: bool) -> Term {
        self.ticks += SKOLEM_TERM_TICKS;
        self.introduced_symbols
            .introduce_skolem_term(&mut self.bank, &mut self.hasher, predicate, positive)
            .term
    }

    /// Returns an unconstrained constant of type `ty`.
    pub fn make_default_element(&mut self, ty: Type) -> Term {
        let always_true = self.bank.make_lambda(ty, Term::TRUE);
        self.make_skolem_term(always_true, true)
    }

    /// Adds `¬principal ∨ alternatives` to the solver and returns its id, unless it is a tautology.
    fn add_clause(&mut self, principal: Lit, alternatives: &[Lit]) -> Option<u32> {
        let mut clause = SmallVec::<Lit, 4>::from(alternatives);
        clause.push(!principal);
        clause.retain(|literal| *literal != !TRUE_LITERAL);
        clause.sort_unstable();
        clause.dedup();
        let is_tautology = clause.contains(&TRUE_LITERAL)
            || clause.array_windows().any(|&[left, right]| left == !right);
        if is_tautology {
            return None;
        }
        Some(self.solver.add_clause(&clause))
    }

    fn term_entry_mut(&mut self, term: Term) -> &mut TermEntry {
        if self.term_entries.len() <= term.index() {
            self.term_entries
                .resize(self.bank.term_count(), TermEntry::default());
        }
        &mut self.term_entries[term.index()]
    }

    /// Returns the literal of a signed formula, after removing negations and orienting an equation.
    fn intern_literal(&mut self, (mut formula, mut positive): SignedFormula) -> Lit {
        loop {
            match self.bank.view_formula(formula) {
                Formula::Not(inner) => {
                    formula = inner;
                    positive = !positive;
                }
                Formula::Truth(false) => {
                    formula = Term::TRUE;
                    positive = !positive;
                }
                Formula::Equal(left, right) if left > right => {
                    formula = self.bank.make_equation(right, left);
                }
                _ => break,
            }
        }
        let literal = match self.term_entry_mut(formula).literal {
            Some(literal) => literal,
            None => self.add_variable(formula),
        };
        if positive { literal } else { !literal }
    }

    /// Adds a SAT variable for `atom`, and returns its positive literal.
    fn add_variable(&mut self, atom: Term) -> Lit {
        self.ticks += NEW_LITERAL_TICKS;
        let literal = Lit::new(self.solver.new_variable(), true);
        debug_assert_eq!(literal.variable(), self.atoms.len());
        self.atoms.push(atom);
        self.literals
            .extend([LiteralData::default(), LiteralData::default()]);
        self.term_entry_mut(atom).literal = Some(literal);
        literal
    }

    /// Applies the rules for the outermost connective or quantifier of `literal`, once.
    fn process_literal(&mut self, literal: Lit, provenance: Provenance) {
        let data = &mut self.literals[literal.index()];
        if data.is_processed {
            if let Some(&node) = data.nodes.first() {
                self.lower_generation(node, provenance.generation);
            }
            return;
        }
        data.is_processed = true;

        let formula = self.atoms[literal.variable()];
        let positive = literal.is_positive();
        match decompose(&self.bank, (formula, positive)) {
            Decomposition::Literal => {
                self.attach_node(literal, formula, provenance);
                if let Formula::Equal(left, right) = self.bank.view_formula(formula)
                    && self.bank.is_function(left)
                {
                    let pointwise = (self.bank.make_pointwise_equation(left, right), positive);
                    let justification = ClauseJustification::Extensionality;
                    self.add_rule(literal, &[pointwise], justification, provenance);
                }
            }
            Decomposition::Quantified {
                is_universal: true, ..
            } => {
                self.attach_node(literal, formula, provenance);
                self.add_universal((formula, positive), literal, provenance);
            }
            Decomposition::Quantified { predicate, .. } => {
                self.attach_node(literal, formula, provenance);
                let skolem_term = self.make_skolem_term(predicate, positive);
                let instance = (self.bank.apply(predicate, &[skolem_term]), positive);
                self.add_rule(
                    literal,
                    &[instance],
                    ClauseJustification::Skolemization,
                    provenance,
                );
            }
            Decomposition::Disjunctions(disjunctions) => {
                for sides in disjunctions {
                    let disjuncts = self.collect_disjuncts(&sides);
                    self.add_rule(
                        literal,
                        &disjuncts,
                        ClauseJustification::Tautology,
                        provenance,
                    );
                }
            }
            Decomposition::Constant(true) => {}
            Decomposition::Constant(false)
            | Decomposition::Equivalent(_)
            | Decomposition::Conjunction(_) => {
                for (conjunct, sign) in self.collect_disjuncts(&[(formula, !positive)]) {
                    let conjunct = (conjunct, !sign);
                    // Only a contradiction is its own conjunct, and it closes the branch.
                    let is_contradiction = conjunct == (formula, positive);
                    let alternatives: &[SignedFormula] =
                        if is_contradiction { &[] } else { &[conjunct] };
                    self.add_rule(
                        literal,
                        alternatives,
                        ClauseJustification::Tautology,
                        provenance,
                    );
                }
            }
        }
    }

    /// Flattens the nested disjunctions in `formulas`, and drops repeated subformulas.
    fn collect_disjuncts(&self, formulas: &[SignedFormula]) -> SmallVec<SignedFormula, 4> {
        let mut disjuncts = SmallVec::new();
        let mut visited = HashSet::default();
        let mut stack: SmallVec<SignedFormula, 8> = formulas.iter().rev().copied().collect();
        while let Some(formula) = stack.pop() {
            count_step();
            match decompose(&self.bank, formula) {
                Decomposition::Equivalent(inner) => stack.push(inner),
                Decomposition::Disjunctions(disjunctions) if disjunctions.len() == 1 => {
                    for side in disjunctions[0].into_iter().rev() {
                        if visited.insert(side) {
                            stack.push(side);
                        }
                    }
                }
                _ => disjuncts.push(formula),
            }
        }
        disjuncts
    }

    fn add_universal(&mut self, formula: SignedFormula, literal: Lit, provenance: Provenance) {
        let universal = Universal {
            formula,
            literal,
            provenance,
        };
        if !universal.is_polymorphic_statement() {
            let id = UniversalId::new(self.universals.len());
            self.literals[literal.index()].universal = Some(id);
        }
        self.universals.push(universal);

        // The closed subterms join the branch, since a goal like `∃x. p x a` has no other term.
        let bank = &self.bank;
        let mut closed_terms = Vec::new();
        bank.walk(&[formula.0], |subterm| {
            self.ticks += UNIVERSAL_SUBTERM_TICKS;
            let is_closed_individual = !bank.has_loose_indices(subterm)
                && !bank.has_type_variables(subterm)
                && bank.type_of(subterm) != Type::BOOL
                && !bank.is_function(subterm);
            if is_closed_individual {
                closed_terms.push(subterm);
            }
            !is_closed_individual
        });
        for term in closed_terms {
            self.attach_node(literal, term, provenance);
        }
    }

    /// Puts `term` on every branch that has `literal`.
    fn attach_node(&mut self, literal: Lit, term: Term, provenance: Provenance) {
        let node = self.intern_node(term, provenance);
        self.literals[literal.index()].nodes.push(node);
    }

    fn intern_node(&mut self, term: Term, provenance: Provenance) -> NodeId {
        if let Some(node) = self.find_node(term) {
            self.lower_generation(node, provenance.generation);
            return node;
        }
        self.ticks += NEW_NODE_TICKS;
        let (head, arguments) = self.bank.spine(term);
        let arguments = SmallVec::<Term, 4>::from(arguments);
        let mut argument_nodes = SmallVec::<NodeId, 4>::with_capacity(arguments.len());
        for &argument in &arguments {
            argument_nodes.push(with_stack_growth(|| {
                self.intern_argument(argument, provenance)
            }));
        }
        // Processing a formula among the arguments may have added `term`.
        if let Some(node) = self.find_node(term) {
            return node;
        }

        let is_formula = self.bank.type_of(term) == Type::BOOL;
        let literal = is_formula.then(|| self.intern_literal((term, true)));
        let node_head = match self.bank.view_formula(term) {
            Formula::Equal(..) => EQUATION_HEAD,
            // `∀y. r(a, y)` is `∀ (r a)`, but a first-order proof has no congruence on `r a`.
            Formula::Quantified(..) if self.dialect != Dialect::Thf => term,
            _ => head,
        };
        let node = self.egraph.add_node(node_head, &argument_nodes, literal);
        let head_symbol = match self.bank.view(head) {
            TermView::Constant(symbol, _) => Some(symbol),
            _ => None,
        };
        self.register_node(node, term, head_symbol, provenance);
        if head_symbol == Some(Symbol::IF)
            && let Some(&operands) = arguments.first_chunk()
        {
            self.add_conditional_rules(node, operands, provenance);
        }
        node
    }

    fn register_node(
        &mut self,
        node: NodeId,
        term: Term,
        head_symbol: Option<Symbol>,
        provenance: Provenance,
    ) {
        debug_assert_eq!(node.index(), self.nodes.len());
        self.nodes.push(NodeData {
            term,
            head_symbol,
            provenance,
            anchored_rules: SmallVec::new(),
        });
        self.term_entry_mut(term).node = Some(node);
    }

    /// Adds `c ⇒ $ite(c, s, t) = s` and `¬c ⇒ $ite(c, s, t) = t` for the conditional at `node`.
    fn add_conditional_rules(&mut self, node: NodeId, operands: [Term; 3], provenance: Provenance) {
        let [condition, then_term, else_term] = operands;
        let conditional = self
            .bank
            .truncate_arguments(self.term(node), operands.len());
        for (condition_value, result) in [(true, then_term), (false, else_term)] {
            let equation = self.bank.make_equation(conditional, result);
            let clause = [(condition, !condition_value), (equation, true)];
            let rule = self.add_rule(
                TRUE_LITERAL,
                &clause,
                ClauseJustification::Tautology,
                provenance,
            );
            self.add_anchor(rule, node);
        }
    }

    /// Interns an argument. For Boolean extensionality, a formula is processed with both signs.
    fn intern_argument(&mut self, term: Term, provenance: Provenance) -> NodeId {
        let node = self.intern_node(term, provenance);
        if let Some(literal) = self.egraph.literal(node) {
            self.process_literal(literal, provenance);
            self.process_literal(!literal, provenance);
        }
        node
    }

    /// Lowers the generation of `node` and of its subterms to at most `generation`.
    fn lower_generation(&mut self, node: NodeId, generation: f32) {
        if generation < self.generation(node) {
            self.nodes[node.index()].provenance.generation = generation;
            for argument_index in 0..self.egraph.arguments(node).len() {
                let argument = self.egraph.arguments(node)[argument_index];
                with_stack_growth(|| self.lower_generation(argument, generation));
            }
        }
    }
}
