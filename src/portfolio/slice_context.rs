//! A slice that is built on first use, and the data that the searches on it share.

use super::problem_context::ProblemContext;
use super::slice::{AxiomSelection, Slice};
use crate::engines::common::options::CommonOptions;
use crate::engines::common::slice_cache::SliceCache;
use crate::engines::{ExternalProverSettings, SearchInput};
use crate::logic::Incompleteness;
use crate::premises::DerivedLiterals;
use crate::prepare::TagSymbols;
use std::sync::OnceLock;

/// The estimated cost of preprocessing one term. It is charged before a task starts, so that on a
/// large problem the tasks start one after another.
const PREPROCESSING_TICKS_PER_TERM: u64 = 15;
const PREPROCESSING_TICKS_PER_LEMMA: u64 = 500;

pub struct SliceContext<'a> {
    pub problem_context: &'a ProblemContext<'a>,
    pub selection: AxiomSelection,
    /// The type tags to remove from the slice.
    pub tags: Option<TagSymbols>,
    /// The maximum number of stored lemmas to add to the slice.
    pub lemma_count: usize,
    slice: OnceLock<Slice<'a>>,
    cache: SliceCache,
    /// The slice that a retrieval has extended this one to.
    extension: OnceLock<Box<Self>>,
}

impl<'a> SliceContext<'a> {
    pub fn new(
        problem_context: &'a ProblemContext<'a>,
        selection: AxiomSelection,
        tags: Option<TagSymbols>,
    ) -> Self {
        Self {
            problem_context,
            selection,
            tags,
            lemma_count: 0,
            slice: OnceLock::new(),
            cache: SliceCache::default(),
            extension: OnceLock::new(),
        }
    }

    pub fn slice(&self) -> &Slice<'a> {
        self.slice.get_or_init(|| {
            let mut slice = self.problem_context.build_slice(&self.selection, self.tags);
            if self.lemma_count > 0 {
                slice.add_lemmas(self.problem_context, self.lemma_count);
            }
            slice
        })
    }

    pub fn is_built(&self) -> bool {
        self.slice.get().is_some()
    }

    /// Returns true if the slice consists of ranked axioms, and omits some.
    pub fn is_extensible(&self) -> bool {
        !matches!(self.selection, AxiomSelection::Listed(_)) && !self.has_all_axioms()
    }

    /// Returns this slice together with the axioms that best match `derived`. The slice must be
    /// extensible, and only one task may extend it.
    pub fn extend(&self, options: CommonOptions, derived: Option<DerivedLiterals>) -> &Self {
        self.extension.get_or_init(|| {
            let context = self.problem_context;
            let (query, mut axiom_indices) = context
                .query
                .as_ref()
                .zip(self.selection.find_ranking(context))
                .expect("an extensible slice has a ranking");
            let slice = self.slice();
            let derived = derived.unwrap_or_else(|| DerivedLiterals {
                bank: slice.bank.with_same_signature(),
                literals: Vec::new(),
            });
            let count = (options.retrieval_growth * axiom_indices.len() as f32) as usize;
            axiom_indices.extend(query.retrieve_matching_axioms(
                options.selector,
                &derived,
                slice.tag_mapping.is_none(),
                &axiom_indices,
                count.max(1),
            ));
            let selection = AxiomSelection::Retrieved(axiom_indices);
            Box::new(Self {
                lemma_count: self.lemma_count,
                ..Self::new(context, selection, self.tags)
            })
        })
    }

    /// Returns true if the searches on the slice may use the attempt's shared units. Those may depend on
    /// any axiom, and do not follow an encoding by type tags.
    pub fn can_exchange_units(&self) -> bool {
        !matches!(self.selection, AxiomSelection::Listed(_)) && self.tags.is_none()
    }

    pub fn has_all_axioms(&self) -> bool {
        self.selection.axiom_count() == self.problem_context.axiom_indices.len()
    }

    /// Returns the reasons why a model of the slice may not be a model of the input problem.
    pub fn find_incompleteness(&self) -> Incompleteness {
        let mut incompleteness = Incompleteness::empty();
        if !self.has_all_axioms() || self.problem_context.is_truncated {
            incompleteness |= Incompleteness::OMITTED_AXIOMS;
        }
        if self.slice().tag_mapping.is_some() {
            incompleteness |= Incompleteness::REMOVED_TYPE_TAGS;
        }
        incompleteness
    }

    pub fn estimate_preprocessing_ticks(&self) -> u64 {
        let context = self.problem_context;
        let term_count = context.bank.term_count() * (self.selection.axiom_count() + 1)
            / (context.axiom_indices.len() + 1);
        PREPROCESSING_TICKS_PER_TERM * term_count as u64
            + PREPROCESSING_TICKS_PER_LEMMA * self.lemma_count as u64
    }

    pub fn to_search_input(&self) -> SearchInput<'_> {
        let slice = self.slice();
        SearchInput {
            is_shuffled: false,
            bank: &slice.bank,
            problem: &slice.problem,
            model: self.problem_context.model,
            cache: &self.cache,
            external_prover: Some(ExternalProverSettings {
                program: self.problem_context.external_prover,
                heuristic_selector: self.problem_context.heuristic_selector,
                feature_source: self.problem_context,
            }),
        }
    }
}
