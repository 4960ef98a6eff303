//! Clausification in one pass over a formula, with Skolemization and naming of subformulas.
//!
//! Subformulas keep their de Bruijn indices during the descent, and an environment gives each index
//! its value: a fresh variable or a Skolem term. Only atoms are instantiated, so the work is linear
//! in the size of the clauses. A named subformula is defined only in the polarities that are used.

use super::clause::{Clause, Literal, Source, Statement};
use super::decomposition::{Decomposition, NamingPlanner, SignedFormula, decompose_with_cases};
use super::introduced_symbols::{IntroducedKind, IntroducedSymbols, SkolemTerm};
use crate::limits::{count_step, with_stack_growth};
use crate::logic::{ContentHasher, Formula, Term, TermBank, Type};
use ahash::HashSet;
use smallvec::SmallVec;

/// A step from a formula to one of its clauses that the clause's proof must mention.
#[derive(Clone, Debug)]
pub(super) enum TraceStep {
    /// The universal formula `quantified` was instantiated with a fresh `variable`.
    Instantiation { quantified: Term, variable: Term },
    /// The formula `quantified`, with the truth value `sign`, was instantiated with `skolem`.
    Skolemization {
        quantified: Term,
        sign: bool,
        skolem: Box<SkolemTerm>,
    },
    /// A subformula was replaced by this atom.
    Naming(Term),
}

/// A clause of a subformula.
#[derive(Clone, Default)]
pub(super) struct PartialClause {
    pub literals: SmallVec<Literal, 4>,
    /// The steps that led to the clause, outermost first. It is empty unless tracing is enabled.
    pub trace: Vec<TraceStep>,
}

pub(super) struct Clausifier<'a> {
    pub bank: &'a mut TermBank,
    pub hasher: &'a mut ContentHasher,
    pub symbols: &'a mut IntroducedSymbols,
    naming_planner: NamingPlanner,
    /// The values of the loose indices, with that of index 0 last.
    environment: Vec<Term>,
    next_variable_number: u32,
    is_tracing: bool,
    /// The directions of definitions whose clauses have been added or are pending.
    used_definitions: HashSet<Source>,
    pending_definitions: Vec<Source>,
}

impl<'a> Clausifier<'a> {
    pub fn new(
        bank: &'a mut TermBank,
        hasher: &'a mut ContentHasher,
        symbols: &'a mut IntroducedSymbols,
    ) -> Self {
        Self {
            bank,
            hasher,
            symbols,
            naming_planner: NamingPlanner::default(),
            environment: Vec::new(),
            next_variable_number: 0,
            is_tracing: false,
            used_definitions: HashSet::default(),
            pending_definitions: Vec::new(),
        }
    }

    /// Makes the clausifier fill `PartialClause::trace`.
    pub fn with_tracing(self) -> Self {
        Self {
            is_tracing: true,
            ..self
        }
    }

    pub fn is_definition_used(&self, definition: Source) -> bool {
        self.used_definitions.contains(&definition)
    }

    /// Records that the caller has added the clauses of `definition`.
    pub fn mark_definition_used(&mut self, definition: Source) {
        self.used_definitions.insert(definition);
    }

    /// Appends the clauses of `statement`, and of the definitions that it is the first to use.
    pub fn add_clauses(&mut self, statement: Statement, clauses: &mut Vec<Clause>) {
        let variable_bound = match statement.source {
            Source::Derived {
                variable_bound: first_variable,
                ..
            } => first_variable,
            _ => 0,
        };
        for clause in self.clausify_formula(statement.formula, variable_bound) {
            clauses.push(statement.make_clause(clause.literals, statement.source));
        }
        while let Some(source @ Source::Definition { function, positive }) =
            self.pending_definitions.pop()
        {
            for clause in self.clausify_definition(function, positive) {
                clauses.push(statement.make_clause(clause.literals, source));
            }
        }
    }

    /// Returns the clauses of `formula`. New variables are numbered from `variable_bound`.
    pub fn clausify_formula(&mut self, formula: Term, variable_bound: u32) -> Vec<PartialClause> {
        self.next_variable_number = variable_bound;
        self.collect_clauses((formula, true))
    }

    /// Returns the clauses of one direction of a definition (see `Source::Definition`).
    pub fn clausify_definition(&mut self, function: Term, sign: bool) -> Vec<PartialClause> {
        let definition =
            self.symbols
                .make_generic_instance(self.bank, IntroducedKind::Definition, function);
        self.next_variable_number = definition.variables.len() as u32;
        let name_literal = Literal {
            atom: definition.application,
            positive: !sign,
        };
        let mut clauses = self.collect_clauses((definition.body, sign));
        for clause in &mut clauses {
            clause.literals.insert(0, name_literal);
        }
        clauses
    }

    fn collect_clauses(&mut self, signed: SignedFormula) -> Vec<PartialClause> {
        let mut clauses = Vec::new();
        self.visit(signed, &mut clauses);
        clauses
    }

