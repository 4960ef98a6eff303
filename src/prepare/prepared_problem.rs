//! Converts a problem to clause form.
//!
//! The steps are: negate the conjectures, add the axioms for distinct objects, unfold the
//! definitions of a higher-order problem, and clausify each selected statement.

use super::clause::{Clause, Source, Statement};
use super::clausifier::Clausifier;
use super::definitions::{Definitions, UnfoldLevel};
use super::distinct_objects::add_distinctness_axioms;
use super::introduced_symbols::IntroducedSymbols;
use super::proof_builder::ProofBuilder;
use super::serialized_clauses::ClauseSerializer;
use crate::kernel::Axiom;
use crate::logic::{ContentHasher, Dialect, Incompleteness, Problem, Role, Term, TermBank};
use std::ops::Range;

/// A definition that unfolds to more nodes than this stays an axiom.
const MAX_UNFOLDED_SIZE: u16 = 500;

/// A problem in clause form.
pub struct PreparedProblem {
    pub clauses: Vec<Clause>,
    /// The reasons why a first-order model of the clauses may not be a model of the problem.
    pub incompleteness: Incompleteness,
    pub introduced_symbols: IntroducedSymbols,
    definitions: Definitions,
}

#[derive(Clone, Copy)]
pub struct PrepareOptions<'a> {
    /// The definitions to unfold, if the problem is higher-order.
    pub unfold: UnfoldLevel,
    /// Returns true if the axiom at an input index is to be clausified.
    pub is_selected: &'a dyn Fn(usize) -> bool,
}

/// Clausifies all of `problem`. If it is higher-order, its defined constants are unfolded first.
pub fn prepare_problem(
    bank: &mut TermBank,
    hasher: &mut ContentHasher,
    problem: &Problem,
) -> PreparedProblem {
    let options = PrepareOptions {
        unfold: UnfoldLevel::Constants,
        is_selected: &|_| true,
    };
    prepare_problem_with_options(bank, hasher, problem, options)
}

/// Clausifies the goals of `problem` and the axioms that `options` selects.
pub fn prepare_problem_with_options(
    bank: &mut TermBank,
    hasher: &mut ContentHasher,
    problem: &Problem,
    options: PrepareOptions,
) -> PreparedProblem {
    let mut symbols = IntroducedSymbols::new(bank, problem);
    let mut statements = collect_statements(bank, problem, &mut symbols);
    let level = options.unfold.restrict_to_dialect(problem.dialect);
    let mut definitions = Definitions::extract(bank, &mut statements, level, MAX_UNFOLDED_SIZE);

    let mut clauses = Vec::new();
    let mut incompleteness = Incompleteness::empty();
    // The serializer clones the bank, so it is created only when an input has no cached clauses.
    let mut serializer = None;
    let mut clausifier = Clausifier::new(bank, hasher, &mut symbols);
    for statement in statements {
        let is_selected =
            statement.is_goal || statement.input_index.is_none_or(options.is_selected);
        if !is_selected {
            incompleteness |= Incompleteness::OMITTED_AXIOMS;
            continue;
        }
        let statement = definitions.unfold_statement(clausifier.bank, statement);
        if let Source::Input(input_index) = statement.source {
            let serialized = problem.inputs[input_index].clause_cache.get_or_init(|| {
                let serializer =
                    serializer.get_or_insert_with(|| ClauseSerializer::new(clausifier.bank));
                serializer.serialize(statement)
            });
            serialized.instantiate(&mut clausifier, statement, &mut clauses);
        } else {
            clausifier.add_clauses(statement, &mut clauses);
        }
    }
    incompleteness |= find_incompleteness(bank, problem, &clauses);
    PreparedProblem {
        clauses,
        incompleteness,
        introduced_symbols: symbols,
        definitions,
    }
}

