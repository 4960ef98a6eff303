//! Retrieves the contrapositives that may unify with a goal, in ascending order of cost.
//!
//! The candidates for a goal share a softmax over their logits. A candidate's cost is a base cost
//! plus a multiple of its negative log-probability. Goals with the same fingerprint have the same
//! candidates, so each list is cached. Only the path cost is computed for each goal.

use super::content_hashes::SymbolSet;
use super::network_encoder::ExtensionEncoder;
use super::scoring::{Guide, PathLikelihoods, UsageRecord, compute_syntactic_logit};
use crate::engines::connection::encoding::ClauseOrigin;
use crate::engines::connection::fingerprint::{Fingerprint, FingerprintIndex};
use crate::engines::connection::ids::{ContrapositiveId, LiteralId};
use crate::engines::connection::matrix::{Contrapositive, HeadKey, Literal, Matrix};
use crate::engines::connection::mode::{Equality, Mode};
use crate::engines::connection::substitution::{OffsetTerm, Substitution};
use crate::guidance::{Count, GraphEvaluator, NetworkKind};
use ahash::HashMap;

/// The base cost of an extension with a clause that is neither unit nor ground.
pub const ORDINARY_STEP_COST: f32 = 1.0;

/// The cached lists are dropped when they exceed the size of this many candidates.
const MAX_CACHE_SIZE: usize = 4 << 20;
/// The overhead of one cached list, in units of the size of a candidate.
const LIST_OVERHEAD: usize = 8;
/// The odds that no candidate is right. They make a poor candidate costly even if it is alone.
const NULL_CANDIDATE_ODDS: f32 = 0.01;
/// Keeps the odds within the range of `f32`.
const MAX_LOGIT: f32 = 35.0;
/// Look-ahead tries the low-cost contrapositives of a literal only if there are at most this many.
const MAX_LOW_COST_COUNT: usize = 8;

const QUERY_TICKS: u64 = 2;
const PROBES_PER_TICK: u64 = 3;
const SCORE_CONTRAPOSITIVE_TICKS: u64 = 20;
const BUILD_LIST_TICKS: u64 = 20;
const FINGERPRINT_TESTS_PER_TICK: u64 = 8;
const CANDIDATE_TICKS: u64 = 2;

/// Replaces, in a cache key, every literal that is not a goal of a stored proof.
const UNSEEN_LITERAL: LiteralId = LiteralId::new(u32::MAX as usize);
const NO_PATH_LIKELIHOODS: u32 = u32::MAX;

/// Everything that a list of candidates depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Query {
    fingerprint: Fingerprint,
    key: HeadKey,
    /// The literal of the matrix that the goal comes from.
    goal_literal: LiteralId,
}

impl Query {
    pub fn goal_literal(&self) -> LiteralId {
        self.goal_literal
    }
}

#[derive(Clone, Copy)]
pub struct Candidate {
    /// The cost without the softmax normalizer and the path cost.
    pub cost: f32,
    pub contrapositive: ContrapositiveId,
    /// An index into `Ranker::path_likelihoods`, or `NO_PATH_LIKELIHOODS`.
    likelihoods_index: u32,
}

/// The result of a [`Query`]. It is valid until the next call of [`Ranker::trim_cache`].
#[derive(Clone, Copy)]
pub struct CandidateList {
    start: u32,
    end: u32,
    /// Whether [`Mode::max_alternative_count`] has removed some candidates.
    pub is_truncated: bool,
    /// The sum of the odds of all the candidates, the removed ones included.
    pub total_odds: f32,
    /// The term to add to each cost if the candidates compete only with each other.
    pub normalizer: f32,
}

/// A contrapositive with the part of its score that does not depend on the goal.
struct ScoredContrapositive {
    fingerprint: Fingerprint,
    mask: u128,
    /// The contrapositive with its base cost.
    candidate: Candidate,
    logit: f32,
    odds: f32,
    usage: Option<Box<UsageRecord>>,
}

/// The usable contrapositives with one key.
struct ScoredBucket<'a> {
    index: &'a FingerprintIndex,
    /// The contrapositives in descending order of logit.
    entries: Vec<ScoredContrapositive>,
    min_base_cost: f32,
}

