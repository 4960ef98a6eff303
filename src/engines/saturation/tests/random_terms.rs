//! A seeded generator of terms, and the textbook definitions of the operations on them.

use crate::engines::saturation::literal::Literal;
use crate::engines::saturation::mode::OrderingKind;
use crate::engines::saturation::terms::{
    FunctorId, Precedence, TermId, TermStore, TermTable, single_binding, substitute,
};
use crate::logic::{SymbolKind, TermBank, Type};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::cmp::Ordering::{Equal, Greater};

pub const VARIABLE_COUNT: usize = 3;
/// The arity of each function symbol. The constants come first.
const ARITIES: [usize; 7] = [0, 0, 1, 1, 4, 2, 2];
const CONSTANT_COUNT: usize = 2;
const MAX_CLAUSE_SIZE: u16 = 2000;

pub struct TermGenerator {
    pub terms: TermStore,
    pub random: Xoshiro256PlusPlus,
    functors: Vec<FunctorId>,
    individual_type: TermId,
}

impl TermGenerator {
    pub fn new(seed: u64) -> Self {
        let mut terms = TermStore::new(
            TermBank::new(),
            Precedence::default(),
            false,
            MAX_CLAUSE_SIZE,
        );
        let mut functors = Vec::new();
        for (index, arity) in ARITIES.into_iter().enumerate() {
            let bank = terms.bank_mut();
            let variable = bank.make_variable(0, Type::INDIVIDUAL);
            let ty = bank
                .types
                .make_function(&vec![Type::INDIVIDUAL; arity], Type::INDIVIDUAL);
            let symbol = bank.signature.declare_symbol(
                &format!("f{index}"),
                SymbolKind::Uninterpreted,
                0,
                ty,
            );
            let application = bank.apply_symbol(symbol, &[], &vec![variable; arity]);
            let term = terms.encode(application);
            functors.push(terms.node(term).functor);
        }
        let individual_type = terms.encode_type(Type::INDIVIDUAL);
        Self {
            terms,
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            functors,
            individual_type,
        }
    }

    pub fn binary_functor(&self) -> FunctorId {
        self.functors[ARITIES.len() - 1]
    }

    pub fn generate_term(&mut self, max_depth: u32) -> TermId {
        if self.random.random_ratio(1, 4) {
            return TermId::variable(self.random.random_range(0..VARIABLE_COUNT));
        }
        let symbol_count = if max_depth == 0 {
            CONSTANT_COUNT
        } else {
            ARITIES.len()
        };
        let index = self.random.random_range(0..symbol_count);
        let arguments: Vec<TermId> = (0..ARITIES[index])
            .map(|_| self.generate_term(max_depth - 1))
            .collect();
        self.terms.intern(self.functors[index], &arguments)
    }

    /// Returns an instance of `term` or an unrelated term, with equal probability.
    pub fn generate_possible_instance(&mut self, term: TermId) -> TermId {
        let bindings = [(); VARIABLE_COUNT].map(|()| self.generate_term(1));
        if self.random.random() {
            substitute(&mut self.terms, term, &bindings)
        } else {
            self.generate_term(3)
        }
    }

    pub fn generate_clause(&mut self, length: usize, max_depth: u32) -> Vec<Literal> {
        let mut literals = Vec::new();
        for _ in 0..length {
            let sides = [self.generate_term(max_depth), self.generate_term(0)];
            literals.push(Literal::new(
                sides,
                self.individual_type,
                self.random.random(),
            ));
        }
        literals
    }
}

fn count_occurrences(terms: &TermTable, term: TermId, variable: TermId) -> usize {
    if term.is_variable() {
        return usize::from(term == variable);
    }
    terms
        .arguments(term)
        .iter()
        .map(|&argument| count_occurrences(terms, argument, variable))
        .sum()
}

