use super::allocation::AllocationProblem;
use super::clustering::{cluster_sets, compute_set_distance, find_elbow};
use super::document::{deserialize_strategy, serialize_to_table};
use super::mode_space::ModeSpace;
use super::problem_clusters::find_admissible_runs;
use super::run_times::{Run, SolutionTimes};
use super::surrogate::{Observation, select_candidate};
use super::svm_training::{Hyperparameters, SvmSample, fit_selector};
use super::swarm::Swarm;
use super::tableau_ranking::{RankedFormula, count_inversions};
use super::{Rng, TuningError, format_strategy};
use crate::engines::common::heuristic_selector::HEURISTIC_COUNT;
use crate::portfolio::Strategy;
use crate::store::Trial;
use itertools::iproduct;
use rand::{RngExt, SeedableRng};
use std::cell::Cell;
use std::time::Duration;

const SWARM: Swarm = Swarm {
    particle_count: 10,
    max_evaluation_count: 400,
    radius: 2.0,
    seed: 1,
};

#[test]
fn formatted_strategy_parses_to_the_same_strategy() {
    let strategy = Strategy::default();
    let parsed = Strategy::parse(&format_strategy(&strategy)).unwrap();
    assert_eq!(parsed.compute_fingerprint(), strategy.compute_fingerprint());
}

#[test]
fn formatted_strategy_omits_defaults_in_nested_tables() {
    let text = "[[saturation]]\nshare = 1.0\nqueues = [{ picks = 7, premise = 0.0 }]";
    let formatted = format_strategy(&Strategy::parse(text).unwrap());
    let expected = "[[saturation]]\n\n[[saturation.queues]]\npicks = 7\n";
    assert_eq!(formatted, expected);
}

#[test]
fn strategy_document_round_trips() {
    let strategy = Strategy::default();
    let actual = deserialize_strategy(serialize_to_table(&strategy));
    assert_eq!(actual.compute_fingerprint(), strategy.compute_fingerprint());
}

#[test]
fn list_runs_splits_slice_sizes_and_omits_subprocess_modes() {
    let text =
        "[[e]]\nname = 'c'\n[[tableau]]\nname = 'b'\npremises = [16, 64]\n[[mode]]\nname = 'a'";
    let runs = Run::list_runs(&Strategy::parse(text).unwrap());
    let names: Vec<_> = runs.iter().map(Run::format_name).collect();
    assert_eq!(names, ["a", "b@16", "b@64"]);
}

#[test]
fn mutation_keeps_modes_valid_and_changes_only_search_options() {
    let mut rng = Rng::seed_from_u64(0);
    for mut run in Run::list_runs(&Strategy::default()).into_iter().step_by(5) {
        let space = ModeSpace::new(run.engine);
        let original = run.options.clone();
        for _ in 0..60 {
            run.options = space.sample_neighbor(&run.options, &mut rng);
            assert_eq!(run.to_strategy().validate(), Ok(()));
        }
        assert_ne!(
            space.encode_mode(&run.options),
            space.encode_mode(&original)
        );
        assert_eq!(run.options.get("classes"), original.get("classes"));
        assert_eq!(run.options.get("sigma"), original.get("sigma"));
    }
}

#[test]
fn mutation_changes_nested_tables() {
    let strategy = Strategy::parse("[[saturation]]\nqueues = [{ picks = 7 }]").unwrap();
    let run = Run::list_runs(&strategy).remove(0);
    let space = ModeSpace::new(run.engine);
    let mut rng = Rng::seed_from_u64(0);
    let mut neighbors = (0..20).map(|_| space.sample_neighbor(&run.options, &mut rng));
    assert!(neighbors.any(|neighbor| neighbor["queues"] != run.options["queues"]));
}

#[test]
fn allocation_matches_exhaustive_search() {
    const BUDGETS: [u64; 7] = [0, 1, 2, 4, 8, 16, 32];
    const TOLERANCE: f64 = 1e-6;
    let mut rng = Rng::seed_from_u64(0);
    let mut suboptimal_greedy_count = 0;
    for _ in 0..40 {
        let mut sample_time = |_| rng.random_bool(0.6).then(|| rng.random_range(1..=32));
        let times: Vec<SolutionTimes> = (0..3)
            .map(|_| (0..10).map(&mut sample_time).collect())
            .collect();
        let problem = AllocationProblem {
            times: &times,
            applicability: &[1.0; 3],
            min_budgets: &[0, 2, 0],
            problem_weights: &[1.0; 10],
            max_budget: 32,
            total_budget: 50.0,
        };
        let is_feasible =
            |budgets: &[u64]| budgets[1] >= 2 && problem.compute_cost(budgets) <= 50.0;
        let optimum = iproduct!(BUDGETS, BUDGETS, BUDGETS)
            .map(<[u64; 3]>::from)
            .filter(|budgets| is_feasible(budgets))
            .map(|budgets| problem.compute_coverage(&budgets))
            .fold(0.0, f64::max);

        let budgets = problem.solve(Duration::from_secs(600));
        assert!(is_feasible(&budgets), "{budgets:?}");
        let coverage = problem.compute_coverage(&budgets);
        assert!(
            (coverage - optimum).abs() < TOLERANCE,
            "{coverage}, {optimum}"
        );
        if problem.compute_coverage(&problem.solve_greedily()) < optimum - TOLERANCE {
            suboptimal_greedy_count += 1;
        }
    }
    assert_ne!(suboptimal_greedy_count, 0);
}