pub struct Ranker<'a> {
    matrix: &'a Matrix,
    mode: &'a Mode,
    guide: Option<&'a Guide>,
    /// The extension network, unless the mode gives it no weight.
    network: Option<Box<(ExtensionEncoder<'a>, GraphEvaluator)>>,
    /// The bucket of each key, which is scored on first use.
    buckets: Vec<Option<Box<ScoredBucket<'a>>>>,
    list_cache: HashMap<Query, CandidateList>,
    /// The candidates of all the cached lists.
    candidates: Vec<Candidate>,
    path_likelihoods: Vec<PathLikelihoods>,
    /// For each literal, the first of the contrapositives that may close it at a low cost.
    low_cost_cache: Vec<Option<Box<[ContrapositiveId]>>>,
    /// For each literal, its count as a goal in stored proofs. It is empty without a guide.
    goal_count_cache: Vec<Option<Count>>,
    ticks: u64,
}

impl<'a> Ranker<'a> {
    pub fn new(matrix: &'a Matrix, mode: &'a Mode, guide: Option<&'a Guide>) -> Self {
        let network = (mode.network_weight > 0.0).then(|| {
            let knowledge = guide.map(|guide| (guide.model(), guide.hashes()));
            let evaluator = GraphEvaluator::new(NetworkKind::Extension, guide.map(Guide::model));
            Box::new((ExtensionEncoder::new(matrix, knowledge), evaluator))
        });
        Self {
            matrix,
            mode,
            guide,
            network,
            buckets: (0..matrix.key_count()).map(|_| None).collect(),
            list_cache: HashMap::default(),
            candidates: Vec::new(),
            path_likelihoods: Vec::new(),
            low_cost_cache: Vec::new(),
            goal_count_cache: vec![None; guide.map_or(0, |_| matrix.literal_count())],
            ticks: 0,
        }
    }

