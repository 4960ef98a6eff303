//! Tests the congruence check against a naive fixpoint computation, on seeded random models.

use super::congruence::{AssignedAtom, CongruenceChecker};
use crate::engines::common::first_order_encoding::FunctorKind;
use crate::engines::common::sat::Lit;
use crate::engines::connection::encoding::FunctorInfo;
use crate::engines::connection::ids::FunctorId;
use crate::engines::connection::terms::{TermId, TermStore};
use crate::logic::{ContentHash, Symbol, TermBank, Type};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const PREDICATE: FunctorId = FunctorId::new(1);
const FUNCTION: FunctorId = FunctorId::new(2);
const TYPE: FunctorId = FunctorId::new(3);
/// The functors from this index on are constants.
const FIRST_CONSTANT_INDEX: usize = 4;
const FUNCTOR_COUNT: usize = 8;

/// The congruence check reads only `congruence_head` and `is_predicate`.
fn make_functor_info(bank: &mut TermBank, index: usize) -> FunctorInfo {
    FunctorInfo {
        kind: FunctorKind::Symbol {
            symbol: Symbol::EQUAL,
            arity: 0,
        },
        arity: 0,
        type_arity: 0,
        hash: ContentHash::default(),
        is_anonymous: false,
        congruence_head: Some(bank.make_variable(index as u32, Type::INDIVIDUAL)),
        is_predicate: index <= PREDICATE.index(),
        template: TermId::NONE,
    }
}

/// Returns true if `model` is consistent with the laws of equality.
fn is_consistent(terms: &TermStore, model: &[AssignedAtom]) -> bool {
    let mut classes: Vec<usize> = (0..terms.table_length()).collect();
    let mut equal_pairs = Vec::new();
    for assigned in model
        .iter()
        .filter(|assigned| assigned.true_literal.is_positive())
    {
        if let Some([_, left, right]) = terms.as_equation(assigned.atom) {
            equal_pairs.push([left, right]);
        }
    }
    while let Some(pair) = equal_pairs.pop() {
        let [old_class, new_class] = pair.map(|term| classes[term.table_index()]);
        if old_class == new_class {
            continue;
        }
        for class in classes.iter_mut().filter(|class| **class == old_class) {
            *class = new_class;
        }
        // Congruent atoms are merged like other terms.
        for (first, functor, first_arguments) in terms.iter() {
            for (second, _, second_arguments) in terms.iter().filter(|other| other.1 == functor) {
                let get_class = |term: &TermId| classes[term.table_index()];
                if first_arguments
                    .iter()
                    .map(get_class)
                    .eq(second_arguments.iter().map(get_class))
                {
                    equal_pairs.push([first, second]);
                }
            }
        }
    }
    let are_equal = |first: TermId, second: TermId| {
        classes[first.table_index()] == classes[second.table_index()]
    };
    let (true_atoms, false_atoms): (Vec<AssignedAtom>, _) = model
        .iter()
        .partition(|assigned| assigned.true_literal.is_positive());
    false_atoms
        .iter()
        .all(|assigned| match terms.as_equation(assigned.atom) {
            Some([_, left, right]) => !are_equal(left, right),
            None => true_atoms
                .iter()
                .all(|other| !are_equal(assigned.atom, other.atom)),
        })
}

fn generate_model(terms: &mut TermStore, random: &mut Xoshiro256PlusPlus) -> Vec<AssignedAtom> {
    let ty = terms.intern(TYPE, &[]);
    let mut subterms = Vec::new();
    for index in FIRST_CONSTANT_INDEX..FUNCTOR_COUNT {
        let constant = terms.intern(FunctorId::new(index), &[]);
        subterms.extend([constant, terms.intern(FUNCTION, &[constant])]);
    }
    let mut model: Vec<AssignedAtom> = Vec::new();
    while model.len() < 10 {
        let [left, right] = [(); 2].map(|()| *subterms.choose(random).unwrap());
        let atom = if left < right {
            terms.intern_equation(ty, left, right)
        } else {
            terms.intern(PREDICATE, &[left])
        };
        if model.iter().all(|assigned| assigned.atom != atom) {
            let true_literal = Lit::new(model.len() as u32, random.random());
            model.push(AssignedAtom { atom, true_literal });
        }
    }
    model
}

#[test]
fn congruence_check_finds_valid_clauses_exactly_for_inconsistent_models() {
    let mut bank = TermBank::new();
    let functors: Vec<FunctorInfo> = (0..FUNCTOR_COUNT)
        .map(|index| make_functor_info(&mut bank, index))
        .collect();
    // One checker sees all the models, so each check must undo its assumptions.
    let mut checker = CongruenceChecker::new(&functors);
    let mut terms = TermStore::default();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
    let mut inconsistent_count = 0;
    for _ in 0..300 {
        let model = generate_model(&mut terms, &mut random);
        let clauses = checker.find_conflict_clauses(&terms, &model);
        assert_eq!(clauses.is_empty(), is_consistent(&terms, &model));
        inconsistent_count += usize::from(!clauses.is_empty());
        for clause in clauses {
            let negation: Vec<AssignedAtom> = clause
                .iter()
                .map(|literal| model[literal.variable()])
                .collect();
            let is_false = clause
                .iter()
                .zip(&negation)
                .all(|(&literal, assigned)| literal == !assigned.true_literal);
            assert!(is_false, "the model satisfies {clause:?}");
            assert!(!is_consistent(&terms, &negation), "{clause:?} is not valid");
        }
    }
    assert!(
        (50..=250).contains(&inconsistent_count),
        "{inconsistent_count} models were inconsistent"
    );
}
