//! Compares terms of a proof with terms of the problem, which are in another term bank.
//!
//! A symbol or a type constructor is identified by its id in both banks. Two terms match if they
//! have the same structure, ids and type schemes, so a model of one is a model of the other. The
//! cost is linear in the compared terms, whatever the size of the problem.

use crate::limits::{count_step, with_stack_growth};
use crate::logic::{Problem, Symbol, SymbolKind, Term, TermBank, TermView, Type, TypeView};
use ahash::HashSet;

pub(super) struct InputMatcher<'a> {
    problem_bank: &'a TermBank,
    problem: &'a Problem,
    /// The pairs of a problem term and a proof term that are known to match.
    term_cache: HashSet<(Term, Term)>,
    type_cache: HashSet<(Type, Type)>,
}

impl<'a> InputMatcher<'a> {
    pub fn new(problem_bank: &'a TermBank, problem: &'a Problem) -> Self {
        Self {
            problem_bank,
            problem,
            term_cache: HashSet::default(),
            type_cache: HashSet::default(),
        }
    }

    /// Returns true if `formula` in `proof_bank` is the problem's input at `input_index`.
    pub fn match_input(
        &mut self,
        proof_bank: &TermBank,
        input_index: usize,
        formula: Term,
    ) -> bool {
        let input = self.problem.inputs.get(input_index);
        input.is_some_and(|input| self.match_terms(proof_bank, input.formula, formula))
    }

    /// Returns true if `symbol` in `proof_bank` is a distinct object of the problem. Any other
    /// distinct object is an ordinary constant, since its distinctness would be a new axiom.
    pub fn match_distinct_object(&mut self, proof_bank: &TermBank, symbol: Symbol) -> bool {
        symbol < self.problem.first_fresh_symbol
            && self.problem_bank.signature[symbol].kind == SymbolKind::DistinctObject
            && self.match_declarations(proof_bank, symbol)
    }

    fn match_terms(&mut self, proof_bank: &TermBank, expected: Term, actual: Term) -> bool {
        if self.term_cache.contains(&(expected, actual)) {
            return true;
        }
        count_step();
        let problem_bank = self.problem_bank;
        let has_same_structure =
            with_stack_growth(
                || match (problem_bank.view(expected), proof_bank.view(actual)) {
                    (
                        TermView::Constant(symbol, expected_types),
                        TermView::Constant(other, actual_types),
                    ) => {
                        symbol == other
                            && symbol < self.problem.first_fresh_symbol
                            && self.match_declarations(proof_bank, symbol)
                            && self.match_type_lists(proof_bank, expected_types, actual_types)
                    }
                    (TermView::Bound(expected_index), TermView::Bound(actual_index)) => {
                        expected_index == actual_index
                    }
                    (TermView::Lambda(expected_body), TermView::Lambda(actual_body)) => {
                        self.match_terms(proof_bank, expected_body, actual_body)
                    }
                    (
                        TermView::Applied(expected_head, expected_arguments),
                        TermView::Applied(actual_head, actual_arguments),
                    ) => {
                        expected_arguments.len() == actual_arguments.len()
                            && self.match_terms(proof_bank, expected_head, actual_head)
                            && std::iter::zip(expected_arguments, actual_arguments).all(
                                |(&expected, &actual)| {
                                    self.match_terms(proof_bank, expected, actual)
                                },
                            )
                    }
                    _ => false,
                },
            );
        let is_match = has_same_structure
            && self.match_types(
                proof_bank,
                problem_bank.type_of(expected),
                proof_bank.type_of(actual),
            );
        if is_match {
            self.term_cache.insert((expected, actual));
        }
        is_match
    }

    fn match_declarations(&mut self, proof_bank: &TermBank, symbol: Symbol) -> bool {
        let expected = &self.problem_bank.signature[symbol];
        let actual = &proof_bank.signature[symbol];
        expected.type_arity == actual.type_arity
            && self.match_types(proof_bank, expected.scheme, actual.scheme)
    }

    fn match_types(&mut self, proof_bank: &TermBank, expected: Type, actual: Type) -> bool {
        if self.type_cache.contains(&(expected, actual)) {
            return true;
        }
        let is_match = match (
            self.problem_bank.types.view(expected),
            proof_bank.types.view(actual),
        ) {
            (TypeView::Variable(expected_index), TypeView::Variable(actual_index)) => {
                expected_index == actual_index
            }
            (
                TypeView::Applied(constructor, expected_types),
                TypeView::Applied(other, actual_types),
            ) => {
                constructor == other
                    && *constructor < self.problem.first_fresh_type
                    && with_stack_growth(|| {
                        self.match_type_lists(proof_bank, expected_types, actual_types)
                    })
            }
            _ => false,
        };
        if is_match {
            self.type_cache.insert((expected, actual));
        }
        is_match
    }

    fn match_type_lists(
        &mut self,
        proof_bank: &TermBank,
        expected: &[Type],
        actual: &[Type],
    ) -> bool {
        expected.len() == actual.len()
            && std::iter::zip(expected, actual)
                .all(|(&expected, &actual)| self.match_types(proof_bank, expected, actual))
    }
}
