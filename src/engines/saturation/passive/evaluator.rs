//! The application of the learned clause models, the linear scorer, the mixture of experts and the
//! network, to the clauses of one search.

use super::clause_features::{FeatureExtractor, GoalTerms, compute_feature_scale};
use super::clause_view::ClauseView;
use super::mixture_features::{InitialClauses, build_mixture_input};
use super::network::ClauseEncoder;
use super::network_scorer::NetworkScorer;
use crate::engines::saturation::clause::ClauseId;
use crate::engines::saturation::clause_store::ClauseStore;
use crate::engines::saturation::context::SaturationContext;
use crate::engines::saturation::mode::{QueueOptions, WeightFunction};
use crate::engines::saturation::terms::{TermId, TermTable};
use crate::guidance::{
    ClauseFeature, ClauseScorer, Mixture, MixtureInput, PROBLEM_FEATURE_COUNT, SelectionTrace,
    TracedCandidate,
};

const FEATURE_COST: u64 = 3;
const MIXTURE_COST: u64 = 120;
const MIXTURE_COST_PER_SYMBOL: u64 = 2;

type ScoringExtractor<'a> = FeatureExtractor<'a, &'a mut dyn FnMut(ClauseFeature, f32)>;

pub struct ClauseEvaluator<'a> {
    context: SaturationContext<'a>,
    scorer: ClauseScorer,
    /// The mixture for this problem, if a queue uses one.
    mixture: Option<Box<Mixture>>,
    /// The network's state, from its first use on.
    network_scorer: Option<Box<NetworkScorer<'a>>>,
    is_enabled: bool,
    goal_terms: GoalTerms,
    initial_clauses: InitialClauses,
    /// The summed feature weights of each term, or NaN if they have not been computed.
    term_score_cache: Vec<f32>,
    /// The summed feature weights of each set of premises, or NaN.
    premise_score_cache: Vec<f32>,
    cost: u64,
}

impl<'a> ClauseEvaluator<'a> {
    pub fn new(context: SaturationContext<'a>, queues: &[QueueOptions]) -> Self {
        let has_learned_queue = queues
            .iter()
            .any(|queue| queue.weight_function.is_learned());
        let has_mixture_queue = queues
            .iter()
            .any(|queue| queue.weight_function == WeightFunction::Mixture);
        Self {
            context,
            scorer: context
                .model()
                .map_or_else(ClauseScorer::default, |model| model.clause_scorer.clone()),
            mixture: has_mixture_queue.then(Box::default),
            network_scorer: None,
            is_enabled: has_learned_queue || context.model().is_some(),
            goal_terms: GoalTerms::default(),
            initial_clauses: InitialClauses::default(),
            term_score_cache: Vec::new(),
            premise_score_cache: Vec::new(),
            cost: 0,
        }
    }

    /// Returns true if the search scores clauses or has a model to train.
    pub fn is_enabled(&self) -> bool {
        self.is_enabled
    }

    /// Returns the cost incurred since the last call.
    pub fn take_cost(&mut self) -> u64 {
        let network_cost = self
            .network_scorer
            .as_mut()
            .map(|scorer| scorer.take_cost());
        std::mem::take(&mut self.cost) + network_cost.unwrap_or(0)
    }

    pub fn memory_bytes(&self) -> usize {
        self.network_scorer
            .as_ref()
            .map_or(0, |scorer| scorer.memory_bytes())
    }

    /// Forgets everything that is indexed by the id of a term, a set or a derived clause.
    pub fn clear_caches(&mut self) {
        self.network_scorer = None;
        self.term_score_cache = Vec::new();
        self.premise_score_cache = Vec::new();
    }

    /// Replaces `scores` by the score of each of `ids` under the learned `weight_function`.
    pub fn score_clauses(
        &mut self,
        weight_function: WeightFunction,
        terms: &TermTable,
        clauses: &ClauseStore,
        ids: &[ClauseId],
        scores: &mut Vec<f32>,
    ) {
        scores.clear();
        let views = ids.iter().map(|&id| ClauseView::new(terms, clauses, id));
        match weight_function {
            WeightFunction::Network => {
                let scorer = self.network_scorer.get_or_insert_with(|| {
                    let inputs = self.initial_clauses.ids();
                    let encoder = ClauseEncoder::new(self.context, terms, clauses, inputs);
                    Box::new(NetworkScorer::new(self.context.model(), encoder))
                });
                scorer.score_clauses(terms, clauses, ids, scores);
            }
            WeightFunction::Mixture => {
                scores.extend(views.map(|view| self.predict_with_mixture(&view)));
            }
            _ => scores.extend(views.map(|view| self.predict_log_odds(&view))),
        }
    }

    /// Returns the trace of `traced_clauses`, which has an entry for each of `ids`.
    pub fn build_trace(
        &self,
        terms: &TermTable,
        clauses: &ClauseStore,
        ids: &[ClauseId],
        traced_clauses: Vec<TracedCandidate>,
    ) -> SelectionTrace {
        let mut encoder =
            ClauseEncoder::new(self.context, terms, clauses, self.initial_clauses.ids());
        let is_pretraining = self
            .context
            .model()
            .is_some_and(|model| model.is_pretraining);
        let mut linear_features = Vec::new();
        for &id in ids {
            encoder.encode_clause(terms, clauses, id);
            if is_pretraining {
                let mut features = self.extract_features(&ClauseView::new(terms, clauses, id));
                features.retain(|(feature, _)| feature.is_anonymous());
                linear_features.push(features);
            }
        }
        SelectionTrace {
            candidates: traced_clauses,
            graph: std::mem::take(encoder.graph_mut()),
            linear_features,
        }
    }

