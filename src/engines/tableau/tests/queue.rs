//! Tests of the command queue and of the bounds that a round gives it.

use crate::engines::tableau::bounds::RoundBounds;
use crate::engines::tableau::ids::StatementId;
use crate::engines::tableau::mode::Mode;
use crate::engines::tableau::queue::{Command, CommandQueue, Cost};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

#[test]
fn queue_agrees_with_stable_sorting() {
    const THRESHOLD: u32 = 600;
    const GENERATION_WEIGHT: u32 = 2;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(8);
    for capacity in 1..30 {
        let mut queue = CommandQueue::new(capacity, THRESHOLD as f32, GENERATION_WEIGHT as f32);
        let mut priorities = Vec::new();
        for index in 0..40 {
            let generation: u32 = rng.random_range(0..300);
            let delay: u32 = rng.random_range(0..300);
            let cost = Cost {
                generation: generation as f32,
                delay: delay as f32,
            };
            queue.push(Command::ProcessStatement(StatementId::new(index)), cost);
            priorities.push(GENERATION_WEIGHT * generation + delay);
        }
        let mut expected: Vec<usize> = (0..priorities.len()).collect();
        expected.retain(|&index| priorities[index] <= THRESHOLD);
        expected.sort_by_key(|&index| priorities[index]);
        expected.truncate(capacity);

        let mut actual = Vec::new();
        while let Some((Command::ProcessStatement(id), _)) = queue.pop() {
            actual.push(id.index());
        }
        assert_eq!(actual, expected, "capacity {capacity}");
    }
}

#[test]
fn tick_budget_grows_after_overrun_and_shrinks_after_full_round() {
    let mode = Mode {
        tick_budget_growth: 2.0,
        ..Mode::default()
    };
    let mut bounds = RoundBounds::new(&mode);
    let initial_budget = bounds.compute_tick_budget(0);
    bounds.update(&mode, 1.0, 0.0, true);
    assert_eq!(bounds.compute_tick_budget(0), 2 * initial_budget);
    for _ in 0..2 {
        bounds.update(&mode, 1.0, 1.0, false);
        assert_eq!(bounds.compute_tick_budget(0), initial_budget);
    }
}

#[test]
fn bounds_are_exhausted_only_after_an_idle_round() {
    let mode = Mode::default();
    let mut bounds = RoundBounds::new(&mode);
    bounds.update(&mode, 1000.0, 0.0, true);
    assert!(!bounds.is_exhausted());
    bounds.update(&mode, 1000.0, 0.0, false);
    assert!(bounds.is_exhausted());
}
