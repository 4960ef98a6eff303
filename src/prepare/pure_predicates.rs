//! Pure predicate elimination and unused definition removal, for first-order clauses.
//!
//! A clause is removed if it has a literal whose predicate never occurs with the opposite sign. A
//! clause of a predicate's definition is removed if no clause outside the definition has that
//! predicate with the opposite sign. Each removal can enable others, so a worklist runs to a
//! fixpoint.

use super::clause::{Clause, Source};
use crate::logic::{Connective, Formula, Problem, Symbol, SymbolKind, Term, TermBank, TermView};
use ahash::HashMap;

/// A predicate with a sign, as an index into a table.
#[derive(Clone, Copy)]
struct SignedPredicate(usize);

impl SignedPredicate {
    fn new(predicate_index: usize, sign: bool) -> Self {
        Self(2 * predicate_index + usize::from(sign))
    }

    fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A literal whose predicate is uninterpreted.
#[derive(Clone, Copy)]
struct Occurrence {
    predicate: SignedPredicate,
    clause_index: usize,
    /// False if the clause belongs to the definition of the predicate.
    is_use: bool,
}

/// The occurrences of one signed predicate.
#[derive(Clone, Default)]
struct OccurrenceList {
    occurrences: Vec<Occurrence>,
    /// The number of occurrences in clauses that are not removed.
    live_count: u32,
    /// The number of those occurrences that are uses.
    live_use_count: u32,
}

/// Returns the indices of the `clauses` that remain. These are satisfiable only if all the clauses
/// are.
pub fn eliminate_pure_predicates(
    bank: &mut TermBank,
    problem: &Problem,
    clauses: &[Clause],
) -> Vec<usize> {
    let definitions = &find_predicate_definitions(bank, problem, clauses);
    let bank = &*bank;
    let predicate_indices = &index_predicates(bank, clauses);
    let iter_occurrences = |clause_index: usize| {
        let clause = &clauses[clause_index];
        clause.literals.iter().filter_map(move |literal| {
            let (symbol, ..) = bank.as_symbol_application(literal.atom)?;
            let &predicate_index = predicate_indices.get(&symbol)?;
            Some(Occurrence {
                predicate: SignedPredicate::new(predicate_index, literal.positive),
                clause_index,
                is_use: definitions.get(&symbol) != Some(&clause.source),
            })
        })
    };

    let mut lists = vec![OccurrenceList::default(); 2 * predicate_indices.len()];
    for occurrence in (0..clauses.len()).flat_map(iter_occurrences) {
        let list = &mut lists[occurrence.predicate.0];
        list.occurrences.push(occurrence);
        list.live_count += 1;
        list.live_use_count += u32::from(occurrence.is_use);
    }

    let mut is_removed = vec![false; clauses.len()];
    let mut unused_predicates: Vec<SignedPredicate> = (0..lists.len())
        .filter(|&index| lists[index].live_use_count == 0)
        .map(SignedPredicate)
        .collect();
    while let Some(unused) = unused_predicates.pop() {
        let opposite = unused.negated();
        for occurrence_index in 0..lists[opposite.0].occurrences.len() {
            crate::limits::count_step();
            let occurrence = lists[opposite.0].occurrences[occurrence_index];
            let is_pure = lists[unused.0].live_count == 0;
            if is_removed[occurrence.clause_index] || (occurrence.is_use && !is_pure) {
                continue;
            }
            is_removed[occurrence.clause_index] = true;
            for removed in iter_occurrences(occurrence.clause_index) {
                let list = &mut lists[removed.predicate.0];
                list.live_count -= 1;
                list.live_use_count -= u32::from(removed.is_use);
                let was_last_use = removed.is_use && list.live_use_count == 0;
                if was_last_use || list.live_count == 0 {
                    unused_predicates.push(removed.predicate);
                }
            }
        }
    }
    (0..clauses.len())
        .filter(|&index| !is_removed[index])
        .collect()
}

/// Numbers the uninterpreted predicates of `clauses`. The signature may have far more symbols.
fn index_predicates(bank: &TermBank, clauses: &[Clause]) -> HashMap<Symbol, usize> {
    let mut predicate_indices = HashMap::default();
    for literal in clauses.iter().flat_map(|clause| &clause.literals) {
        if let Some((symbol, ..)) = bank.as_symbol_application(literal.atom)
            && bank.signature[symbol].kind == SymbolKind::Uninterpreted
        {
            let next_index = predicate_indices.len();
            predicate_indices.entry(symbol).or_insert(next_index);
        }
    }
    predicate_indices
}

/// Returns the first axiom that defines each predicate. A later definition counts as a use.
fn find_predicate_definitions(
    bank: &mut TermBank,
    problem: &Problem,
    clauses: &[Clause],
) -> HashMap<Symbol, Source> {
    let mut definitions = HashMap::default();
    let mut previous_input_index = None;
    for clause in clauses.iter().filter(|clause| !clause.is_goal) {
        if let Source::Input(input_index) = clause.source
            && previous_input_index != Some(input_index)
        {
            previous_input_index = Some(input_index);
            let formula = problem.inputs[input_index].formula;
            if let Some(predicate) = find_defined_predicate(bank, formula) {
                definitions.entry(predicate).or_insert(clause.source);
            }
        }
    }
    definitions
}

/// Returns `p` if `formula` is monomorphic, has the form `∀x̄. A ⇒ (p x̄ ⇔ B)` with any number of
/// conditions `A`, and has no other occurrence of `p`.
fn find_defined_predicate(bank: &mut TermBank, formula: Term) -> Option<Symbol> {
    let mut conditions = Vec::new();
    let mut variable_count = 0;
    let mut rest = formula;
    let [left, right] = loop {
        let (variable_types, body) = bank.strip_universals(rest, usize::MAX);
        variable_count += variable_types.len();
        match bank.view_formula(body) {
            Formula::Binary(Connective::Implies, condition, conclusion) => {
                conditions.push(condition);
                rest = conclusion;
            }
            Formula::Binary(Connective::Iff, left, right) => break [left, right],
            _ => return None,
        }
    };
    if bank.has_type_variables(formula) {
        return None;
    }
    for [atom, definiens] in [[left, right], [right, left]] {
        let Some((symbol, [], arguments)) = bank.as_symbol_application(atom) else {
            continue;
        };
        let is_argument = |index| {
            let mut views = arguments.iter().map(|&argument| bank.view(argument));
            views.any(|view| view == TermView::Bound(index))
        };
        let (predicate, _) = bank.spine(atom);
        let is_definition = !symbol.is_logical()
            && arguments.len() == variable_count
            && (0..variable_count as u32).all(is_argument)
            && !bank.contains_any_subterm(definiens, &[predicate])
            && !conditions
                .iter()
                .any(|&condition| bank.contains_any_subterm(condition, &[predicate]));
        if is_definition {
            return Some(symbol);
        }
    }
    None
}
