//! Tuned schedules, and the selection of one of them for a problem.
//!
//! The selection is phase 3 of Holden and Korovin, "Heterogeneous Heuristic Optimisation and
//! Scheduling for First-Order Theorem Proving" (2021): boosted trees predict which runs are
//! admissible for the problem, and the cluster with the nearest medoid supplies the schedule.

use super::stacked_stage::{StackedStage, TICKS_PER_SCHEDULE_UNIT};
use crate::engines::common::problem_features::ProblemFeatures;
use crate::guidance::BoostedTrees;
use crate::logic::Dialect;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Maps the name of a run to its budget, in thousands of ticks, by the end of each stage.
pub type Schedule = BTreeMap<String, Vec<u32>>;

/// Maps the name of a run to the trees that predict whether it is among the fastest on a problem.
pub type Embedding = BTreeMap<String, BoostedTrees<{ ProblemFeatures::COUNT }, 8>>;

/// The `[schedule]` table of a strategy file.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Schedules {
    /// The end of each stage, in thousands of ticks summed over all runs and cores.
    pub stages: Vec<u32>,
    /// The schedule for the start of every attempt, and for all of it if there are no clusters.
    pub global: Schedule,
    #[serde(default)]
    pub clusters: Vec<Cluster>,
    #[serde(default)]
    pub embedding: Embedding,
    #[serde(default)]
    pub library: LibrarySchedules,
    /// The stages that follow the last of `stages`, unless a library schedule applies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stacked: Vec<StackedStage>,
}

/// The schedules for a problem with so many axioms that they are ranked in rounds. They may run a
/// mode on a slice of any size.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct LibrarySchedules {
    pub first_order: Schedule,
    pub higher_order: Schedule,
}

impl LibrarySchedules {
    /// Returns the schedule for a problem in `dialect`, unless it is empty.
    pub fn find_schedule(&self, dialect: Dialect) -> Option<&Schedule> {
        let schedule = if dialect == Dialect::Thf {
            &self.higher_order
        } else {
            &self.first_order
        };
        Some(schedule).filter(|schedule| !schedule.is_empty())
    }
}

/// Splits the name of a run into the name of its mode and the size of its slice, if it has both.
pub fn parse_run_name(run_name: &str) -> Option<(&str, u32)> {
    let (mode_name, size) = run_name.rsplit_once('@')?;
    Some((mode_name, size.parse().ok().filter(|&size| size > 0)?))
}

/// Splits the name of a run in a stacked stage, which has no size if the run takes all axioms.
pub fn parse_stacked_run_name(run_name: &str) -> (&str, Option<u32>) {
    match parse_run_name(run_name) {
        Some((mode_name, size)) => (mode_name, Some(size)),
        None => (run_name, None),
    }
}

/// A cluster of training problems on which the same runs are fast.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Cluster {
    /// The names of the runs that are admissible for the cluster's medoid.
    pub medoid: Vec<String>,
    pub runs: Schedule,
}

impl Schedules {
    /// Returns the schedule of the cluster whose medoid is nearest to the runs that are predicted
    /// to be admissible for a problem with `features`.
    pub fn select_schedule(&self, features: &ProblemFeatures) -> &Schedule {
        let predicted = predict_admissible_runs(&self.embedding, features);
        let nearest_cluster = self.clusters.iter().min_by(|left, right| {
            let left_distance = compute_dice_distance(&predicted, &left.medoid);
            let right_distance = compute_dice_distance(&predicted, &right.medoid);
            left_distance.total_cmp(&right_distance)
        });
        nearest_cluster.map_or(&self.global, |cluster| &cluster.runs)
    }

    /// Returns the ticks at which the last of `stages` ends, and the first stacked stage starts.
    pub fn get_last_stage_end(&self) -> u64 {
        let end = self.stages.last().copied().unwrap_or_default();
        TICKS_PER_SCHEDULE_UNIT * u64::from(end)
    }

    /// Returns the names of the modes that run only in stacked stages, which are all that they have.
    pub fn collect_stacked_modes(&self) -> ahash::HashSet<&str> {
        let run_names = self.stacked.iter().flat_map(StackedStage::iter_run_names);
        run_names
            .map(|run_name| parse_stacked_run_name(run_name).0)
            .collect()
    }

