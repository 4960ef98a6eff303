//! SInE, after Hoder and Voronkov, "Sine Qua Non for Large Theory Reasoning" (2011).
//!
//! A symbol *triggers* a formula that contains it if it occurs in at most `tolerance` times as many
//! formulas as the formula's rarest symbol. The formulas that the goal's symbols trigger have level
//! 1, those that their symbols trigger have level 2, and so on.

use super::inverted_index::{DenseId, InvertedIndex, SymbolId};
use super::premise_index::PremiseIndex;
use crate::collections::sorted_unique;
use crate::limits;
use crate::logic::{Problem, Role, TermBank, TermView};
use std::cmp::Reverse;
use std::collections::VecDeque;

/// The tolerance for ranking premises.
const RANKING_TOLERANCE: f32 = 1.2;
/// The tolerance for truncating a problem that has too many axioms.
const TRUNCATION_TOLERANCE: f32 = 3.0;
/// A ranking starts no further level once this many axioms have one.
const MAX_RANKED_AXIOM_COUNT: usize = 4096;
/// The score of an axiom that is never triggered. It is less than that of any level.
const UNTRIGGERED_SCORE: f32 = -256.0;

/// The symbols of a problem's input formulas, without decoding any first-order encoding.
pub struct Sine {
    /// The non-logical symbols of each input.
    symbols: InvertedIndex<SymbolId>,
    /// The inputs of level 0: the goals, the formulas without symbols, or all if there is no goal.
    root_indices: Vec<usize>,
}

impl Sine {
    pub fn new(bank: &TermBank, problem: &Problem) -> Self {
        let has_goal = problem.has_goal();
        let mut symbols = InvertedIndex::default();
        let mut root_indices = Vec::new();
        // For each term, the index of the last input in which it was visited.
        let mut last_visits = vec![u32::MAX; bank.term_count()];
        let mut stack = Vec::new();
        for (input_index, input) in problem.inputs.iter().enumerate() {
            let mut input_symbols = Vec::new();
            stack.push(input.formula);
            while let Some(term) = stack.pop() {
                limits::count_step();
                if last_visits[term.index()] == input_index as u32 {
                    continue;
                }
                last_visits[term.index()] = input_index as u32;
                match bank.view(term) {
                    TermView::Applied(head, arguments) => {
                        stack.extend(arguments);
                        stack.push(head);
                    }
                    TermView::Lambda(body) => stack.push(body),
                    TermView::Constant(symbol, _) if !symbol.is_logical() => {
                        input_symbols.push(SymbolId::from_index(symbol.index()));
                    }
                    _ => {}
                }
            }
            if input.role != Role::Axiom || input_symbols.is_empty() || !has_goal {
                root_indices.push(input_index);
            }
            symbols.push(sorted_unique(input_symbols.into_iter()).into());
        }
        Self {
            symbols,
            root_indices,
        }
    }

    /// Returns the level of each input, or `None` for one that is never triggered.
    pub fn compute_levels(&self, tolerance: f32) -> Vec<Option<u8>> {
        let mut goal_symbols = Vec::new();
        for &input_index in &self.root_indices {
            goal_symbols.extend(self.symbols.keys(input_index));
        }
        let newest_symbols = list_newest_symbols(&self.symbols);
        let mut levels = propagate_triggers(
            &self.symbols,
            &newest_symbols,
            &goal_symbols,
            tolerance,
            usize::MAX,
        );
        for &input_index in &self.root_indices {
            levels[input_index] = Some(0);
        }
        levels
    }
}

