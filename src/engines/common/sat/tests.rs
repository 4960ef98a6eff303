//! Tests both solvers against truth tables, on seeded random clauses.

use super::{Lit, LocalSearchSolver, Refutation, SmtSolver, Theory};
use ahash::HashMap;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const VARIABLE_COUNT: u32 = 10;

fn generate_clause(random: &mut Xoshiro256PlusPlus) -> Vec<Lit> {
    let length = if random.random_bool(0.03) { 1 } else { 3 };
    let mut clause: Vec<Lit> = (0..length)
        .map(|_| Lit::new(random.random_range(0..VARIABLE_COUNT), random.random()))
        .collect();
    clause.sort();
    clause.dedup_by_key(|literal| literal.variable());
    clause
}

/// Bit `i` of `assignment` is the value of variable `i`.
fn satisfies(assignment: u32, clause: &[Lit]) -> bool {
    clause
        .iter()
        .any(|literal| (assignment >> literal.variable() & 1 == 1) == literal.is_positive())
}

/// Runs naive unit propagation from `true_literals`.
fn propagates_to_conflict(clauses: &[&[Lit]], mut true_literals: Vec<Lit>) -> bool {
    for _ in 0..=clauses.len() {
        for clause in clauses {
            let mut remaining = clause.to_vec();
            remaining.retain(|&literal| !true_literals.contains(&!literal));
            match remaining[..] {
                [] => return true,
                [unit] if !true_literals.contains(&unit) => true_literals.push(unit),
                _ => {}
            }
        }
    }
    false
}

fn assert_valid<'a>(refutation: &'a Refutation, get_clause: impl Fn(u32) -> &'a [Lit]) {
    let core_literals = refutation.core.iter().flat_map(|&id| get_clause(id));
    assert!(refutation.core_literals().eq(core_literals.copied()));
    let mut clauses: HashMap<u32, &[Lit]> = refutation
        .core
        .iter()
        .map(|&id| (id, get_clause(id)))
        .collect();
    for lemma in &refutation.lemmas {
        let parents: Vec<&[Lit]> = lemma.parents.iter().map(|parent| clauses[parent]).collect();
        let negation = lemma.literals.iter().map(|&literal| !literal).collect();
        assert!(propagates_to_conflict(&parents, negation), "{lemma:?}");
        clauses.insert(lemma.id, &lemma.literals);
    }
    assert_eq!(refutation.lemmas.last().unwrap().literals, []);
}

#[test]
fn local_search_solver_agrees_with_truth_tables() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    for seed in 0..200 {
        let mut solver = LocalSearchSolver::new(seed);
        for _ in 0..VARIABLE_COUNT {
            solver.new_variable();
        }
        let mut models: Vec<u32> = (0..1 << VARIABLE_COUNT).collect();
        let mut current_ticks = 0;
        while !models.is_empty() {
            let clause = generate_clause(&mut random);
            models.retain(|&model| satisfies(model, &clause));
            solver.add_clause(&clause);
            current_ticks += 1_000_000;
            assert_eq!(solver.try_refute(current_ticks), models.is_empty());
            if !models.is_empty() {
                assert!(models.contains(&encode_model(|literal| solver.is_true(literal))));
            }
        }
        assert_valid(&solver.extract_refutation(), |id| solver.clause(id));
    }
}

#[test]
fn refutation_survives_the_deletion_of_learned_clauses() {
    // The pigeonhole principle for 7 holes takes thousands of conflicts.
    const HOLE_COUNT: u32 = 7;
    let mut solver = LocalSearchSolver::new(0);
    for _ in 0..HOLE_COUNT * (HOLE_COUNT + 1) {
        solver.new_variable();
    }
    let occupies = |pigeon: u32, hole: u32| Lit::new(pigeon * HOLE_COUNT + hole, true);
    for pigeon in 0..=HOLE_COUNT {
        let clause: Vec<Lit> = (0..HOLE_COUNT).map(|hole| occupies(pigeon, hole)).collect();
        solver.add_clause(&clause);
        for (other, hole) in itertools::iproduct!(0..pigeon, 0..HOLE_COUNT) {
            solver.add_clause(&[!occupies(pigeon, hole), !occupies(other, hole)]);
        }
    }
    let is_satisfiable = std::iter::repeat_with(|| solver.solve()).flatten().next();
    assert_eq!(is_satisfiable, Some(false));
    assert_valid(&solver.extract_refutation(), |id| solver.clause(id));
}

fn encode_model(is_true: impl Fn(Lit) -> bool) -> u32 {
    (0..VARIABLE_COUNT)
        .map(|variable| u32::from(is_true(Lit::new(variable, true))) << variable)
        .sum()
}

/// The theory in which at most `MAX_TRUE_COUNT` variables are true.
#[derive(Default)]
struct CardinalityTheory {
    true_literals: Vec<Lit>,
    level_lengths: Vec<usize>,
}

const MAX_TRUE_COUNT: usize = 4;

impl Theory for CardinalityTheory {
    fn assume(&mut self, literal: Lit) {
        if literal.is_positive() {
            self.true_literals.push(literal);
        }
    }

    fn is_consistent(&self) -> bool {
        self.true_literals.len() <= MAX_TRUE_COUNT
    }

    fn take_implied(&mut self) -> Option<Lit> {
        None
    }

    fn explain(&mut self, _implied: Option<Lit>) -> Vec<Lit> {
        self.true_literals.clone()
    }

    fn push_level(&mut self) {
        self.level_lengths.push(self.true_literals.len());
    }

    fn pop_level(&mut self) {
        self.true_literals
            .truncate(self.level_lengths.pop().unwrap());
    }
}

#[test]
fn smt_solver_agrees_with_truth_tables() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    for _ in 0..100 {
        let mut solver = SmtSolver::default();
        let mut theory = CardinalityTheory::default();
        for _ in 0..VARIABLE_COUNT {
            solver.new_variable();
        }
        let mut models: Vec<u32> = (0..1 << VARIABLE_COUNT).collect();
        models.retain(|model| model.count_ones() as usize <= MAX_TRUE_COUNT);
        while !models.is_empty() {
            let clause = generate_clause(&mut random);
            models.retain(|&model| satisfies(model, &clause));
            solver.add_clause(&clause);
            assert_eq!(solver.solve(&mut theory), Some(!models.is_empty()));
            if !models.is_empty() {
                assert!(models.contains(&encode_model(|literal| solver.is_true(literal))));
            }
        }
        assert_valid(&solver.extract_refutation(&mut theory), |id| {
            solver.clause(id)
        });
    }
}
