//! The candidates for enumerative instantiation: the terms and types of a branch, functions derived
//! from its formulas, and enumerated λ-terms. Each list is computed on its first use in a round.

use super::enumeration::TermEnumerator;
use super::formulas::Tableau;
use super::mode::Mode;
use super::term_index::TermIndex;
use crate::engines::common::egraph::NodeId;
use crate::engines::common::instantiation::{MAX_INDUCTION_PREDICATES, build_induction_predicate};
use crate::logic::{Connective, Dialect, Formula, Quantifier, Symbol, Term, TermBank, Type};
use ahash::{HashMap, HashSet};

/// The enumerator takes its constants from at most this many terms of the lowest generations.
const MAX_CONSTANT_SOURCES: usize = 100;
/// The generation of a synthesized function, relative to the formula from which it is derived.
const SYNTHESIZED_GENERATION_OFFSET: f32 = 1.0;

const COLLECTED_NODE_TICKS: u64 = 2;
const FUNCTION_SOURCE_TICKS: u64 = 6;
const ENUMERATED_TERM_TICKS: u64 = 8;

/// A possible value for a variable.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub term: Term,
    pub generation: f32,
    /// The node of the branch from which `term` is derived.
    pub anchor: NodeId,
}

impl Candidate {
    /// Returns a candidate that depends on no term of the branch.
    pub fn synthesized(term: Term) -> Self {
        Self {
            term,
            generation: 0.0,
            anchor: NodeId::TRUE,
        }
    }
}

#[derive(Clone, Copy)]
struct DerivedFunction {
    term: Term,
    generation_offset: f32,
}

#[derive(Default)]
pub struct CandidateTerms {
    /// A type variable ranges over `$o` only in a higher-order problem.
    is_higher_order: bool,
    has_branch_terms: bool,
    has_derived_functions: bool,
    /// The types of the branch's terms, in order of generation, followed by their component types.
    types: Vec<Type>,
    /// Each list is sorted by ascending generation.
    terms_by_type: HashMap<Type, Vec<Candidate>>,
    /// The functions derived from a node, keyed also by whether the node is Skolemized.
    derived_function_cache: HashMap<(NodeId, bool), Vec<DerivedFunction>>,
    enumerator: Option<TermEnumerator>,
}

impl CandidateTerms {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            is_higher_order: dialect == Dialect::Thf,
            ..Self::default()
        }
    }

    /// Removes the candidates of the previous branch.
    pub fn clear(&mut self) {
        self.has_branch_terms = false;
        self.has_derived_functions = false;
        self.types.clear();
        self.terms_by_type.clear();
    }

    /// Collects the term of lowest generation from each class, once for each branch.
    pub fn collect_branch_terms(&mut self, tableau: &mut Tableau, index: &TermIndex) {
        if self.has_branch_terms {
            return;
        }
        self.has_branch_terms = true;
        tableau.add_ticks(COLLECTED_NODE_TICKS * index.nodes().len() as u64);
        for &node in index.nodes() {
            if index.get_class_members(tableau.root(node))[0] != node {
                continue;
            }
            let term = tableau.term(node);
            let ty = tableau.bank().type_of(term);
            let candidates = self.terms_by_type.entry(ty).or_default();
            // `$true` and `$false` are on every branch, so they do not make `$o` a candidate type.
            if candidates.is_empty() && ty != Type::BOOL {
                self.types.push(ty);
            }
            candidates.push(Candidate {
                term,
                generation: tableau.generation(node),
                anchor: node,
            });
        }
        if self.is_higher_order {
            self.types.push(Type::BOOL);
        }
        for type_index in 0..self.types.len() {
            let (parameter_types, result_type) =
                tableau.bank().types.uncurry(self.types[type_index]);
            for component in parameter_types.into_iter().chain([result_type]) {
                self.terms_by_type.entry(component).or_insert_with(|| {
                    self.types.push(component);
                    Vec::new()
                });
            }
        }
    }

    pub fn types(&self) -> &[Type] {
        debug_assert!(self.has_branch_terms);
        &self.types
    }

    /// Returns the candidate of type `ty` at `rank`. A type with no term gets a default element.
    pub fn get_candidate(
        &mut self,
        tableau: &mut Tableau,
        index: &TermIndex,
        ty: Type,
        rank: usize,
    ) -> Option<Candidate> {
        debug_assert!(self.has_branch_terms);
        if !self.has_derived_functions && tableau.bank().types.as_arrow(ty).is_some() {
            self.add_derived_functions(tableau, index);
        }
        let candidates = self.terms_by_type.entry(ty).or_default();
        if candidates.is_empty() {
            candidates.push(Candidate::synthesized(tableau.make_default_element(ty)));
        }
        candidates.get(rank).copied()
    }

    /// Returns the λ-term at `rank` in the enumeration of `ty`. The first call fixes the constants.
    pub fn get_enumerated_candidate(
        &mut self,
        tableau: &mut Tableau,
        index: &TermIndex,
        mode: &Mode,
        ty: Type,
        rank: usize,
    ) -> Option<Candidate> {
        let enumerator = self.enumerator.get_or_insert_with(|| {
            TermEnumerator::new(select_enumeration_constants(tableau, index, mode))
        });
        let old_term_count = tableau.bank().term_count();
        let term = enumerator.get_term(tableau.bank_mut(), ty, rank);
        let new_term_count = tableau.bank().term_count() - old_term_count;
        tableau.add_ticks(ENUMERATED_TERM_TICKS * new_term_count as u64);
        term.map(Candidate::synthesized)
    }

    fn add_derived_functions(&mut self, tableau: &mut Tableau, index: &TermIndex) {
        self.has_derived_functions = true;
        tableau.add_ticks(FUNCTION_SOURCE_TICKS * index.nodes().len() as u64);
        let mut candidate_terms: HashSet<Term> = self
            .terms_by_type
            .values()
            .flatten()
            .map(|candidate| candidate.term)
            .collect();
        for &node in index.nodes() {
            let is_true = tableau.root(node) == NodeId::TRUE;
            let is_skolemized = match tableau.bank().view_formula(tableau.term(node)) {
                Formula::Quantified(quantifier, _) => is_true == (quantifier == Quantifier::Exists),
                _ => false,
            };
            let functions = self
                .derived_function_cache
                .entry((node, is_skolemized))
                .or_insert_with(|| derive_functions(tableau, node, is_skolemized));
            for &DerivedFunction {
                term,
                generation_offset,
            } in functions.iter()
            {
                if candidate_terms.insert(term) {
                    let generation = tableau.generation(node) + generation_offset;
                    let candidates = self.terms_by_type.entry(tableau.bank().type_of(term));
                    candidates.or_default().push(Candidate {
                        term,
                        generation,
                        anchor: node,
                    });
                }
            }
        }
        for candidates in self.terms_by_type.values_mut() {
            candidates.sort_by(|left, right| left.generation.total_cmp(&right.generation));
        }
    }
}