/// Returns the formulas to refute: the goals, the axioms, and the axioms for distinct objects.
pub fn collect_statements(
    bank: &mut TermBank,
    problem: &Problem,
    symbols: &mut IntroducedSymbols,
) -> Vec<Statement> {
    let mut statements = Vec::new();
    if let Some(negated_conjecture) = symbols.negated_conjecture() {
        statements.push(Statement {
            formula: negated_conjecture.formula,
            source: Source::NegatedConjecture,
            input_index: problem.iter_conjecture_indices().next(),
            is_goal: true,
        });
    }
    // Goals come first, so that a definition that they share with an axiom gives goal clauses.
    for role in [Role::NegatedConjecture, Role::Axiom] {
        for input_index in problem.iter_indices_with_role(role) {
            statements.push(Statement {
                formula: problem.inputs[input_index].formula,
                source: Source::Input(input_index),
                input_index: Some(input_index),
                is_goal: role != Role::Axiom,
            });
        }
    }
    add_distinctness_axioms(bank, problem, symbols, &mut statements);
    statements
}

/// Returns the reasons why a first-order model of `clauses` may not be a model of their sources.
///
/// The allow-list of first-order logic is applied to the clauses, since they entail their sources,
/// and clausification removes some higher-order constructs, such as `$ite`.
fn find_incompleteness(bank: &TermBank, problem: &Problem, clauses: &[Clause]) -> Incompleteness {
    // In a higher-order problem, a type variable also ranges over types that are not sorts.
    let are_type_variables_sorts =
        problem.dialect != Dialect::Thf && !problem.has_higher_order_constructs(bank);
    let mut incompleteness = Incompleteness::empty();
    incompleteness.set(
        Incompleteness::INTERPRETED_SYMBOLS,
        problem.has_interpreted_symbols,
    );
    for literal in clauses.iter().flat_map(|clause| &clause.literals) {
        let is_first_order = bank.is_first_order(literal.atom)
            && (are_type_variables_sorts || !bank.has_type_variables(literal.atom));
        if !is_first_order {
            incompleteness |= Incompleteness::NOT_FIRST_ORDER;
        }
        if bank.has_interpreted_symbols(literal.atom) {
            incompleteness |= Incompleteness::INTERPRETED_SYMBOLS;
        }
    }
    incompleteness
}

impl PreparedProblem {
    pub fn create_proof_builder<'a>(
        &'a mut self,
        bank: &'a mut TermBank,
        hasher: &'a mut ContentHasher,
        problem: &'a Problem,
    ) -> ProofBuilder<'a> {
        ProofBuilder::new(
            bank,
            hasher,
            problem,
            &mut self.introduced_symbols,
            &self.clauses,
        )
        .with_definitions(&mut self.definitions)
    }

    /// Returns the negated conjecture with its definitions unfolded, if there is a conjecture.
    pub fn unfold_negated_conjecture(&mut self, bank: &mut TermBank) -> Option<Term> {
        let formula = self.introduced_symbols.negated_conjecture()?.formula;
        Some(self.definitions.unfold_term(bank, formula))
    }

    /// Adds the clauses of a `formula` that an engine derived, and returns their indices. Its free
    /// variables must have numbers below `variable_bound`.
    pub fn add_derived_formula(
        &mut self,
        bank: &mut TermBank,
        hasher: &mut ContentHasher,
        formula: Term,
        variable_bound: u32,
    ) -> Range<usize> {
        let source = Source::Derived {
            formula,
            variable_bound,
        };
        self.add_statement(bank, hasher, Statement::auxiliary(formula, source))
    }

    /// Adds the clauses of `axiom`, and returns their indices.
    pub fn add_axiom(
        &mut self,
        bank: &mut TermBank,
        hasher: &mut ContentHasher,
        axiom: Axiom,
    ) -> Range<usize> {
        let statement = Statement::auxiliary(axiom.build_formula(bank), Source::Axiom(axiom));
        self.add_statement(bank, hasher, statement)
    }

    fn add_statement(
        &mut self,
        bank: &mut TermBank,
        hasher: &mut ContentHasher,
        statement: Statement,
    ) -> Range<usize> {
        let first_index = self.clauses.len();
        Clausifier::new(bank, hasher, &mut self.introduced_symbols)
            .add_clauses(statement, &mut self.clauses);
        first_index..self.clauses.len()
    }
}
