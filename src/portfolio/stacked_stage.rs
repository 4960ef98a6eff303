//! The stages that follow a schedule, each for the problems that the earlier ones leave.
//!
//! After the last stage they all repeat, with twice the length each time, so a schedule never ends.

use crate::engines::common::problem_class::ProblemClass;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The numbers in a schedule are in units of this many ticks.
pub const TICKS_PER_SCHEDULE_UNIT: u64 = 1000;
/// The fraction of a stacked stage that its own runs get. The schedule's runs continue in the rest.
pub const STACKED_FRACTION: f32 = 0.5;

/// A `[[schedule.stacked]]` table of a strategy file.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct StackedStage {
    /// The length of the stage, in thousands of ticks summed over all runs and cores.
    pub length: u32,
    /// For each class of problems, the relative budget of each run, by its name.
    pub runs: BTreeMap<ProblemClass, BTreeMap<String, u32>>,
}

/// One execution of a stacked stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StagePosition {
    pub stage_index: usize,
    /// The number of executions so far, including this one.
    pub epoch: u32,
    /// The ticks at which the execution ends, counted from the start of the first one.
    pub end_ticks: u64,
}

impl StackedStage {
    pub fn length_ticks(&self) -> u64 {
        TICKS_PER_SCHEDULE_UNIT * u64::from(self.length)
    }

    /// Iterates over the names of the runs of all classes.
    pub fn iter_run_names(&self) -> impl Iterator<Item = &str> {
        let run_names = self.runs.values().flat_map(BTreeMap::keys);
        run_names.map(String::as_str)
    }
}

/// Returns the execution that is in progress `elapsed_ticks` after the first of `stages` started.
pub fn locate_stage(stages: &[StackedStage], elapsed_ticks: u64) -> Option<StagePosition> {
    let mut epoch = 0;
    let mut end_ticks: u64 = 0;
    for repetition in 0..u64::BITS {
        for (stage_index, stage) in stages.iter().enumerate() {
            epoch += 1;
            let length = stage.length_ticks().saturating_mul(1 << repetition);
            end_ticks = end_ticks.saturating_add(length);
            if end_ticks > elapsed_ticks {
                return Some(StagePosition {
                    stage_index,
                    epoch,
                    end_ticks,
                });
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stages_repeat_with_doubled_lengths() {
        let stages = [1, 3].map(|length| StackedStage {
            length,
            runs: BTreeMap::new(),
        });
        let mut positions = Vec::new();
        let mut elapsed_ticks = 0;
        for epoch in 1..=6 {
            let position = locate_stage(&stages, elapsed_ticks).unwrap();
            assert_eq!(position.epoch, epoch);
            elapsed_ticks = position.end_ticks;
            assert_eq!(locate_stage(&stages, elapsed_ticks - 1), Some(position));
            positions.push((position.stage_index, elapsed_ticks / 1000));
        }
        assert_eq!(
            positions,
            [(0, 1), (1, 4), (0, 6), (1, 12), (0, 16), (1, 28)]
        );
        assert_eq!(locate_stage(&[], 0), None);
    }
}
