//! Axiomatizes that distinct objects are pairwise unequal, in linear space.
//!
//! The n objects of a type are arranged in a grid of width w ≥ √n. Only the objects of the first
//! row get pairwise disequations, and they serve as coordinates: the object at index i gets the
//! equations `row(oᵢ) = o[i / w]` and `column(oᵢ) = o[i % w]`. Two objects differ in a coordinate,
//! so they are unequal by congruence. That takes 2n equations and about w²/2 disequations.
//!
//! Any model in which the objects are distinct has such functions, so the axioms preserve
//! satisfiability. They need no rule of their own in the kernel, which knows that distinct objects
//! differ. `row` and `column` are Skolem functions of formulas that tabulate them:
//! `∃y. ((x = o₀ ∨ x = o₁ ∨ …) ∧ y = o₀) ∨ …`.
//!
//! Two objects that the problem itself equates also get a disequation, which saves that detour.

use super::clause::{Source, Statement};
use super::introduced_symbols::IntroducedSymbols;
use crate::logic::{Connective, ContentHasher, Formula, Problem, Term, TermBank, TermView, Type};
use std::collections::{BTreeMap, BTreeSet};

/// Up to this many objects fit in one row, and need no coordinate functions.
const MIN_GRID_WIDTH: usize = 16;

/// Appends the axioms for the distinct objects that occur in the formulas of `problem`.
pub(super) fn add_distinctness_axioms(
    bank: &mut TermBank,
    problem: &Problem,
    symbols: &mut IntroducedSymbols,
    statements: &mut Vec<Statement>,
) {
    let occurrences = find_occurrences(bank, problem);
    let mut object_pairs = occurrences.equated_pairs;
    for objects in occurrences.objects_by_type.values() {
        let width = MIN_GRID_WIDTH.max(objects.len().isqrt() + 1);
        let first_row = &objects[..width.min(objects.len())];
        for (index, &object) in first_row.iter().enumerate() {
            for &earlier_object in &first_row[..index] {
                object_pairs.insert(sort_pair(earlier_object, object));
            }
        }
        if objects.len() <= width {
            continue;
        }
        let rows = objects.chunks(width).map(<[Term]>::to_vec).collect();
        let columns = (0..width)
            .map(|column| objects[column..].iter().copied().step_by(width).collect())
            .collect();
        let partitions: [Vec<Vec<Term>>; 2] = [rows, columns];
        for partition in &partitions {
            add_coordinate_equations(bank, symbols, partition, first_row, statements);
        }
    }
    for [left, right] in object_pairs {
        crate::limits::count_step();
        let equation = bank.make_equation(left, right);
        let disequation = bank.make_negation(equation);
        statements.push(Statement::auxiliary(
            disequation,
            Source::Tautology(disequation),
        ));
    }
}

#[derive(Default)]
struct ObjectOccurrences {
    /// The objects of each type, in order of first occurrence.
    objects_by_type: BTreeMap<Type, Vec<Term>>,
    /// The sorted pairs of different objects that are the sides of an equation.
    equated_pairs: BTreeSet<[Term; 2]>,
}

/// Searches the formulas of `problem`. The signature may also have objects of formulas that are no
/// longer in the problem, and those must not constrain its models.
fn find_occurrences(bank: &TermBank, problem: &Problem) -> ObjectOccurrences {
    let formulas: Vec<Term> = problem
        .inputs
        .iter()
        .map(|input| input.formula)
        .filter(|&formula| bank.has_distinct_objects(formula))
        .collect();
    let is_object =
        |term| bank.has_distinct_objects(term) && matches!(bank.view(term), TermView::Constant(..));
    let mut occurrences = ObjectOccurrences::default();
    bank.walk(&formulas, |term| {
        if is_object(term) {
            let objects = occurrences.objects_by_type.entry(bank.type_of(term));
            objects.or_default().push(term);
        } else if let Formula::Equal(left, right) = bank.view_formula(term)
            && left != right
            && is_object(left)
            && is_object(right)
        {
            occurrences.equated_pairs.insert(sort_pair(left, right));
        }
        bank.has_distinct_objects(term)
    });
    occurrences
}

fn sort_pair(first: Term, second: Term) -> [Term; 2] {
    [first.min(second), first.max(second)]
}

/// Introduces a function that maps each object of `partition[k]` to `coordinates[k]`, and appends
/// an equation for each object.
fn add_coordinate_equations(
    bank: &mut TermBank,
    symbols: &mut IntroducedSymbols,
    partition: &[Vec<Term>],
    coordinates: &[Term],
    statements: &mut Vec<Statement>,
) {
    let ty = bank.type_of(coordinates[0]);
    let argument = bank.make_variable(0, ty);
    let value = bank.make_bound(0, ty);
    let mut cases = Vec::new();
    for (objects, &coordinate) in partition.iter().zip(coordinates) {
        let equations: Vec<Term> = objects
            .iter()
            .map(|&object| bank.make_equation(argument, object))
            .collect();
        let is_member = bank.make_disjunction(&equations);
        let has_coordinate = bank.make_equation(value, coordinate);
        cases.push(bank.make_binary(Connective::And, is_member, has_coordinate));
    }
    let table = bank.make_disjunction(&cases);
    let predicate = bank.make_lambda(ty, table);
    let skolem =
        symbols.introduce_skolem_term(bank, &mut ContentHasher::default(), predicate, true);
    let (function, _) = bank.spine(skolem.term);

    for (objects, &coordinate) in partition.iter().zip(coordinates) {
        for &object in objects {
            crate::limits::count_step();
            let application = bank.apply(function, &[object]);
            let equation = bank.make_equation(application, coordinate);
            statements.push(Statement::auxiliary(
                equation,
                Source::SkolemValue(equation),
            ));
        }
    }
}