    /// Records the goal's terms from the input clauses, and looks up the mixture if one is used.
    pub fn initialize_from_inputs(
        &mut self,
        terms: &TermTable,
        clauses: &ClauseStore,
        inputs: &[ClauseId],
    ) {
        if !self.is_enabled {
            return;
        }
        for &id in inputs {
            if clauses[id].is_from_goal {
                for side in ClauseView::new(terms, clauses, id).sides() {
                    self.goal_terms.insert(terms, side);
                }
            }
        }
        self.initial_clauses = InitialClauses::new(terms, inputs);
        if let Some(mixture) = &mut self.mixture
            && let Some(model) = self.context.model()
        {
            let problem_features = self
                .initial_clauses
                .compute_problem_features(terms, clauses);
            **mixture = Mixture::find_nearest(&model.mixtures, &problem_features);
        }
    }

    /// Returns the features by which a mixture trained on this search is found again.
    pub fn compute_problem_features(
        &self,
        terms: &TermTable,
        clauses: &ClauseStore,
    ) -> [f32; PROBLEM_FEATURE_COUNT] {
        self.initial_clauses
            .compute_problem_features(terms, clauses)
    }

    /// Returns the linear scorer's log odds that a proof uses the clause. It is the weighted sum of
    /// [`Self::extract_features`], computed with caches.
    pub fn predict_log_odds(&mut self, view: &ClauseView) -> f32 {
        let term_score: f32 = view
            .sides()
            .map(|side| self.score_term(view.terms, side))
            .sum();
        let clause_score = self.sum_weights(|extractor| extractor.extract_clause_features(view));
        clause_score
            + term_score * compute_feature_scale(view.size() as usize)
            + self.score_premises(view)
    }

    /// Returns the mixture's probability that a proof uses the clause.
    pub fn predict_with_mixture(&mut self, view: &ClauseView) -> f32 {
        let input = self.extract_mixture_input(view);
        self.mixture
            .as_ref()
            .expect("a queue uses the mixture")
            .predict(&input)
    }

    pub fn extract_mixture_input(&mut self, view: &ClauseView) -> MixtureInput {
        self.cost += MIXTURE_COST + MIXTURE_COST_PER_SYMBOL * u64::from(view.size());
        build_mixture_input(view, self.predict_log_odds(view))
    }

    /// Returns the sparse feature vector of the clause, sorted by feature.
    pub fn extract_features(&self, view: &ClauseView) -> Vec<(ClauseFeature, f32)> {
        let mut features = Vec::new();
        let term_scale = compute_feature_scale(view.size() as usize);
        let push_scaled = |feature, value| features.push((feature, value * term_scale));
        let mut extractor = FeatureExtractor::new(&self.goal_terms, true, push_scaled);
        for side in view.sides() {
            view.terms.for_each_subterm(side, |subterm| {
                extractor.extract_root_features(view.terms, subterm)
            });
        }
        let push = |feature, value| features.push((feature, value));
        FeatureExtractor::new(&self.goal_terms, true, push).extract_clause_features(view);
        features.extend(self.list_premise_features(view));
        features.sort_by_key(|&(feature, _)| feature);
        features.dedup_by(|(feature, value), (kept_feature, sum)| {
            let is_duplicate = feature == kept_feature;
            if is_duplicate {
                *sum += *value;
            }
            is_duplicate
        });
        features
    }

    fn list_premise_features(
        &self,
        view: &ClauseView,
    ) -> impl Iterator<Item = (ClauseFeature, f32)> {
        let input_indices = view.premises();
        let scale = compute_feature_scale(input_indices.len());
        input_indices.iter().map(move |&input_index| {
            let input_hash = self.context.input_hashes()[input_index as usize];
            (ClauseFeature::named(input_hash.0), scale)
        })
    }

    fn score_premises(&mut self, view: &ClauseView) -> f32 {
        let set_index = view.clause.premises.index();
        if self.premise_score_cache.len() <= set_index {
            self.premise_score_cache.resize(set_index + 1, f32::NAN);
        }
        if self.premise_score_cache[set_index].is_nan() {
            let features = self.list_premise_features(view);
            let score = features
                .map(|(feature, value)| self.scorer.weight(feature) * value)
                .sum();
            self.premise_score_cache[set_index] = score;
        }
        self.premise_score_cache[set_index]
    }

    fn score_term(&mut self, terms: &TermTable, term: TermId) -> f32 {
        if term.is_variable() {
            return 0.0;
        }
        if self.term_score_cache.len() <= term.index() {
            self.term_score_cache.resize(terms.term_count(), f32::NAN);
        }
        if self.term_score_cache[term.index()].is_nan() {
            let arguments = terms.term_arguments(term).iter();
            let argument_score: f32 = arguments
                .map(|&argument| self.score_term(terms, argument))
                .sum();
            let root_score =
                self.sum_weights(|extractor| extractor.extract_root_features(terms, term));
            self.term_score_cache[term.index()] = argument_score + root_score;
        }
        self.term_score_cache[term.index()]
    }

    /// Returns the weighted sum of the features that `extract` emits.
    #[inline]
    fn sum_weights(&mut self, extract: impl FnOnce(&mut ScoringExtractor)) -> f32 {
        crate::limits::count_step();
        let mut sum = 0.0;
        let includes_names = self.scorer.has_symbol_weights();
        let add_feature: &mut dyn FnMut(ClauseFeature, f32) = &mut |feature, value| {
            sum += self.scorer.weight(feature) * value;
            self.cost += FEATURE_COST;
        };
        extract(&mut FeatureExtractor::new(
            &self.goal_terms,
            includes_names,
            add_feature,
        ));
        sum
    }
}