fn select_enumeration_constants(tableau: &Tableau, index: &TermIndex, mode: &Mode) -> Vec<Term> {
    let sources: Vec<Term> = index
        .nodes()
        .iter()
        .take(MAX_CONSTANT_SOURCES)
        .take_while(|&&node| tableau.generation(node) <= mode.max_enumeration_generation)
        .map(|&node| tableau.term(node))
        .collect();
    let mut constants = tableau.bank().collect_constants(&sources);
    constants.truncate(mode.max_enumeration_constants);
    constants
}

/// Returns the partial applications in a term, the choice function of a universal formula, or the
/// predicates of a Skolemized formula.
fn derive_functions(
    tableau: &mut Tableau,
    node: NodeId,
    is_skolemized: bool,
) -> Vec<DerivedFunction> {
    let mut functions = Vec::new();
    let mut push = |term, generation_offset| {
        functions.push(DerivedFunction {
            term,
            generation_offset,
        })
    };
    let term = tableau.term(node);
    let bank = tableau.bank_mut();
    match bank.view_formula(term) {
        Formula::Quantified(quantifier, predicate) if is_skolemized => {
            let (ty, body) = bank.open_lambda(predicate);
            let negated_body = bank.make_negation(body);
            let complement = bank.make_lambda(ty, negated_body);
            let is_universal = quantifier == Quantifier::Forall;
            push(
                predicate,
                if is_universal {
                    0.0
                } else {
                    SYNTHESIZED_GENERATION_OFFSET
                },
            );
            push(complement, SYNTHESIZED_GENERATION_OFFSET);

            let skolem_term = tableau.make_skolem_term(predicate, !is_universal);
            let instance = tableau.bank_mut().apply(predicate, &[skolem_term]);
            let is_goal = tableau.generation(node) == 0.0;
            if is_goal && is_universal {
                for predicate in build_induction_predicates(tableau.bank_mut(), instance) {
                    push(predicate, 0.0);
                }
            }
        }
        Formula::Quantified(..) => {
            if let Some(function) = build_choice_function(bank, term) {
                push(function, SYNTHESIZED_GENERATION_OFFSET);
            }
        }
        _ => {
            for argument_count in 0..bank.spine(term).1.len() {
                push(bank.truncate_arguments(term, argument_count), 0.0);
            }
        }
    }
    functions
}

/// Returns `goal` as a predicate of each of its newest constants, which are its Skolem constants.
/// A goal that still has a leading universal quantifier gives none.
fn build_induction_predicates(bank: &mut TermBank, goal: Term) -> Vec<Term> {
    if matches!(
        bank.view_formula(goal),
        Formula::Quantified(Quantifier::Forall, _)
    ) {
        return Vec::new();
    }
    let mut constants = bank.collect_constants(&[goal]);
    constants.retain(|&constant| !bank.is_function(constant));
    constants.sort_unstable();
    let newest_constants = constants.into_iter().rev().take(MAX_INDUCTION_PREDICATES);
    newest_constants
        .map(|constant| build_induction_predicate(bank, goal, constant, &[]))
        .collect()
}

/// Returns `λx̄. εy. B` if `formula` is `∀x̄. A ⇒ ∃y. B`, with any number of conditions `A`.
fn build_choice_function(bank: &mut TermBank, formula: Term) -> Option<Term> {
    let (parameter_types, mut body) = bank.strip_universals(formula, usize::MAX);
    while let Formula::Binary(Connective::Implies, _, conclusion) = bank.view_formula(body) {
        body = conclusion;
    }
    let Formula::Quantified(Quantifier::Exists, predicate) = bank.view_formula(body) else {
        return None;
    };
    let (ty, _) = bank.types.as_arrow(bank.type_of(predicate))?;
    let mut function = bank.apply_symbol(Symbol::CHOICE, &[ty], &[predicate]);
    if parameter_types.is_empty() {
        return None;
    }
    for parameter_type in parameter_types.into_iter().rev() {
        function = bank.make_lambda(parameter_type, function);
    }
    Some(function)
}