/// Returns the subproblem with the goals of `problem` and its `max_axiom_count` axioms of least
/// level, preferring later ones. Returns `None` if it has no goal or no more axioms than that.
pub fn truncate_problem(
    bank: &TermBank,
    problem: &Problem,
    max_axiom_count: usize,
) -> Option<(TermBank, Problem)> {
    let axiom_count = problem.iter_axiom_indices().count();
    let goal_count = problem.inputs.len() - axiom_count;
    if goal_count == 0 || axiom_count <= max_axiom_count {
        return None;
    }
    let levels = Sine::new(bank, problem).compute_levels(TRUNCATION_TOLERANCE);
    let retained_count = goal_count + max_axiom_count;
    let mut input_indices: Vec<usize> = (0..problem.inputs.len()).collect();
    input_indices.select_nth_unstable_by_key(retained_count, |&input_index| {
        let is_axiom = problem.inputs[input_index].role == Role::Axiom;
        let level = levels[input_index].map_or(u16::MAX, u16::from);
        (is_axiom, level, Reverse(input_index))
    });
    input_indices.truncate(retained_count);
    input_indices.sort_unstable();
    Some(problem.extract_subproblem(bank, &input_indices))
}

/// Scores each axiom by its negated level. Within a level, fewer symbols give a higher score.
pub(super) fn score_axioms(index: &PremiseIndex, goal_symbols: &[SymbolId]) -> Vec<f32> {
    let symbols = index.symbols();
    let levels = propagate_triggers(
        symbols,
        index.newest_symbols(),
        goal_symbols,
        RANKING_TOLERANCE,
        MAX_RANKED_AXIOM_COUNT,
    );
    let mut scores = Vec::with_capacity(levels.len());
    for (axiom_index, level) in levels.into_iter().enumerate() {
        scores.push(match level {
            Some(level) => 1.0 / (1 + symbols.key_count(axiom_index)) as f32 - f32::from(level),
            None => UNTRIGGERED_SCORE,
        });
    }
    scores
}

/// Returns the symbol with the greatest id, or any symbol if there is none.
pub(super) fn find_newest_symbol(symbols: &[SymbolId]) -> SymbolId {
    symbols.iter().copied().max().unwrap_or_default()
}

pub(super) fn list_newest_symbols(symbols: &InvertedIndex<SymbolId>) -> Vec<SymbolId> {
    (0..symbols.document_count())
        .map(|formula_index| find_newest_symbol(symbols.keys(formula_index)))
        .collect()
}

/// Returns the level of each formula in `symbols`, by a breadth-first search from `goal_symbols`.
/// It starts no further level once `max_count` formulas have one.
///
/// `newest_symbols` only saves time: most symbols of a formula are much more frequent than its
/// newest one, and are rejected without reading the others.
fn propagate_triggers(
    symbols: &InvertedIndex<SymbolId>,
    newest_symbols: &[SymbolId],
    goal_symbols: &[SymbolId],
    tolerance: f32,
    max_count: usize,
) -> Vec<Option<u8>> {
    let frequencies: Vec<f32> = (0..symbols.key_bound())
        .map(|index| symbols.postings(SymbolId::from_index(index)).len() as f32)
        .collect();
    let is_trigger = |symbol: SymbolId, formula_index: usize| {
        let frequency = frequencies[symbol.index()];
        let is_tolerated = |other: &SymbolId| frequency <= tolerance * frequencies[other.index()];
        is_tolerated(&newest_symbols[formula_index])
            && symbols.keys(formula_index).iter().all(is_tolerated)
    };

    let mut levels = vec![None; symbols.document_count()];
    let mut is_visited = vec![false; symbols.key_bound()];
    let mut queue = VecDeque::from([(goal_symbols, 1_u8)]);
    let mut triggered_count = 0;
    let mut current_level = 0;
    while let Some((reached_symbols, level)) = queue.pop_front() {
        if level > current_level && triggered_count >= max_count {
            break;
        }
        current_level = level;
        for &symbol in reached_symbols {
            if is_visited[symbol.index()] {
                continue;
            }
            is_visited[symbol.index()] = true;
            for &formula_index in symbols.postings(symbol) {
                let formula_index = formula_index as usize;
                if is_trigger(symbol, formula_index) && levels[formula_index].is_none() {
                    levels[formula_index] = Some(level);
                    triggered_count += 1;
                    queue.push_back((symbols.keys(formula_index), level.saturating_add(1)));
                }
            }
        }
    }
    levels
}
