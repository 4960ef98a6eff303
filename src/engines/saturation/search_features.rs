//! The static and dynamic features of a problem in Bridge, "Machine Learning and Automated Theorem
//! Proving" (2010), appendix A.2.

use super::clause::ClauseStatus;
use super::context::{SaturationContext, SliceData, with_term_stack};
use super::given_clause::{GivenClauseLoop, LoopStatus};
use super::mode::Mode;
use super::passive::ClauseView;
use super::proof_state::{ProofState, RuleInputs};
use crate::engines::common::problem_features::SearchFeatures;
use crate::limits::COST_PER_TICK;
use crate::logic::{Problem, TermBank};

/// The dynamic features are measured after this many clauses have been selected.
const MAX_SELECTED_CLAUSES: u64 = 100;

/// Measures the features of `problem` by an unguided search of at most `tick_budget` ticks.
pub fn measure_search_features(
    bank: &TermBank,
    problem: &Problem,
    tick_budget: u64,
) -> SearchFeatures {
    let data = SliceData::new(bank, problem);
    let context = SaturationContext::new(bank, problem, None, &data);
    let mode = Mode {
        inline_size: 0,
        ..Mode::default()
    };
    with_term_stack(context.max_clause_size(), || {
        let mut search = GivenClauseLoop::new(context, &mode, 0, false);
        let cost_limit = search
            .state()
            .cost()
            .saturating_add(tick_budget.saturating_mul(COST_PER_TICK));
        let inputs = ClauseSetStatistics::measure(
            search.state_mut(),
            &[ClauseStatus::Passive, ClauseStatus::Active],
        );
        while search.state().counters().selected_count < MAX_SELECTED_CLAUSES
            && search.state().cost() < cost_limit
        {
            if search.run_iteration() != LoopStatus::Running {
                break;
            }
        }
        let mut static_features = inputs.class_fractions.to_vec();
        for summary in inputs.summaries() {
            static_features.extend([summary.max, summary.mean]);
        }
        let dynamic_features = compute_dynamic_features(&mut search, &inputs);
        SearchFeatures {
            static_features: static_features
                .try_into()
                .expect("there are 14 static features"),
            dynamic_features: dynamic_features
                .try_into()
                .expect("there are 39 dynamic features"),
        }
    })
}

fn compute_dynamic_features(
    search: &mut GivenClauseLoop,
    inputs: &ClauseSetStatistics,
) -> Vec<f32> {
    let active = ClauseSetStatistics::measure(search.state_mut(), &[ClauseStatus::Active]);
    let passive = ClauseSetStatistics::measure(search.state_mut(), &[ClauseStatus::Passive]);
    let counters = search.state().counters();
    let term_count = search.state().terms().term_count();
    let mut features = vec![
        divide_or_zero(
            counters.enqueued_count as f32,
            counters.generated_count as f32,
        ),
        divide_or_zero(
            active.symbol_count + passive.symbol_count,
            term_count as f32,
        ),
        divide_or_zero(
            active.clause_count,
            active.clause_count + passive.clause_count,
        ),
        divide_or_zero(passive.clause_count, inputs.clause_count),
    ];
    for (index, initial) in inputs.summaries().into_iter().enumerate() {
        for current in [active.summaries()[index], passive.summaries()[index]] {
            features.push(divide_or_zero(current.max, initial.max));
            features.push(divide_or_zero(current.mean, initial.mean));
        }
    }
    let event_counts = [
        counters.tautology_count,
        counters.forward_subsumed_count,
        search.given_clause_count() as u64,
        counters.other_redundant_count,
        counters.oversized_count,
        counters.backward_subsumed_count,
        counters.backward_demodulated_count,
        counters.backward_demodulated_literal_count,
        counters.generated_count,
        counters.generated_literal_count,
        counters
            .generated_count
            .saturating_sub(counters.tautology_count),
        counters.forward_subsumption_resolution_count,
        counters.superposition_count,
        counters.equality_factoring_count,
        counters.equality_resolution_count,
    ];
    for count in event_counts {
        features.push(divide_or_zero(count as f32, counters.selected_count as f32));
    }
    features.extend(passive.class_fractions);
    features
}

fn divide_or_zero(numerator: f32, denominator: f32) -> f32 {
    if denominator == 0.0 {
        0.0
    } else {
        numerator / denominator
    }
}

#[derive(Clone, Copy)]
struct Summary {
    max: f32,
    mean: f32,
}

#[derive(Default)]
struct Accumulator {
    max: f32,
    sum: f32,
}

impl Accumulator {
    fn add(&mut self, value: f32) {
        self.max = self.max.max(value);
        self.sum += value;
    }
}

#[derive(Default)]
struct ClauseSetStatistics {
    clause_count: f32,
    symbol_count: f32,
    /// The fractions of units, Horn clauses, ground clauses, demodulators, oriented demodulators,
    /// and positive, negative and mixed clauses.
    class_fractions: [f32; 8],
    length: Accumulator,
    depth: Accumulator,
    /// The weight with 2 for a function symbol and 1 for a variable.
    weight: Accumulator,
}

impl ClauseSetStatistics {
    /// Measures the clauses that have one of `statuses`.
    fn measure(state: &mut ProofState, statuses: &[ClauseStatus]) -> Self {
        let RuleInputs {
            terms,
            ordering,
            clauses,
            ..
        } = state.rule_inputs();
        let mut statistics = Self::default();
        let mut class_counts = [0.0; 8];
        for id in clauses
            .ids()
            .filter(|&id| statuses.contains(&clauses[id].status))
        {
            crate::limits::count_step();
            let view = ClauseView::new(terms, clauses, id);
            let length = view.literals.len();
            let positive_count = view.positive_count();
            let is_demodulator = length == 1 && positive_count == 1;
            let is_oriented = is_demodulator && {
                let [left, right] = view.literals[0].sides;
                ordering.compare(terms, left, right).is_some()
            };
            let is_positive = positive_count == length;
            let is_negative = positive_count == 0;
            let classes = [
                length == 1,
                positive_count <= 1,
                view.variable_count() == 0,
                is_demodulator,
                is_oriented,
                is_positive,
                is_negative,
                !is_positive && !is_negative,
            ];
            for (count, is_member) in class_counts.iter_mut().zip(classes) {
                *count += f32::from(is_member);
            }
            statistics.length.add(length as f32);
            statistics.depth.add(view.compute_depth() as f32);
            statistics
                .weight
                .add((2 * view.size() - view.variable_count()) as f32);
            statistics.clause_count += 1.0;
            statistics.symbol_count += view.size() as f32;
        }
        statistics.class_fractions =
            class_counts.map(|count| divide_or_zero(count, statistics.clause_count));
        statistics
    }

    /// Returns the summaries of length, depth and weight.
    fn summaries(&self) -> [Summary; 3] {
        [&self.length, &self.depth, &self.weight].map(|accumulator| Summary {
            max: accumulator.max,
            mean: divide_or_zero(accumulator.sum, self.clause_count),
        })
    }
}