pub fn is_greater_by_definition(
    terms: &TermTable,
    kind: OrderingKind,
    left: TermId,
    right: TermId,
) -> bool {
    if left == right || left.is_variable() {
        return false;
    }
    if right.is_variable() {
        return count_occurrences(terms, left, right) > 0;
    }
    let is_greater = |left, right| is_greater_by_definition(terms, kind, left, right);
    let left_arguments = terms.arguments(left);
    let right_arguments = terms.arguments(right);
    let is_lexicographically_greater = || {
        let by_rank = terms.functor(left).rank.cmp(&terms.functor(right).rank);
        let mut pairs = left_arguments.iter().zip(right_arguments);
        match pairs.find(|(left, right)| left != right) {
            Some((&left, &right)) if by_rank == Equal => is_greater(left, right),
            _ => by_rank == Greater,
        }
    };
    match kind {
        OrderingKind::Kbo => {
            let mut variables = (0..VARIABLE_COUNT).map(TermId::variable);
            let has_all_variables = variables.all(|variable| {
                count_occurrences(terms, left, variable)
                    >= count_occurrences(terms, right, variable)
            });
            let by_weight = terms.weight(left).cmp(&terms.weight(right));
            has_all_variables
                && (by_weight == Greater || (by_weight == Equal && is_lexicographically_greater()))
        }
        OrderingKind::Lpo => {
            left_arguments
                .iter()
                .any(|&argument| argument == right || is_greater(argument, right))
                || (is_lexicographically_greater()
                    && right_arguments
                        .iter()
                        .all(|&argument| is_greater(left, argument)))
        }
    }
}

pub fn is_generalization(terms: &TermTable, pattern: TermId, target: TermId) -> bool {
    match_naively(terms, pattern, target, &mut [None; VARIABLE_COUNT])
}

fn match_naively(
    terms: &TermTable,
    pattern: TermId,
    target: TermId,
    bindings: &mut [Option<TermId>],
) -> bool {
    if pattern.is_variable() {
        return *bindings[pattern.index()].get_or_insert(target) == target;
    }
    if terms.head(pattern) != terms.head(target) {
        return false;
    }
    let mut pairs = terms.arguments(pattern).iter().zip(terms.arguments(target));
    pairs.all(|(&pattern, &target)| match_naively(terms, pattern, target, bindings))
}

/// Returns the most general common instance of the terms by Robinson's algorithm, after renaming
/// the variables of `right` apart.
pub fn unify_naively(terms: &mut TermStore, mut left: TermId, right: TermId) -> Option<TermId> {
    let renaming: Vec<TermId> = (VARIABLE_COUNT..2 * VARIABLE_COUNT)
        .map(TermId::variable)
        .collect();
    let mut right = substitute(terms, right, &renaming);
    while left != right {
        let [variable, value] = match find_disagreement(terms, left, right) {
            [first, second] if first.is_variable() => [first, second],
            [first, second] => [second, first],
        };
        if !variable.is_variable() || count_occurrences(terms, value, variable) > 0 {
            return None;
        }
        let bindings = single_binding(variable, value);
        left = substitute(terms, left, &bindings);
        right = substitute(terms, right, &bindings);
    }
    Some(left)
}

/// Returns the leftmost pair of subterms with different heads in two different terms.
fn find_disagreement(terms: &TermTable, left: TermId, right: TermId) -> [TermId; 2] {
    if left.is_variable() || terms.head(left) != terms.head(right) {
        return [left, right];
    }
    let mut pairs = terms.arguments(left).iter().zip(terms.arguments(right));
    let (&left, &right) = pairs.find(|(left, right)| left != right).unwrap();
    find_disagreement(terms, left, right)
}

/// Tries every assignment of the `pattern` literals to oriented `target` literals. Tests for
/// subsumption resolution of the literal `resolved_index` if there is one, or else for subsumption.
pub fn match_clause_exhaustively(
    terms: &TermTable,
    pattern: &[Literal],
    target: &[Literal],
    resolved_index: Option<usize>,
) -> bool {
    let choice_count = 2 * target.len();
    (0..choice_count.pow(pattern.len() as u32)).any(|mut assignment| {
        let mut bindings = [None; VARIABLE_COUNT];
        let mut used_indices = Vec::new();
        for literal in pattern {
            let index = assignment % choice_count / 2;
            let first_side = assignment % 2;
            assignment /= choice_count;
            let candidate = &target[index];
            let is_complementary = literal.is_positive != candidate.is_positive;
            let is_match = (resolved_index.is_some() || !used_indices.contains(&index))
                && is_complementary == (resolved_index == Some(index))
                && match_naively(
                    terms,
                    literal.sides[0],
                    candidate.sides[first_side],
                    &mut bindings,
                )
                && match_naively(
                    terms,
                    literal.sides[1],
                    candidate.sides[1 - first_side],
                    &mut bindings,
                );
            if !is_match {
                return false;
            }
            used_indices.push(index);
        }
        resolved_index.is_none_or(|index| used_indices.contains(&index))
    })
}