#[test]
fn admissible_runs_take_at_most_twice_the_fastest_time_plus_the_tolerance() {
    let times = [Some(100), None, Some(210), Some(211)];
    assert_eq!(find_admissible_runs(&times, 10), Some(vec![0, 2]));
    assert_eq!(find_admissible_runs(&[None, None], 10), None);
}

#[test]
fn set_distance_is_the_dice_distance() {
    assert_eq!(compute_set_distance(&[0, 1, 2], &[2]), 0.5);
}

#[test]
fn elbow_is_furthest_below_the_chord() {
    assert_eq!(find_elbow(&[10.0, 6.0, 2.0, 1.8, 1.6, 1.5]), 2);
}

#[test]
fn clustering_recovers_three_disjoint_groups() {
    let mut rng = Rng::seed_from_u64(0);
    let mut sets = Vec::new();
    for set_index in 0..60 {
        let offsets = (0..10).filter(|&offset| offset < 8 || rng.random());
        sets.push(
            offsets
                .map(|offset| 10 * (set_index % 3) + offset)
                .collect(),
        );
    }
    let clustering = cluster_sets(&sets, &mut rng);
    assert_eq!(clustering.medoids.len(), 3);
    assert_eq!(
        clustering.assignments,
        clustering.assignments[..3].repeat(20)
    );
}

#[test]
fn surrogate_selects_the_candidate_nearest_to_the_minimum() {
    let observations: Vec<_> = (0..40)
        .map(|coordinate| Observation {
            point: vec![f64::from(coordinate); 6],
            cost: f64::from(coordinate - 30).abs(),
        })
        .collect();
    let candidates = [3.5, 30.2, 15.5].map(|coordinate| vec![coordinate; 6]);
    let mut rng = Rng::seed_from_u64(0);
    assert_eq!(select_candidate(&observations, &candidates, &mut rng), 1);
}

/// Minimizes the squared distance from (1, 1, 1) with a budget that ends after `budget`
/// evaluations. Returns the best point and the number of calls of the objective.
fn minimize_quadratic(budget: usize) -> (Vec<f64>, usize) {
    let call_count = Cell::new(0);
    let objective = |point: &[f64]| {
        call_count.update(|count| count + 1);
        if call_count.get() > budget {
            return Err(TuningError::BudgetExhausted);
        }
        Ok(point.iter().map(|value| (value - 1.0).powi(2)).sum())
    };
    let point = SWARM.minimize(&objective, &[vec![0.0; 3]]).unwrap();
    (point, call_count.get())
}

#[test]
fn swarm_finds_the_minimum_within_its_evaluation_limit() {
    let (point, call_count) = minimize_quadratic(usize::MAX);
    assert_eq!(call_count, SWARM.max_evaluation_count);
    for value in point {
        assert!((value - 1.0).abs() < 0.1, "{value}");
    }
}

#[test]
fn swarm_is_deterministic() {
    assert_eq!(
        minimize_quadratic(usize::MAX),
        minimize_quadratic(usize::MAX)
    );
}

#[test]
fn swarm_returns_its_best_point_when_the_budget_ends() {
    let (point, call_count) = minimize_quadratic(50);
    assert_eq!(call_count, 51);
    assert_ne!(point, [0.0; 3]);
}

#[test]
fn inversion_count_matches_the_quadratic_definition() {
    let mut rng = Rng::seed_from_u64(0);
    for _ in 0..20 {
        let formulas: Vec<_> = (0..25)
            .map(|_| RankedFormula {
                priority: rng.random_range(0..8) as f32,
                is_used: rng.random(),
            })
            .collect();
        let expected = iproduct!(&formulas, &formulas)
            .filter(|(left, right)| !left.is_used && right.is_used)
            .filter(|(unused, used)| unused.priority <= used.priority)
            .count();
        assert_eq!(count_inversions(formulas), expected);
    }
}

#[test]
fn selector_learns_the_best_heuristic_and_the_unsolvable_region() {
    // Only heuristic i solves the problems of region i, and none solves those of the last region.
    const REGION_COUNT: usize = HEURISTIC_COUNT + 1;
    let create_sample = |region_index: usize, offset: usize| SvmSample {
        features: vec![7.0, (region_index as f32 + 0.01 * offset as f32).exp()],
        trials: std::array::from_fn(|heuristic_index| Trial {
            is_solved: heuristic_index == region_index,
            ticks: 0,
            cpu_seconds: 0.1,
        }),
    };
    let samples: Vec<_> = iproduct!(0..15, 0..REGION_COUNT)
        .map(|(offset, region_index)| create_sample(region_index, offset))
        .collect();
    let hyperparameters = Hyperparameters {
        feature_indices: vec![1],
        penalty: 10.0,
        gamma: 5.0,
    };
    let selector = fit_selector(&Vec::from_iter(&samples), &hyperparameters);
    assert_eq!(selector.validate(), Ok(()));
    let predict = |region_index| selector.predict(&create_sample(region_index, 16).features);
    for region_index in 0..HEURISTIC_COUNT {
        assert_eq!(predict(region_index).heuristic_index, region_index);
        assert!(!predict(region_index).is_predicted_to_fail);
    }
    assert!(predict(HEURISTIC_COUNT).is_predicted_to_fail);
}
