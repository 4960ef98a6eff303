//! The random modes with which a selection model is trained.

use super::selection_fitting::SelectionModelKind;
use crate::engines::common::problem_class::ProblemClass;
use crate::guidance::NetworkKind;
use crate::portfolio::Strategy;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use std::error::Error;

/// A large library is cut down to one of these numbers of axioms.
const SATURATION_SLICE_SIZES: [u32; 4] = [32, 48, 64, 96];
const GOAL_DIRECTED_SLICE_SIZES: [u32; 4] = [48, 96, 192, 384];
const NOISE_SCALES: [f32; 3] = [0.0, 0.3, 0.6];
/// The number of clauses that the model selects for each one that is selected by age.
const MODEL_PICK_COUNT: u32 = 30;

pub struct ModeSampler {
    built_in: Strategy,
    kind: SelectionModelKind,
    /// Whether the modes select by the model that is being trained.
    uses_model: bool,
}

impl ModeSampler {
    pub fn new(kind: SelectionModelKind, uses_model: bool) -> Self {
        Self {
            built_in: Strategy::default(),
            kind,
            uses_model,
        }
    }

    /// Returns a strategy that runs one random built-in mode of the model's engine on any problem.
    pub fn draw_strategy(&self, random: &mut impl Rng) -> Result<Strategy, Box<dyn Error>> {
        let (table_name, modes) = match self.kind {
            SelectionModelKind::Network(NetworkKind::Command) => {
                let keys = ["start_network", "match_network"];
                (
                    "tableau",
                    vec![self.draw_goal_directed_mode("tableau", &keys, random)?],
                )
            }
            SelectionModelKind::Network(NetworkKind::Extension) => (
                "mode",
                vec![self.draw_goal_directed_mode("connection", &["network"], random)?],
            ),
            SelectionModelKind::Network(NetworkKind::Clause) => {
                ("saturation", self.draw_saturation_modes("network", random)?)
            }
            SelectionModelKind::Linear => {
                ("saturation", self.draw_saturation_modes("learned", random)?)
            }
        };
        let document = toml::Table::from_iter([(table_name.to_owned(), modes.into())]);
        Ok(document.try_into()?)
    }

    fn list_modes(&self, engine_name: &str, class: ProblemClass) -> Vec<toml::Table> {
        let modes = self.built_in.modes.iter().filter(|mode| {
            mode.engine().name == engine_name
                && mode.common_options().lemma_count == 0
                && mode.is_applicable(class)
        });
        modes.map(|mode| mode.to_table()).collect()
    }

    /// Returns a tableau or connection mode. `weight_keys` are the options that weigh its network.
    fn draw_goal_directed_mode(
        &self,
        engine_name: &str,
        weight_keys: &[&str],
        random: &mut impl Rng,
    ) -> Result<toml::Table, Box<dyn Error>> {
        let modes = self.list_modes(engine_name, ProblemClass::Large);
        let mut table = modes
            .choose(random)
            .ok_or("the engine has no built-in mode")?
            .clone();
        table["premises"] = toml::Value::try_from([GOAL_DIRECTED_SLICE_SIZES.choose(random)])?;
        if !self.uses_model {
            for &key in weight_keys {
                table[key] = 0.0.into();
            }
        }
        Ok(table)
    }

    /// Returns a mode for each class of problems. `weight_function` is the name of the model in a queue.
    fn draw_saturation_modes(
        &self,
        weight_function: &str,
        random: &mut impl Rng,
    ) -> Result<Vec<toml::Table>, Box<dyn Error>> {
        let mut tables = Vec::new();
        for class in ProblemClass::ALL {
            let mut candidates = self.list_modes("saturation", class);
            candidates.retain(|table| table["cautious"].as_bool() == Some(false));
            let mut table = candidates
                .choose(random)
                .ok_or("a class has no built-in mode")?
                .clone();
            let mut slice_sizes = Vec::new();
            if matches!(class, ProblemClass::Large | ProblemClass::HigherOrder) {
                slice_sizes.extend(SATURATION_SLICE_SIZES.choose(random));
            }
            table["premises"] = toml::Value::try_from::<Vec<u32>>(slice_sizes)?;
            table["classes"] = toml::Value::try_from([class])?;
            table["shuffle"] = true.into();
            if self.uses_model {
                let noise_scale = NOISE_SCALES[random.random_range(0..NOISE_SCALES.len())];
                table["queues"] = toml::Value::try_from([
                    toml::toml! { by = weight_function picks = MODEL_PICK_COUNT noise = noise_scale blend = 0.01 },
                    toml::toml! { by = "fifo" },
                ])?;
            }
            tables.push(table);
        }
        Ok(tables)
    }
}