    #[inline]
    pub fn guide(&self) -> Option<&'a Guide> {
        self.guide
    }

    #[inline]
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Returns a lower bound on the cost of a candidate with `key`, or infinity if there is none.
    #[inline]
    pub fn get_min_cost(&mut self, key: HeadKey) -> f32 {
        self.get_or_score_bucket(key).min_base_cost
    }

    /// Returns the query for the patterns with `key` that may unify with `term`, which is the atom
    /// or a subterm of a goal that comes from `goal_literal`.
    #[inline]
    pub fn make_query(
        &mut self,
        substitution: &Substitution,
        key: HeadKey,
        term: OffsetTerm,
        goal_literal: LiteralId,
    ) -> Query {
        let index = self.get_or_score_bucket(key).index;
        self.ticks += QUERY_TICKS + index.probe_count() as u64 / PROBES_PER_TICK;
        let fingerprint = index.compute_fingerprint(substitution, term);
        Query {
            fingerprint,
            key,
            goal_literal,
        }
    }

    #[inline]
    pub fn find_candidates(&mut self, mut query: Query) -> CandidateList {
        if self.get_goal_count(query.goal_literal) == Count(0) {
            query.goal_literal = UNSEEN_LITERAL;
        }
        match self.list_cache.get(&query) {
            Some(&list) => list,
            None => self.build_list(query),
        }
    }

    #[inline]
    pub fn candidates(&self, list: &CandidateList) -> &[Candidate] {
        &self.candidates[list.start as usize..list.end as usize]
    }

    /// Returns the contrapositives that may extend a copy of `literal` for less than
    /// [`ORDINARY_STEP_COST`], or `None` if there are too many.
    #[inline]
    pub fn find_low_cost_contrapositives(
        &mut self,
        literal: LiteralId,
    ) -> Option<&[ContrapositiveId]> {
        if self
            .low_cost_cache
            .get(literal.index())
            .is_none_or(Option::is_none)
        {
            self.cache_low_cost_contrapositives(literal);
        }
        let contrapositives = self.low_cost_cache[literal.index()].as_deref();
        contrapositives.filter(|contrapositives| contrapositives.len() <= MAX_LOW_COST_COUNT)
    }

    /// Drops the cached lists if they are too large. This invalidates every [`CandidateList`].
    #[inline]
    pub fn trim_cache(&mut self) {
        if self.candidates.len() + LIST_OVERHEAD * self.list_cache.len() > MAX_CACHE_SIZE {
            self.candidates.clear();
            self.list_cache.clear();
        }
    }

    /// Returns the term to add to the cost of each of a set of candidates with these `total_odds`.
    pub fn compute_normalizer(&self, total_odds: f32) -> f32 {
        self.mode.log_probability_cost * (total_odds + NULL_CANDIDATE_ODDS).ln()
    }

    /// Returns the union of `symbols` and the symbols of `literal`. Without a guide it is empty.
    #[inline]
    pub fn extend_path_symbols(&self, symbols: SymbolSet, literal: LiteralId) -> SymbolSet {
        match self.guide {
            Some(guide) => symbols.union(guide.hashes().literal_symbols(literal)),
            None => SymbolSet::default(),
        }
    }

    /// Returns the function that gives the additional cost of a candidate under a path with these
    /// `symbols`, or `None` if the mode has no path cost.
    #[inline]
    pub fn make_path_cost_function(
        &self,
        symbols: SymbolSet,
    ) -> Option<impl Fn(&Candidate) -> f32> {
        let guide = self.guide.filter(|_| self.mode.path_cost > 0.0)?;
        let min_likelihood = self.mode.sigma * guide.sum_symbol_weights(symbols);
        let scale = self.mode.path_cost / min_likelihood.min(-f32::EPSILON);
        Some(move |candidate: &Candidate| {
            match self
                .path_likelihoods
                .get(candidate.likelihoods_index as usize)
            {
                Some(likelihoods) => {
                    scale * symbols.iter().map(|index| likelihoods[index]).sum::<f32>()
                }
                // A contrapositive without training data gets the middle of the range.
                None => self.mode.path_cost / 2.0,
            }
        })
    }

    #[inline]
    fn get_goal_count(&mut self, literal: LiteralId) -> Count {
        match (self.guide, self.goal_count_cache.get_mut(literal.index())) {
            (Some(guide), Some(count)) => {
                *count.get_or_insert_with(|| guide.count_goal_occurrences(literal))
            }
            _ => Count(0),
        }
    }

    #[inline]
    fn get_or_score_bucket(&mut self, key: HeadKey) -> &ScoredBucket<'a> {
        if self.buckets[key.index()].is_none() {
            self.buckets[key.index()] = Some(Box::new(self.score_bucket(key)));
        }
        self.buckets[key.index()]
            .as_ref()
            .expect("the bucket has been scored")
    }

    #[cold]
    fn score_bucket(&mut self, key: HeadKey) -> ScoredBucket<'a> {
        let matrix = self.matrix;
        let index = matrix.get_or_build_index(key);
        let mut entries = Vec::new();
        for (&id, &fingerprint) in matrix
            .contrapositives_with(key)
            .iter()
            .zip(index.pattern_fingerprints())
        {
            crate::limits::count_step();
            let is_usable = match self.mode.equality {
                Equality::Axioms => !matrix[id].is_flipped,
                Equality::Rewriting => {
                    matrix.clause_of(&matrix[id]).origin != ClauseOrigin::EqualityAxiom
                }
            };
            if is_usable {
                entries.push(self.score_contrapositive(id, fingerprint));
            }
        }
        self.ticks += SCORE_CONTRAPOSITIVE_TICKS * entries.len() as u64;
        self.blend_network_scores(&mut entries);
        entries.sort_by(|first, second| second.logit.total_cmp(&first.logit));
        let min_base_cost = entries
            .iter()
            .map(|entry| entry.candidate.cost)
            .fold(f32::INFINITY, f32::min);
        ScoredBucket {
            index,
            entries,
            min_base_cost,
        }
    }

    /// Moves the logits of a bucket's `entries` towards the network's scores. These are meaningful
    /// only relative to each other, so the mean logit stays.
    fn blend_network_scores(&mut self, entries: &mut [ScoredContrapositive]) {
        let Some((encoder, evaluator)) = self.network.as_deref_mut().filter(|_| entries.len() > 1)
        else {
            return;
        };
        for entry in &*entries {
            encoder.output_score(entry.candidate.contrapositive);
        }
        let scores = evaluator.evaluate(encoder.graph_mut());
        let total_logit: f32 = entries.iter().map(|entry| entry.logit).sum();
        let offset = (total_logit - scores.iter().sum::<f32>()) / entries.len() as f32;
        for (entry, score) in entries.iter_mut().zip(scores) {
            let change = self.mode.network_weight * (score + offset - entry.logit);
            entry.logit = (entry.logit + change).clamp(-MAX_LOGIT, MAX_LOGIT);
            entry.odds = entry.logit.exp();
        }
        self.ticks += evaluator.take_ticks();
    }

    fn score_contrapositive(
        &mut self,
        id: ContrapositiveId,
        fingerprint: Fingerprint,
    ) -> ScoredContrapositive {
        let Self {
            matrix,
            mode,
            guide,
            ..
        } = *self;
        let contrapositive = &matrix[id];
        let (usage_logit, usage) = match guide {
            Some(guide) => guide.compute_usage_logit(mode, contrapositive),
            None => (0.0, None),
        };
        let logit = mode.syntactic_weight * compute_syntactic_logit(matrix, contrapositive)
            + mode.learned_weight * usage_logit
            + mode.premise_weight * matrix.relevance_of(matrix.clause_of(contrapositive));
        let logit = logit.clamp(-MAX_LOGIT, MAX_LOGIT);
        let mut likelihoods_index = NO_PATH_LIKELIHOODS;
        if let (Some(guide), Some(usage)) = (guide, &usage) {
            likelihoods_index = self.path_likelihoods.len() as u32;
            self.path_likelihoods
                .push(guide.compute_path_likelihoods(usage, mode));
        }
        ScoredContrapositive {
            fingerprint,
            mask: fingerprint.compute_mask(),
            candidate: Candidate {
                cost: compute_base_cost(mode, contrapositive),
                contrapositive: id,
                likelihoods_index,
            },
            logit,
            odds: logit.exp(),
            usage: usage.map(Box::new),
        }
    }

    #[cold]
    fn cache_low_cost_contrapositives(&mut self, literal: LiteralId) {
        let matrix = self.matrix;
        let Literal { atom, key, .. } = matrix[literal];
        let bucket = self.get_or_score_bucket(key.complement());
        let fingerprint = bucket
            .index
            .compute_pattern_fingerprint(matrix.terms(), atom);
        let mask = fingerprint.compute_mask();
        let entries = bucket.entries.iter().filter(|entry| {
            entry.candidate.cost < ORDINARY_STEP_COST
                && entry
                    .fingerprint
                    .is_compatible(fingerprint, entry.mask & mask)
        });
        let contrapositives = entries
            .map(|entry| entry.candidate.contrapositive)
            .take(MAX_LOW_COST_COUNT + 1)
            .collect();
        self.low_cost_cache.resize(matrix.literal_count(), None);
        self.low_cost_cache[literal.index()] = Some(contrapositives);
    }

    #[cold]
    fn build_list(&mut self, query: Query) -> CandidateList {
        let start = self.candidates.len();
        let total_odds = self.append_candidates(query);
        let candidates = &mut self.candidates[start..];
        let max_count = self.mode.max_alternative_count as usize;
        let is_truncated = candidates.len() > max_count;
        let compare_costs = |first: &Candidate, second: &Candidate| {
            first
                .cost
                .total_cmp(&second.cost)
                .then(first.contrapositive.cmp(&second.contrapositive))
        };
        if is_truncated {
            candidates.select_nth_unstable_by(max_count, compare_costs);
            self.candidates.truncate(start + max_count);
        }
        self.candidates[start..].sort_unstable_by(compare_costs);
        let list = CandidateList {
            start: start as u32,
            end: self.candidates.len() as u32,
            is_truncated,
            total_odds,
            normalizer: self.compute_normalizer(total_odds),
        };
        self.list_cache.insert(query, list);
        list
    }

    /// Appends the candidates for `query` to `self.candidates`, and returns the sum of their odds.
    fn append_candidates(&mut self, query: Query) -> f32 {
        self.get_or_score_bucket(query.key);
        let goal_count = self.get_goal_count(query.goal_literal);
        let guide = self.guide.filter(|_| goal_count != Count(0));
        let bucket = self.buckets[query.key.index()]
            .as_ref()
            .expect("the bucket has been scored");
        let mask = query.fingerprint.compute_mask();
        let mut total_odds = 0.0;
        for entry in &bucket.entries {
            if !entry
                .fingerprint
                .is_compatible(query.fingerprint, entry.mask & mask)
            {
                continue;
            }
            let goal_logit = match (guide, &entry.usage) {
                (Some(guide), Some(usage)) => {
                    guide.compute_goal_logit(usage, query.goal_literal, goal_count)
                }
                _ => 0.0,
            };
            let goal_logit = (self.mode.learned_weight * goal_logit).clamp(-MAX_LOGIT, MAX_LOGIT);
            total_odds += if goal_logit == 0.0 {
                entry.odds
            } else {
                entry.odds * goal_logit.exp()
            };
            let cost =
                entry.candidate.cost - self.mode.log_probability_cost * (entry.logit + goal_logit);
            self.candidates.push(Candidate {
                cost,
                ..entry.candidate
            });
            self.ticks += CANDIDATE_TICKS;
        }
        self.ticks += BUILD_LIST_TICKS + bucket.entries.len() as u64 / FINGERPRINT_TESTS_PER_TICK;
        total_odds
    }
}

/// Returns the cost of a step with `contrapositive`, apart from the terms that depend on its rank.
fn compute_base_cost(mode: &Mode, contrapositive: &Contrapositive) -> f32 {
    let mut cost = ORDINARY_STEP_COST;
    if contrapositive.clause_literals.len() == 1 {
        cost = cost.min(mode.unit_cost);
    }
    if contrapositive.variable_count == 0 {
        cost = cost.min(mode.ground_cost);
    }
    if contrapositive.is_rewrite_rule() {
        cost += mode.rewrite_cost;
    }
    cost
}
