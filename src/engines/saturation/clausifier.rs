//! The engine's access to clausification: the prepared clauses, the introduced symbols, and their
//! justifications.

use super::literal::Literal;
use super::terms::TermStore;
use crate::kernel::Axiom;
use crate::logic::{ContentHasher, Formula, Problem, Term, TermBank, TermView};
use crate::prepare::{self, PartialProof, PreparedProblem, ProofBuilder};
use std::ops::Range;

/// The numbering of the variables of a prepared clause when it is encoded.
#[derive(Clone, Copy)]
pub enum VariableNumbering {
    /// The variables keep their indices, which they share with a parent clause.
    Unchanged,
    /// The variables are numbered consecutively after the clause's type variables.
    Normalized,
}

/// A unit clause from another search.
#[derive(Clone, Copy)]
pub struct ImportedUnit {
    /// The universal closure of the literal.
    pub formula: Term,
    pub input_index: usize,
}

pub struct Clausifier<'a> {
    problem: &'a Problem,
    prepared: PreparedProblem,
    hasher: ContentHasher,
    imported_units: Vec<ImportedUnit>,
}

impl<'a> Clausifier<'a> {
    pub fn new(problem: &'a Problem, prepared: PreparedProblem, hasher: ContentHasher) -> Self {
        Self {
            problem,
            prepared,
            hasher,
            imported_units: Vec::new(),
        }
    }

    pub fn problem(&self) -> &'a Problem {
        self.problem
    }

    pub fn clause(&self, index: usize) -> &prepare::Clause {
        &self.prepared.clauses[index]
    }

    /// Records `unit`, and returns its index.
    pub fn add_imported_unit(&mut self, unit: ImportedUnit) -> usize {
        self.imported_units.push(unit);
        self.imported_units.len() - 1
    }

    pub fn get_imported_unit(&self, index: usize) -> ImportedUnit {
        self.imported_units[index]
    }

    /// Returns the negated conjecture after unfolding, if the problem has a conjecture.
    pub fn build_negated_conjecture(&mut self, bank: &mut TermBank) -> Option<Term> {
        self.prepared.unfold_negated_conjecture(bank)
    }

    /// Clausifies `formula`, whose free variables are below `variable_bound`, and returns the
    /// indices of the new prepared clauses.
    pub fn clausify(
        &mut self,
        bank: &mut TermBank,
        formula: Term,
        variable_bound: usize,
    ) -> Range<usize> {
        self.prepared
            .add_derived_formula(bank, &mut self.hasher, formula, variable_bound as u32)
    }

    /// Adds a logical `axiom`, and returns the index of its only clause.
    pub fn add_axiom(&mut self, bank: &mut TermBank, axiom: Axiom) -> usize {
        self.prepared.add_axiom(bank, &mut self.hasher, axiom).start
    }

    /// Returns the constant that is defined as the closed `term`.
    pub fn define_name(&mut self, bank: &mut TermBank, term: Term) -> Term {
        let (name, _) =
            self.prepared
                .introduced_symbols
                .introduce_definition(bank, &mut self.hasher, term);
        name
    }

    /// Calls `write` with a justifier that appends to `record`.
    pub fn with_justifier<T>(
        &mut self,
        bank: &mut TermBank,
        record: &mut PartialProof,
        write: impl FnOnce(&mut ProofBuilder) -> T,
    ) -> T {
        self.prepared
            .create_proof_builder(bank, &mut self.hasher, self.problem)
            .extend_proof(record, write)
    }

    /// Replaces the contents of `output` by the literals of the prepared clause `index`, and
    /// returns an exclusive upper bound on their variable indices.
    pub fn encode_clause(
        &self,
        terms: &mut TermStore,
        index: usize,
        numbering: VariableNumbering,
        output: &mut Vec<Literal>,
    ) -> usize {
        let clause = self.clause(index);
        let bank = terms.bank_mut();
        let renaming = VariableRenaming::normalize(bank, clause);
        let mut variable_bound = renaming.type_variable_bound as usize;
        for &[original, normalized] in &renaming.pairs {
            let variable = match numbering {
                VariableNumbering::Unchanged => original,
                VariableNumbering::Normalized => normalized,
            };
            if let TermView::Variable(variable_index) = bank.view(variable) {
                variable_bound = variable_bound.max(variable_index as usize + 1);
            }
        }
        output.clear();
        for mut literal in clause.literals.iter().copied() {
            if let VariableNumbering::Normalized = numbering {
                literal.atom = renaming.apply(terms.bank_mut(), literal.atom);
            }
            output.push(Literal::encode(terms, literal));
        }
        variable_bound
    }
}

impl ImportedUnit {
    /// Returns the literal of the unit with the variables 0, 1, …, and the number of those. Returns
    /// `None` unless it is a monomorphic literal.
    pub fn open_literal(self, bank: &mut TermBank) -> Option<(prepare::Literal, usize)> {
        let (variables, body) = bank.open_universals(self.formula);
        let (atom, positive) = match bank.view_formula(body) {
            Formula::Not(atom) => (atom, false),
            _ => (body, true),
        };
        let is_atom = matches!(bank.view_formula(atom), Formula::Atom | Formula::Equal(..));
        (is_atom && bank.type_variable_bound(&[self.formula]) == 0)
            .then_some((prepare::Literal { atom, positive }, variables.len()))
    }
}

/// The renaming of a prepared clause's variables to indices above those of its type variables.
pub struct VariableRenaming {
    /// Each variable with its replacement.
    pairs: Vec<[Term; 2]>,
    type_variable_bound: u32,
}

impl VariableRenaming {
    pub fn normalize(bank: &mut TermBank, clause: &prepare::Clause) -> Self {
        let atoms: Vec<Term> = clause.literals.iter().map(|literal| literal.atom).collect();
        let type_variable_bound = bank.type_variable_bound(&atoms);
        let mut pairs = Vec::new();
        for (variable, index) in bank
            .collect_variables(&atoms)
            .into_iter()
            .zip(type_variable_bound..)
        {
            pairs.push([variable, bank.make_variable(index, bank.type_of(variable))]);
        }
        Self {
            pairs,
            type_variable_bound,
        }
    }

    pub fn apply(&self, bank: &mut TermBank, term: Term) -> Term {
        bank.substitute_variables(term, |_, variable| {
            let pair = self
                .pairs
                .iter()
                .find(|&&[original, _]| original == variable);
            pair.map(|&[_, replacement]| replacement)
        })
    }
}
