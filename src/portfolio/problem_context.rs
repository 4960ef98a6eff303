//! A whole problem, with its premise ranking and the other data that all its searches share.

use super::axiom_caches::LoadedProblem;
use super::lemma_offer::LemmaOffer;
use super::ranking_cache::RankingCache;
use super::slice::{AxiomSelection, Slice};
use crate::engines::common::heuristic_selector::HeuristicSelector;
use crate::engines::common::problem_features::{ProblemFeatureSource, ProblemFeatures};
use crate::engines::measure_search_features;
use crate::guidance::{Model, PremiseModel};
use crate::lemmas::{Citation, UnitPool};
use crate::logic::{ContentHasher, InputTable, Problem, Role, Term, TermBank};
use crate::premises::{Query, Selector};
use crate::prepare::TagSymbols;
use std::borrow::Cow;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

/// Without a model, a problem with at most this many axioms is not ranked.
const MAX_UNRANKED_AXIOMS: usize = 16;
/// The search that measures a problem's features gets this many of the best-ranked axioms.
const FEATURE_SEARCH_AXIOMS: usize = 64;
/// That search takes about 5 ms.
const FEATURE_SEARCH_TICKS: u64 = 130_000;

static EMPTY_PREMISE_MODEL: LazyLock<PremiseModel> = LazyLock::new(PremiseModel::default);

/// The data that the searches of one attempt share.
pub struct ProblemContext<'a> {
    pub bank: &'a TermBank,
    pub problem: &'a Problem,
    pub input_table: &'a InputTable,
    /// Whether `bank` comes from a cached library, which the kernel does not trust.
    pub needs_source_check: bool,
    /// Whether axioms were dropped because the input had too many.
    pub is_truncated: bool,
    /// The indices of the axioms in `problem.inputs`, in the order of the facts of `query`.
    pub axiom_indices: &'a [usize],
    /// The premise ranking, unless the problem has no goal or few axioms.
    pub query: Option<Query<'a>>,
    pub rankings: RankingCache,
    pub model: Option<&'a Model>,
    /// The type tags of the problem, if it encodes a typed one.
    pub tags: Option<TagSymbols>,
    pub external_prover: Option<&'a Path>,
    pub heuristic_selector: Option<&'a HeuristicSelector>,
    pub unit_pool: UnitPool,
    features: OnceLock<ProblemFeatures>,
    lemma_offer_cache: OnceLock<LemmaOffer>,
}

impl<'a> ProblemContext<'a> {
    /// Indexes the axioms of `loaded` if they are to be ranked. Also returns the hasher of
    /// `loaded`.
    pub fn new(
        loaded: LoadedProblem<'a>,
        model: Option<&'a Model>,
    ) -> (Self, &'a mut ContentHasher) {
        let LoadedProblem {
            bank,
            problem,
            input_table,
            is_truncated,
            hasher,
            premise_index,
        } = loaded;
        let axiom_indices = input_table.axiom_indices();
        let mut query = None;
        if input_table.has_goal() && (model.is_some() || axiom_indices.len() > MAX_UNRANKED_AXIOMS)
        {
            let premise_model = match model {
                Some(model) => &model.premises,
                None => &EMPTY_PREMISE_MODEL,
            };
            query = Some(Query::new(
                premise_index,
                bank,
                hasher,
                Cow::Borrowed(input_table.axioms()),
                &list_signed_goals(problem, input_table),
                premise_model,
            ));
        }
        let context = Self {
            bank,
            problem,
            input_table,
            needs_source_check: false,
            is_truncated,
            axiom_indices,
            query,
            rankings: RankingCache::default(),
            model,
            tags: TagSymbols::detect(bank, problem),
            external_prover: None,
            heuristic_selector: None,
            unit_pool: UnitPool::default(),
            features: OnceLock::new(),
            lemma_offer_cache: OnceLock::new(),
        };
        (context, hasher)
    }

    /// Returns the model if the attempt can use and leave lemmas. Those of a problem with type tags
    /// would not follow its encoding.
    pub fn find_lemma_model(&self) -> Option<&'a Model> {
        let is_supported = self.query.is_some() && self.tags.is_none();
        self.model
            .filter(|model| is_supported && !model.is_pretraining)
    }

    pub fn get_lemma_offer(&self) -> &LemmaOffer {
        self.lemma_offer_cache.get_or_init(|| LemmaOffer::new(self))
    }

    /// Returns the input index of the first shared unit. The problem's inputs come first, and then its
    /// offered lemmas.
    pub fn find_first_unit_index(&self) -> usize {
        self.problem.inputs.len() + self.get_lemma_offer().lemmas.len()
    }

    /// Returns the citation of the offered lemma or the shared unit with `input_index`.
    pub fn get_citation(&self, input_index: usize) -> &Citation {
        match input_index.checked_sub(self.find_first_unit_index()) {
            Some(unit_index) => {
                let unit = self.unit_pool.get_unit(unit_index);
                &unit
                    .expect("a search imports only units of the pool")
                    .citation
            }
            None => {
                &self.get_lemma_offer().lemmas[input_index - self.problem.inputs.len()].citation
            }
        }
    }

    /// Builds the slice with the axioms of `selection`, and removes `tags` from it if possible.
    pub fn build_slice(&self, selection: &AxiomSelection, tags: Option<TagSymbols>) -> Slice<'a> {
        let ranked_axioms = selection.rank_axioms(self);
        let goal_indices = self.input_table.goal_indices();
        Slice::new(self.bank, self.problem, goal_indices, ranked_axioms, tags)
    }
}

impl ProblemFeatureSource for ProblemContext<'_> {
    fn problem_features(&self) -> &ProblemFeatures {
        self.features.get_or_init(|| {
            let axiom_count = FEATURE_SEARCH_AXIOMS.min(self.axiom_indices.len());
            let selection = AxiomSelection::BestRanked(Selector::Rounds, axiom_count);
            let slice = self.build_slice(&selection, self.tags);
            let search_features =
                measure_search_features(&slice.bank, &slice.problem, FEATURE_SEARCH_TICKS);
            ProblemFeatures::new(self.bank, self.problem, self.input_table, &search_features)
        })
    }
}

/// Returns each goal of `problem`, with whether it is a conjecture rather than a negated one.
fn list_signed_goals(problem: &Problem, input_table: &InputTable) -> Vec<(Term, bool)> {
    let goal_indices = input_table.goal_indices().iter();
    goal_indices
        .map(|&index| &problem.inputs[index])
        .map(|input| (input.formula, input.role == Role::Conjecture))
        .collect()
}