    /// Appends the clauses of the subformula `signed`.
    fn visit(&mut self, signed: SignedFormula, clauses: &mut Vec<PartialClause>) {
        with_stack_growth(|| match decompose_with_cases(self.bank, signed) {
            Decomposition::Constant(true) => {}
            Decomposition::Constant(false) => clauses.push(PartialClause::default()),
            Decomposition::Literal => clauses.push(self.make_unit_clause(signed)),
            Decomposition::Equivalent(inner) => self.visit(inner, clauses),
            Decomposition::Conjunction([left, right]) => {
                self.visit(left, clauses);
                self.visit(right, clauses);
            }
            Decomposition::Disjunctions(disjunctions) => {
                for sides in disjunctions {
                    self.visit_disjunction(sides, clauses);
                }
            }
            Decomposition::Quantified {
                predicate,
                is_universal,
            } => {
                self.visit_quantified(signed, predicate, is_universal, clauses);
            }
        });
    }

    fn visit_disjunction(&mut self, sides: [SignedFormula; 2], clauses: &mut Vec<PartialClause>) {
        let plan = self.naming_planner.plan_disjunction(self.bank, sides);
        if plan.clause_count == 0 {
            return;
        }
        let [left_clauses, right_clauses] = [0, 1].map(|side| {
            if plan.is_named[side] {
                vec![self.name_subformula(sides[side])]
            } else {
                self.collect_clauses(sides[side])
            }
        });
        for left in &left_clauses {
            for right in &right_clauses {
                if let Some(clause) = self.join_clauses(left, right) {
                    clauses.push(clause);
                }
            }
        }
    }

    fn visit_quantified(
        &mut self,
        (formula, sign): SignedFormula,
        predicate: Term,
        is_universal: bool,
        clauses: &mut Vec<PartialClause>,
    ) {
        let (ty, body) = self.bank.open_lambda(predicate);
        let skolem = (!is_universal).then(|| {
            let predicate = self.apply_environment(predicate);
            self.symbols
                .introduce_skolem_term(self.bank, self.hasher, predicate, sign)
        });
        let value = match &skolem {
            Some(skolem) => skolem.term,
            None => self.make_fresh_variable(ty),
        };
        let first_clause_index = clauses.len();
        self.environment.push(value);
        self.visit((body, sign), clauses);
        self.environment.pop();

        if self.is_tracing {
            let quantified = self.apply_environment(formula);
            let trace_step = match skolem {
                Some(skolem) => TraceStep::Skolemization {
                    quantified,
                    sign,
                    skolem: Box::new(skolem),
                },
                None => TraceStep::Instantiation {
                    quantified,
                    variable: value,
                },
            };
            for clause in &mut clauses[first_clause_index..] {
                clause.trace.insert(0, trace_step.clone());
            }
        }
    }

    /// Returns the unit clause of the name of a subformula, and schedules the name's definition.
    fn name_subformula(&mut self, (formula, sign): SignedFormula) -> PartialClause {
        // Naming a subformula before it is instantiated lets all its occurrences share one name.
        let (name, function) = self
            .symbols
            .introduce_definition(self.bank, self.hasher, formula);
        let source = Source::Definition {
            function,
            positive: sign,
        };
        if self.used_definitions.insert(source) {
            self.pending_definitions.push(source);
        }
        let mut clause = self.make_unit_clause((name, sign));
        if self.is_tracing {
            clause
                .trace
                .push(TraceStep::Naming(clause.literals[0].atom));
        }
        clause
    }

    fn make_unit_clause(&mut self, (atom, sign): SignedFormula) -> PartialClause {
        let literal = Literal {
            atom: self.apply_environment(atom),
            positive: sign,
        };
        PartialClause {
            literals: SmallVec::from([literal]),
            trace: Vec::new(),
        }
    }

    /// Returns the disjunction of two clauses without duplicate literals, unless it is a tautology.
    fn join_clauses(&self, left: &PartialClause, right: &PartialClause) -> Option<PartialClause> {
        let mut clause = left.clone();
        for &literal in &right.literals {
            count_step();
            let mut literals = clause.literals.iter();
            match literals.find(|other| self.is_same_atom(other.atom, literal.atom)) {
                Some(other) if other.positive != literal.positive => return None,
                Some(_) => {}
                None => clause.literals.push(literal),
            }
        }
        clause.trace.extend_from_slice(&right.trace);
        Some(clause)
    }

    /// Returns true if two atoms are equal up to the symmetry of equality.
    fn is_same_atom(&self, first: Term, second: Term) -> bool {
        if first == second {
            return true;
        }
        match self.bank.view_formula(second) {
            Formula::Equal(left, right) => {
                self.bank.view_formula(first) == Formula::Equal(right, left)
            }
            _ => false,
        }
    }

    fn make_fresh_variable(&mut self, ty: Type) -> Term {
        let variable = self.bank.make_variable(self.next_variable_number, ty);
        self.next_variable_number += 1;
        variable
    }

    fn apply_environment(&mut self, term: Term) -> Term {
        self.bank.substitute_bound(term, &self.environment)
    }
}
