//! Tests unification and fingerprints against Robinson's algorithm, on seeded random terms.

use crate::engines::connection::fingerprint::FingerprintIndex;
use crate::engines::connection::ids::FunctorId;
use crate::engines::connection::substitution::{OffsetTerm, Substitution};
use crate::engines::connection::terms::{TermId, TermStore};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const VARIABLE_COUNT: u32 = 3;
const ATOM_COUNT: usize = 150;
const PREDICATE: FunctorId = FunctorId::new(6);

/// A term without sharing.
#[derive(Clone, Debug, PartialEq)]
enum Tree {
    Variable(usize),
    Compound(FunctorId, Vec<Tree>),
}

impl Tree {
    fn from_term(substitution: &Substitution, term: OffsetTerm) -> Self {
        let term = substitution.dereference(term);
        if term.id.is_variable() {
            return Self::Variable(term.variable_index());
        }
        let (functor, arguments) = substitution.terms().decompose(term.id);
        let arguments = arguments
            .iter()
            .map(|&id| Self::from_term(substitution, term.with_id(id)));
        Self::Compound(functor, arguments.collect())
    }

    fn replace_variable(&mut self, variable: usize, value: &Self) {
        match self {
            Self::Variable(index) if *index == variable => *self = value.clone(),
            Self::Variable(_) => {}
            Self::Compound(_, arguments) => {
                for argument in arguments {
                    argument.replace_variable(variable, value);
                }
            }
        }
    }

    fn contains_variable(&self, variable: usize) -> bool {
        match self {
            Self::Variable(index) => *index == variable,
            Self::Compound(_, arguments) => arguments
                .iter()
                .any(|argument| argument.contains_variable(variable)),
        }
    }

    fn count_functors(&self) -> usize {
        match self {
            Self::Variable(_) => 0,
            Self::Compound(_, arguments) => {
                1 + arguments.iter().map(Self::count_functors).sum::<usize>()
            }
        }
    }

    /// Returns the most general common instance, by Robinson's algorithm.
    fn unify(&self, other: &Self) -> Option<Self> {
        let mut instance = self.clone();
        let mut pending = vec![(self.clone(), other.clone())];
        while let Some(pair) = pending.pop() {
            match pair {
                (left, right) if left == right => {}
                (Self::Variable(variable), value) | (value, Self::Variable(variable)) => {
                    if value.contains_variable(variable) {
                        return None;
                    }
                    instance.replace_variable(variable, &value);
                    for (left, right) in &mut pending {
                        left.replace_variable(variable, &value);
                        right.replace_variable(variable, &value);
                    }
                }
                (
                    Self::Compound(left_functor, left_arguments),
                    Self::Compound(right_functor, right_arguments),
                ) => {
                    if left_functor != right_functor {
                        return None;
                    }
                    pending.extend(left_arguments.into_iter().zip(right_arguments));
                }
            }
        }
        Some(instance)
    }
}

/// Returns a random term in which the functor with index `i` has arity `i % 3`.
fn generate_term(terms: &mut TermStore, random: &mut Xoshiro256PlusPlus, max_depth: u32) -> TermId {
    if max_depth == 0 || random.random_bool(0.35) {
        return TermId::variable(random.random_range(0..VARIABLE_COUNT));
    }
    let functor_index = *[0, 1, 2, 2, 5].choose(random).unwrap();
    let arguments: Vec<TermId> = (0..functor_index % 3)
        .map(|_| generate_term(terms, random, max_depth - 1))
        .collect();
    terms.intern(FunctorId::new(functor_index), &arguments)
}

