//! The occurrences of symbols in the input clauses, from which the network embeds a symbol without
//! knowing its name.

use crate::collections::find_or_append;
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::clause_store::ClauseStore;
use crate::engines::saturation::passive::ClauseView;
use crate::engines::saturation::passive::goal_matcher::GoalMatcher;
use crate::engines::saturation::terms::{FunctorId, TermId, TermTable};
use crate::limits::with_stack_growth;
use crate::logic::ContentHash;
use smallvec::SmallVec;

/// A symbol is described by its occurrences in this many clauses, the smallest first.
const MAX_OCCURRENCE_COUNT: usize = 5;
/// At most this many of those clauses are goal clauses.
const MAX_GOAL_OCCURRENCE_COUNT: usize = 2;
/// The goal is described by this many of its clauses.
const MAX_GOAL_CLAUSE_COUNT: usize = 6;

/// The first occurrence of a symbol in a clause.
#[derive(Clone, Copy)]
pub struct Occurrence {
    pub clause: ClauseId,
    pub term: TermId,
    /// The term that has `term` as an argument, and the index of that argument.
    pub parent: Option<(TermId, u32)>,
    pub is_positive: bool,
    /// The number of symbols that occur earlier in the clause.
    pub symbol_index: u32,
}

#[derive(Clone, Default)]
pub struct SymbolUsage {
    pub occurrences: SmallVec<Occurrence, MAX_OCCURRENCE_COUNT>,
    pub clause_count: u32,
}

#[derive(Default)]
pub struct InputAnalysis {
    usages: Vec<SymbolUsage>,
    pub goal_clauses: Vec<ClauseId>,
    pub goal_matcher: GoalMatcher,
    /// The number of symbol occurrences that were visited.
    pub total_size: u64,
}

impl InputAnalysis {
    /// Analyzes `inputs`. Lemmas are skipped, so that they do not change what a symbol looks like.
    pub fn new(terms: &TermTable, clauses: &ClauseStore, inputs: &[ClauseId]) -> Self {
        let mut analysis = Self {
            usages: vec![SymbolUsage::default(); terms.functors().len()],
            ..Self::default()
        };
        let view = |id| ClauseView::new(terms, clauses, id);
        let mut inputs = inputs.to_vec();
        inputs.retain(|&id| !clauses[id].is_lemma);
        inputs.sort_by_cached_key(|&id| (!clauses[id].is_from_goal, view(id).size()));
        for id in inputs {
            let mut max_count = MAX_OCCURRENCE_COUNT;
            if clauses[id].is_from_goal {
                max_count = MAX_GOAL_OCCURRENCE_COUNT;
                analysis.add_goal_clause(&view(id), id);
            }
            analysis.total_size += u64::from(view(id).size());
            for occurrence in ClauseShape::new(&view(id), id).occurrences {
                let usage = &mut analysis.usages[terms.node(occurrence.term).functor.index()];
                usage.clause_count += 1;
                if usage.occurrences.len() < max_count {
                    usage.occurrences.push(occurrence);
                }
            }
        }
        analysis
    }

    /// Returns `None` for a functor that was created after the analysis.
    pub fn find_usage(&self, functor: FunctorId) -> Option<&SymbolUsage> {
        self.usages.get(functor.index())
    }

    fn add_goal_clause(&mut self, view: &ClauseView, id: ClauseId) {
        if self.goal_clauses.len() < MAX_GOAL_CLAUSE_COUNT {
            self.goal_clauses.push(id);
        }
        for side in view.sides() {
            self.goal_matcher.insert(view.terms, side);
        }
    }
}

/// A clause whose symbols and variables are numbered in order of occurrence.
pub struct ClauseShape {
    words: Vec<u64>,
    occurrences: Vec<Occurrence>,
    /// The functor of each of `occurrences`.
    functors: Vec<FunctorId>,
    variables: Vec<TermId>,
}

impl ClauseShape {
    pub fn new(view: &ClauseView, id: ClauseId) -> Self {
        let mut shape = Self {
            words: Vec::new(),
            occurrences: Vec::new(),
            functors: Vec::new(),
            variables: Vec::new(),
        };
        // Activation reorders literals and sides, which must not change the shape.
        let mut literals = view.literals.to_vec();
        for literal in &mut literals {
            literal.sides = literal.sort_sides_by_size(view.terms);
        }
        literals.sort_by_key(|literal| {
            let sizes = literal.sides.map(|side| view.terms.size(side));
            (literal.is_positive, sizes, literal.sides)
        });
        for literal in literals {
            shape.words.push(literal.is_positive.into());
            for term in literal
                .sides
                .into_iter()
                .filter(|&side| side != TermId::TRUE)
            {
                let occurrence = Occurrence {
                    clause: id,
                    term,
                    parent: None,
                    is_positive: literal.is_positive,
                    symbol_index: 0,
                };
                shape.add_term(view.terms, occurrence);
            }
        }
        shape
    }

    pub fn compute_hash(&self) -> ContentHash {
        ContentHash::from_words(&self.words)
    }

    /// Appends a word for each subterm: its number, and 0 for a variable or else 1 plus its arity.
    fn add_term(&mut self, terms: &TermTable, mut occurrence: Occurrence) {
        let term = occurrence.term;
        let Some(functor) = terms.head(term) else {
            let number = find_or_append(&mut self.variables, term);
            self.words.push((number as u64) << u32::BITS);
            return;
        };
        let number = find_or_append(&mut self.functors, functor);
        if number == self.occurrences.len() {
            occurrence.symbol_index = number as u32;
            self.occurrences.push(occurrence);
        }
        let arguments = terms.term_arguments(term);
        self.words
            .push((number as u64) << u32::BITS | (1 + arguments.len() as u64));
        for (&argument, index) in arguments.iter().zip(0..) {
            occurrence.term = argument;
            occurrence.parent = Some((term, index));
            with_stack_growth(|| self.add_term(terms, occurrence));
        }
    }
}
