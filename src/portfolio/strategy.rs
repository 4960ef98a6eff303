//! A strategy: the modes that share the time of an attempt, and the schedules that divide it.

use super::schedule::Schedules;
use crate::engines::common::heuristic_selector::HeuristicSelector;
use crate::engines::{ENGINES, Engine, SearchMode, TimeShareTable, deserialize_modes};
use crate::logic::{ContentHash, Dialect};
use crate::tptp::{ReadError, load_text};
use itertools::Itertools;
use serde::de::{MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

const BUILT_IN_JSON: &str = include_str!(concat!(env!("OUT_DIR"), "/built-in.json"));
const TIME_SHARE_RANGE: RangeInclusive<f32> = 0.001..=0.999;
const SCHEDULE_KEY: &str = "schedule";
const SVM_KEY: &str = "svm";

/// The content of a strategy file. The default is the built-in strategy.
#[derive(Clone, Debug)]
pub struct Strategy {
    /// The modes of all engines.
    pub(crate) modes: Vec<Arc<dyn SearchMode>>,
    /// The engines' shares of the time, by the keys of their tables.
    pub(crate) time_shares: BTreeMap<&'static str, TimeShare>,
    pub(crate) schedule: Option<Schedules>,
    /// The classifiers that replace the built-in ones in selecting an external prover's heuristic.
    pub(crate) svm: Option<HeuristicSelector>,
}

/// The values of an engine's time share that differ from its defaults.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TimeShare {
    first_order: Option<f32>,
    higher_order: Option<f32>,
}

/// Returns the name by which schedules and results refer to a mode on a slice of `slice_size`
/// axioms.
pub fn format_run_name(mode_name: &str, slice_size: Option<u32>) -> String {
    match slice_size {
        Some(size) => format!("{mode_name}@{size}"),
        None => mode_name.to_owned(),
    }
}

impl Default for Strategy {
    fn default() -> Self {
        serde_json::from_str(BUILT_IN_JSON).expect("the built-in strategy is valid")
    }
}

impl Strategy {
    /// Reads and validates the strategy file at `path`.
    pub fn load(path: &Path) -> Result<Self, ReadError> {
        let text = load_text(path)?;
        Self::parse(&text)
            .map_err(|message| ReadError::for_file(&path.to_string_lossy(), message.trim_end()))
    }

    /// Parses and validates the TOML `text` of a strategy file.
    pub fn parse(text: &str) -> Result<Self, String> {
        let strategy: Self = toml::from_str(text).map_err(|error| error.to_string())?;
        strategy.validate()?;
        Ok(strategy)
    }

    /// Returns the strategy that has only the modes of the engine called `engine_name`, or `None`
    /// if there are no such modes. Its schedules have the runs of those modes.
    pub fn restrict_to_engine(mut self, engine_name: &str) -> Option<Self> {
        self.modes.retain(|mode| mode.engine().name == engine_name);
        if let Some(schedules) = &mut self.schedule {
            schedules.retain_modes(|name| {
                self.modes
                    .iter()
                    .any(|mode| mode.common_options().name == name)
            });
        }
        (!self.modes.is_empty()).then_some(self)
    }

    /// Returns a strategy that has `modes` and no schedule, and otherwise the settings of this one.
    pub(crate) fn with_modes(&self, modes: Vec<Arc<dyn SearchMode>>) -> Self {
        Self {
            modes,
            time_shares: self.time_shares.clone(),
            schedule: None,
            svm: self.svm.clone(),
        }
    }

    /// Returns one strategy for each mode, which runs that mode alone.
    pub fn split_by_mode(&self) -> Vec<Self> {
        self.modes
            .iter()
            .map(|mode| self.with_modes(vec![mode.clone()]))
            .collect()
    }

    /// Returns a hash of the value of every option. It does not depend on how a file orders its
    /// keys, on whether it writes out defaults, or on the names of Rust items.
    pub(crate) fn compute_fingerprint(&self) -> ContentHash {
        let mut document = serde_json::to_value(self).expect("a strategy is serializable");
        document.sort_all_objects();
        ContentHash::from_text(&document.to_string())
    }

    pub(crate) fn iter_modes_of(&self, engine: &Engine) -> impl Iterator<Item = &dyn SearchMode> {
        let modes = self.modes.iter().map(Arc::as_ref);
        modes.filter(move |mode| mode.engine() == engine)
    }

    /// Returns the names of the modes that run only in stacked stages.
    pub(crate) fn collect_stacked_modes(&self) -> ahash::HashSet<&str> {
        let schedules = self.schedule.as_ref();
        schedules.map_or_default(Schedules::collect_stacked_modes)
    }