/// Calls `check` with the indexed atoms, and with each pair of a fresh pattern and an older goal.
/// Some unifiers are kept, so that later goals are reached through bound variables.
fn check_atom_pairs(mut check: impl FnMut(&mut Substitution, &[TermId], OffsetTerm, OffsetTerm)) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    let mut terms = TermStore::default();
    let mut atoms = Vec::new();
    for _ in 0..ATOM_COUNT {
        let arguments = [(); 3].map(|()| generate_term(&mut terms, &mut random, 3));
        atoms.push(terms.intern(PREDICATE, &arguments));
    }
    let mut substitution = Substitution::new(&terms);
    for &goal in &atoms {
        let goal = OffsetTerm::new(goal, substitution.allocate_variables(VARIABLE_COUNT));
        for &pattern in &atoms {
            let checkpoint = substitution.checkpoint();
            let goal_tree = Tree::from_term(&substitution, goal);
            let pattern = OffsetTerm::new(pattern, substitution.allocate_variables(VARIABLE_COUNT));
            let unbound_checkpoint = substitution.checkpoint();
            check(&mut substitution, &atoms, pattern, goal);
            substitution.rollback(unbound_checkpoint);
            assert_eq!(Tree::from_term(&substitution, goal), goal_tree);

            let may_keep_unifier = random.random_bool(0.05) && goal_tree.count_functors() < 15;
            if !may_keep_unifier || !substitution.unify_fresh(pattern, goal) {
                substitution.rollback(checkpoint);
            }
        }
    }
}

fn unify_trees(substitution: &Substitution, left: OffsetTerm, right: OffsetTerm) -> Option<Tree> {
    Tree::from_term(substitution, left).unify(&Tree::from_term(substitution, right))
}

#[test]
fn unification_agrees_with_robinson() {
    let mut unifiable_count = 0;
    check_atom_pairs(|substitution, atoms, pattern, goal| {
        let expected = unify_trees(substitution, goal, pattern);
        let checkpoint = substitution.checkpoint();
        for unify in [Substitution::unify_fresh, Substitution::unify] {
            substitution.rollback(checkpoint);
            assert_eq!(unify(substitution, pattern, goal), expected.is_some());
            let Some(expected) = &expected else { continue };
            let instance = Tree::from_term(substitution, goal);
            assert_eq!(instance, Tree::from_term(substitution, pattern));
            assert_eq!(instance.count_functors(), expected.count_functors());

            let next_goal = goal.with_id(atoms[unifiable_count % atoms.len()]);
            let is_unifiable = unify_trees(substitution, pattern, next_goal).is_some();
            assert_eq!(
                substitution.continue_unification(pattern, next_goal),
                is_unifiable
            );
        }
        unifiable_count += usize::from(expected.is_some());
    });
    assert!(unifiable_count > 200, "{unifiable_count} pairs unified");
}

#[test]
fn atom_comparison_agrees_with_tree_equality() {
    let mut equal_count = 0;
    check_atom_pairs(|substitution, _, pattern, goal| {
        // A failed unification leaves a partial unifier, under which the atoms are nearly equal.
        substitution.unify(pattern, goal);
        let expected =
            Tree::from_term(substitution, pattern) == Tree::from_term(substitution, goal);
        assert_eq!(substitution.compare_atoms(pattern, goal), expected);
        equal_count += usize::from(expected);
    });
    assert!(equal_count > 200, "{equal_count} pairs were equal");
}

#[test]
fn fingerprints_reject_most_pairs_and_no_unifiable_pair() {
    let mut index = None;
    let mut rejected_count = 0;
    check_atom_pairs(|substitution, atoms, pattern, goal| {
        let index = index.get_or_insert_with(|| FingerprintIndex::new(substitution.terms(), atoms));
        let pattern_index = atoms.iter().position(|&atom| atom == pattern.id).unwrap();
        let pattern_fingerprint = index.pattern_fingerprints()[pattern_index];
        let goal_fingerprint = index.compute_fingerprint(substitution, goal);
        let mask = pattern_fingerprint.compute_mask() & goal_fingerprint.compute_mask();
        if !pattern_fingerprint.is_compatible(goal_fingerprint, mask) {
            assert_eq!(unify_trees(substitution, goal, pattern), None);
            rejected_count += 1;
        }
    });
    assert!(
        rejected_count > ATOM_COUNT * ATOM_COUNT / 2,
        "{rejected_count} pairs were rejected"
    );
}