    /// Removes the runs of the modes whose names do not satisfy `is_retained`.
    pub(super) fn retain_modes(&mut self, is_retained: impl Fn(&str) -> bool) {
        let library = &mut self.library;
        let schedules = [
            &mut self.global,
            &mut library.first_order,
            &mut library.higher_order,
        ];
        let cluster_schedules = self.clusters.iter_mut().map(|cluster| &mut cluster.runs);
        for schedule in cluster_schedules.chain(schedules) {
            schedule.retain(|run_name, _| {
                is_retained(run_name)
                    || parse_run_name(run_name).is_some_and(|(mode_name, _)| is_retained(mode_name))
            });
        }
        for stage in &mut self.stacked {
            for runs in stage.runs.values_mut() {
                runs.retain(|run_name, _| is_retained(parse_stacked_run_name(run_name).0));
            }
        }
    }

    /// Takes the library schedules of `other`. Each stage gets the budgets of the stage of `other` in
    /// which it ends.
    pub fn copy_library_schedules(&mut self, other: &Self) {
        self.library = other.library.clone();
        let last_index = other.stages.len() - 1;
        let library = &mut self.library;
        for budgets in library
            .first_order
            .values_mut()
            .chain(library.higher_order.values_mut())
        {
            let stage_indices = self
                .stages
                .iter()
                .map(|&end| other.stages.partition_point(|&other_end| other_end < end));
            *budgets = stage_indices
                .map(|index| budgets[index.min(last_index)])
                .collect();
        }
    }

    /// Returns an error unless every scheduled run has a budget for each stage, and either is in
    /// `run_names` or, in a library schedule, is a slice of a mode in `mode_names`.
    pub(super) fn validate(
        &self,
        mode_names: &ahash::HashSet<&str>,
        run_names: &ahash::HashSet<String>,
    ) -> Result<(), String> {
        if self.stages.is_empty() || !self.stages.is_sorted() {
            return Err(format!(
                "the `stages` of the schedule are {:?}; expected a non-empty ascending list",
                self.stages
            ));
        }
        let cluster_runs = self.clusters.iter().flat_map(|cluster| &cluster.runs);
        let declared_runs = cluster_runs.chain(&self.global);
        for (name, _) in declared_runs.clone() {
            if !run_names.contains(name) {
                return Err(format!(
                    "a schedule has the run `{name}`, and no mode has that name and those `premises`"
                ));
            }
        }
        let library_runs = self
            .library
            .first_order
            .iter()
            .chain(&self.library.higher_order);
        for (name, _) in library_runs.clone() {
            if !parse_run_name(name).is_some_and(|(mode_name, _)| mode_names.contains(mode_name)) {
                return Err(format!(
                    "a library schedule has the run `{name}`; expected a mode's name, `@` and a positive number"
                ));
            }
        }
        self.validate_stacked_stages(mode_names)?;
        let stacked_modes = self.collect_stacked_modes();
        for (name, budgets) in declared_runs.chain(library_runs) {
            if stacked_modes.contains(parse_stacked_run_name(name).0) {
                return Err(format!(
                    "the mode of the run `{name}` is also in a stacked stage; expected a mode of its own there"
                ));
            }
            if budgets.len() != self.stages.len() {
                return Err(format!(
                    "the run `{name}` has {} numbers; expected one for each of the {} stages",
                    budgets.len(),
                    self.stages.len()
                ));
            }
        }
        Ok(())
    }

    fn validate_stacked_stages(&self, mode_names: &ahash::HashSet<&str>) -> Result<(), String> {
        for stage in &self.stacked {
            if stage.length == 0 {
                return Err("a stacked stage has `length = 0`; expected a positive number".into());
            }
            for name in stage.iter_run_names() {
                if !mode_names.contains(parse_stacked_run_name(name).0) {
                    return Err(format!(
                        "a stacked stage has the run `{name}`, and no mode has that name"
                    ));
                }
            }
        }
        Ok(())
    }
}

/// Returns, for each run, the probability that it is admissible for a problem with `features`.
pub fn predict_admissible_runs<'a>(
    embedding: &'a Embedding,
    features: &ProblemFeatures,
) -> BTreeMap<&'a str, f32> {
    embedding
        .iter()
        .map(|(name, trees)| {
            (
                name.as_str(),
                trees.predict_probabilities(&[features.values])[0],
            )
        })
        .collect()
}

/// Returns the Sørensen-Dice distance between `predicted` probabilities and a set of `admissible`
/// runs.
pub fn compute_dice_distance(predicted: &BTreeMap<&str, f32>, admissible: &[String]) -> f32 {
    let intersection: f32 = admissible
        .iter()
        .filter_map(|name| predicted.get(name.as_str()))
        .sum();
    let total_size = predicted.values().sum::<f32>() + admissible.len() as f32;
    1.0 - 2.0 * intersection / total_size.max(f32::EPSILON)
}