    /// Returns the fraction of the time that `table` gives its engine on a problem in `dialect`.
    pub(super) fn get_time_share(&self, table: TimeShareTable, dialect: Dialect) -> f32 {
        let share = self.time_shares.get(table.key).copied().unwrap_or_default();
        if dialect == Dialect::Thf {
            share.higher_order.unwrap_or(table.higher_order)
        } else {
            share.first_order.unwrap_or(table.first_order)
        }
    }

    /// Returns an error that names the first invalid value.
    pub(crate) fn validate(&self) -> Result<(), String> {
        let mut mode_names = ahash::HashSet::default();
        let mut run_names = ahash::HashSet::default();
        for mode in &self.modes {
            let options = mode.common_options();
            if options.premises.contains(&0) {
                return Err(format!("in mode `{}`, `premises` has a 0", options.name));
            }
            mode.validate()
                .map_err(|message| format!("in mode `{}`, {message}", options.name))?;
            mode_names.insert(options.name);
            for slice_size in options.list_slice_sizes() {
                run_names.insert(format_run_name(options.name, slice_size));
            }
        }
        for (key, share) in &self.time_shares {
            for value in [share.first_order, share.higher_order]
                .into_iter()
                .flatten()
            {
                if !TIME_SHARE_RANGE.contains(&value) {
                    return Err(format!(
                        "`{key}` has the value {value}, outside {TIME_SHARE_RANGE:?}"
                    ));
                }
            }
        }
        if let Some(schedules) = &self.schedule {
            schedules.validate(&mode_names, &run_names)?;
        }
        if let Some(selector) = &self.svm {
            selector.validate()?;
        }
        if self.modes.is_empty() {
            let mut tables = ENGINES
                .iter()
                .map(|engine| format!("`[[{}]]`", engine.mode_table));
            return Err(format!(
                "a strategy needs at least one mode: {}",
                tables.join(", ")
            ));
        }
        Ok(())
    }
}

/// A top-level key of a strategy file.
#[derive(Deserialize)]
#[serde(try_from = "String")]
enum StrategyKey {
    Modes(&'static Engine),
    TimeShare(TimeShareTable),
    Schedule,
    Svm,
}

impl TryFrom<String> for StrategyKey {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let mut keys = Vec::new();
        for engine in ENGINES {
            keys.push((engine.mode_table, Self::Modes(engine)));
            if let Some(table) = engine.time_share_table {
                keys.push((table.key, Self::TimeShare(table)));
            }
        }
        keys.push((SCHEDULE_KEY, Self::Schedule));
        keys.push((SVM_KEY, Self::Svm));
        match keys.iter().position(|(key_name, _)| *key_name == name) {
            Some(key_index) => Ok(keys.swap_remove(key_index).1),
            None => {
                let expected = keys.iter().map(|(key_name, _)| key_name).join("`, `");
                Err(format!(
                    "unknown field `{name}`, expected one of `{expected}`"
                ))
            }
        }
    }
}

struct StrategyVisitor;

impl<'de> Visitor<'de> for StrategyVisitor {
    type Value = Strategy;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a strategy")
    }

    fn visit_map<Map: MapAccess<'de>>(self, mut map: Map) -> Result<Strategy, Map::Error> {
        let mut strategy = Strategy {
            modes: Vec::new(),
            time_shares: BTreeMap::new(),
            schedule: None,
            svm: None,
        };
        while let Some(key) = map.next_key()? {
            match key {
                StrategyKey::Modes(engine) => {
                    strategy.modes.extend(deserialize_modes(engine, &mut map)?);
                }
                StrategyKey::TimeShare(table) => {
                    strategy.time_shares.insert(table.key, map.next_value()?);
                }
                StrategyKey::Schedule => strategy.schedule = map.next_value()?,
                StrategyKey::Svm => strategy.svm = map.next_value()?,
            }
        }
        Ok(strategy)
    }
}

impl<'de> Deserialize<'de> for Strategy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(StrategyVisitor)
    }
}

impl Serialize for Strategy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for engine in ENGINES {
            let tables: Vec<_> = self
                .iter_modes_of(engine)
                .map(|mode| mode.to_table())
                .collect();
            map.serialize_entry(engine.mode_table, &tables)?;
        }
        for (key, share) in &self.time_shares {
            map.serialize_entry(key, share)?;
        }
        if let Some(schedules) = &self.schedule {
            map.serialize_entry(SCHEDULE_KEY, schedules)?;
        }
        if let Some(selector) = &self.svm {
            map.serialize_entry(SVM_KEY, selector)?;
        }
        map.end()
    }
}
