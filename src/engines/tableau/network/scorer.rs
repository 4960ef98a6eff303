//! The application of the command network to one search: scores become shifts of priorities.

use super::encoder::{CommandEncoder, EncodingSource, StartId};
use crate::engines::common::feature_values::to_bucket;
use crate::engines::tableau::formulas::Tableau;
use crate::engines::tableau::ids::PatternId;
use crate::engines::tableau::mode::Mode;
use crate::engines::tableau::queue::Instance;
use crate::guidance::{GraphEvaluator, Model, NetworkKind};
use crate::logic::Problem;

/// What is known about one pattern clause.
#[derive(Clone, Default)]
struct PatternState {
    instance_count: u32,
    /// The score of a guess, and then of each trigger, at the present bucket of `instance_count`.
    start_scores: Vec<Option<f32>>,
}

pub struct CommandScorer<'a> {
    mode: &'a Mode,
    /// The network, unless the mode gives it no weight.
    network: Option<(CommandEncoder<'a>, GraphEvaluator)>,
    pattern_states: Vec<PatternState>,
    /// A score is meaningful only relative to others. This one has a shift of 0: it is the mean
    /// start score of the instances so far.
    reference_score: Option<f32>,
    instance_count: u32,
}

impl<'a> CommandScorer<'a> {
    pub fn new(
        tableau: &Tableau,
        problem: &'a Problem,
        mode: &'a Mode,
        model: Option<&'a Model>,
    ) -> Self {
        let is_enabled = mode.start_network_weight > 0.0 || mode.match_network_weight > 0.0;
        let network = is_enabled.then(|| {
            let evaluator = GraphEvaluator::new(NetworkKind::Command, model);
            (CommandEncoder::new(tableau, problem, model), evaluator)
        });
        Self {
            mode,
            network,
            pattern_states: Vec::new(),
            reference_score: None,
            instance_count: 0,
        }
    }

    /// Returns the ticks spent since the last call.
    pub fn take_ticks(&mut self) -> u64 {
        self.network
            .as_mut()
            .map_or(0, |(_, evaluator)| evaluator.take_ticks())
    }

    /// Returns the bucket of the number of instances of `pattern`.
    pub fn get_instance_count_bucket(&self, pattern: PatternId) -> u8 {
        let state = self.pattern_states.get(pattern.index());
        to_bucket(state.map_or(0, |state| state.instance_count)) as u8
    }

    /// Returns the shift of every instance that begins with `start`.
    pub fn compute_start_shift(&mut self, source: EncodingSource, start: StartId) -> f32 {
        let score = self.score_start(source, start);
        let reference_score = *self.reference_score.get_or_insert(score);
        self.bound_shift(self.mode.start_network_weight * (reference_score - score))
    }

    /// Returns the shift of `instance` in addition to that of its start.
    pub fn compute_match_shift(&mut self, source: EncodingSource, instance: &Instance) -> f32 {
        let weight = self.mode.match_network_weight;
        let start_score = self.score_start(source, instance.start());
        let Some((encoder, evaluator)) = self.network.as_mut().filter(|_| weight > 0.0) else {
            return 0.0;
        };
        encoder.output_instance_score(source, instance);
        let score = evaluator.evaluate(encoder.graph_mut())[0];
        self.bound_shift(weight * (start_score - score))
    }

    /// Records that `instance` has been added to the tableau.
    pub fn record_instance(&mut self, source: EncodingSource, instance: &Instance) {
        let score = self.score_start(source, instance.start());
        self.instance_count += 1;
        let reference_score = self.reference_score.get_or_insert(score);
        *reference_score += (score - *reference_score) / self.instance_count as f32;
        let state = self.get_pattern_state(instance.pattern);
        state.instance_count += 1;
        if to_bucket(state.instance_count) != to_bucket(state.instance_count - 1) {
            state.start_scores.clear();
        }
    }

    fn score_start(&mut self, source: EncodingSource, start: StartId) -> f32 {
        let start_index = start
            .trigger_index
            .map_or(0, |index| 1 + usize::from(index));
        if let Some(&Some(score)) = self
            .get_pattern_state(start.pattern)
            .start_scores
            .get(start_index)
        {
            return score;
        }
        let instance_count = self.get_instance_count_bucket(start.pattern);
        let Some((encoder, evaluator)) = &mut self.network else {
            return 0.0;
        };
        encoder.output_start_score(source, start, instance_count);
        let score = evaluator.evaluate(encoder.graph_mut())[0];
        let start_count = 1 + source.patterns[start.pattern.index()].triggers().len();
        let start_scores = &mut self.get_pattern_state(start.pattern).start_scores;
        start_scores.resize(start_count, None);
        start_scores[start_index] = Some(score);
        score
    }

    fn get_pattern_state(&mut self, pattern: PatternId) -> &mut PatternState {
        if self.pattern_states.len() <= pattern.index() {
            self.pattern_states
                .resize(pattern.index() + 1, PatternState::default());
        }
        &mut self.pattern_states[pattern.index()]
    }

    fn bound_shift(&self, shift: f32) -> f32 {
        shift.clamp(-self.mode.max_network_shift, self.mode.max_network_shift)
    }
}
