//! The options that several commands share.

use crate::engines::{ENGINES, Engine, eprover, find_engine};
use crate::limits::memory::SystemMemory;
use crate::portfolio::{Prover, Strategy};
use crate::store::{Shard, ShardRole};
use crate::tptp::{ReadError, Reader};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

const MEBIBYTE: usize = 1 << 20;
/// The default of `--memory` if the system does not report its memory.
const FALLBACK_MEMORY_BYTES: usize = 8192 * MEBIBYTE;
/// Memory is sampled, so searches stop at this fraction below `--memory`, within the two bounds.
const MEMORY_MARGIN_DIVISOR: usize = 6;
const MIN_MEMORY_MARGIN_BYTES: usize = 6 * MEBIBYTE;
const MAX_MEMORY_MARGIN_BYTES: usize = 128 * MEBIBYTE;

static SYSTEM_MEMORY: LazyLock<SystemMemory> = LazyLock::new(SystemMemory::read);

#[derive(Args)]
pub struct SearchOptions {
    /// Resident memory for the whole process [default: half of the machine's]
    #[arg(long = "memory", value_name = "MIB", value_parser = value_parser!(u32).range(16..))]
    memory_mebibytes: Option<u32>,
    /// Run only this engine [default: all]
    #[arg(long, value_name = "NAME", value_parser = build_engine_parser())]
    engine: Option<&'static Engine>,
    /// Run the modes in this TOML file instead of the built-in ones
    #[arg(long, value_name = "FILE")]
    pub strategy: Option<PathBuf>,
    /// The E prover [default: eprover, on PATH]
    #[arg(long, value_name = "PROGRAM", env = "PRENTICE_EPROVER")]
    eprover: Option<PathBuf>,
    /// Also stop after this much work, which unlike time is the same on every machine
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// Seed for the search's random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

#[derive(Args)]
pub struct ShardOptions {
    /// Do part K of N of the next step, in a store of its own
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Merge the results of the shards; exits with 3 if they have more work
    #[arg(long, conflicts_with = "shard")]
    merge: bool,
}

impl ShardOptions {
    pub fn shard_role(&self) -> ShardRole {
        match self.shard {
            Some(shard) => ShardRole::Shard(shard),
            None if self.merge => ShardRole::Merge,
            None => ShardRole::Unsharded,
        }
    }
}

impl SearchOptions {
    /// Returns a prover with these options that searches on `cores` threads.
    pub fn build_prover(&self, cores: usize) -> Result<Prover, super::CommandError> {
        Ok(Prover {
            reader: Reader::from_environment(),
            strategy: self.load_strategy()?,
            cores,
            seed: self.seed,
            eprover: self.resolve_eprover()?.map(Path::to_owned),
            ticks: self.ticks,
            ..Prover::default()
        })
    }

    /// Returns the strategy of `--strategy`, restricted to the engine of `--engine`.
    pub fn load_strategy(&self) -> Result<Strategy, ReadError> {
        let strategy = match &self.strategy {
            Some(path) => Strategy::load(path)?,
            None => Strategy::default(),
        };
        let Some(engine) = self.engine else {
            return Ok(strategy);
        };
        strategy.restrict_to_engine(engine.name).ok_or_else(|| {
            let path = self.strategy.clone().unwrap_or_default();
            let message = format!(
                "has no `[[{}]]` mode for `--engine {}`",
                engine.mode_table, engine.name
            );
            ReadError::for_file(&path.to_string_lossy(), message)
        })
    }

    /// Returns the engine that `--engine` names.
    pub fn engine(&self) -> Option<&'static Engine> {
        self.engine
    }

    /// Returns the program to run as E. Since E does not count ticks, it runs under `--ticks` only
    /// if an option asks for it.
    pub fn resolve_eprover(&self) -> Result<Option<&Path>, String> {
        if self.engine == Some(&eprover::ENGINE) || self.eprover.is_some() {
            self.require_eprover().map(Some)
        } else if self.ticks.is_some() {
            Ok(None)
        } else {
            Ok(Some(Path::new(eprover::DEFAULT_PROGRAM)))
        }
    }

    /// Returns the program to run as E, or an error if it cannot be run.
    pub fn require_eprover(&self) -> Result<&Path, String> {
        let program = self
            .eprover
            .as_deref()
            .unwrap_or(Path::new(eprover::DEFAULT_PROGRAM));
        if eprover::is_installed(program) {
            return Ok(program);
        }
        Err(format!(
            "`{}` cannot be run; install E, as with `apt-get install eprover` or \
             `brew install eprover`, or name it with `--eprover`",
            program.display()
        ))
    }

    /// Returns the resident size in bytes at which a search is dropped.
    pub fn compute_search_memory_limit(&self) -> usize {
        let budget = compute_memory_budget(self.memory_mebibytes, &SYSTEM_MEMORY);
        let margin = (budget / MEMORY_MARGIN_DIVISOR)
            .clamp(MIN_MEMORY_MARGIN_BYTES, MAX_MEMORY_MARGIN_BYTES);
        budget.saturating_sub(margin)
    }

    /// Returns the resident size in bytes at which `prove` exits without waiting for its searches.
    pub fn compute_exit_memory_limit(&self) -> usize {
        let budget = compute_memory_budget(self.memory_mebibytes, &SYSTEM_MEMORY);
        self.compute_search_memory_limit().midpoint(budget)
    }
}

/// Returns the bytes that the process may use: `requested_mebibytes`, or half of the machine's.
///
/// E may use half as much again, so the result is at most two thirds of the cgroup's limit.
fn compute_memory_budget(requested_mebibytes: Option<u32>, system: &SystemMemory) -> usize {
    let budget = match (requested_mebibytes, system.machine_bytes) {
        (Some(mebibytes), _) => (mebibytes as usize).saturating_mul(MEBIBYTE),
        (None, Some(machine_bytes)) => machine_bytes / 2,
        (None, None) => FALLBACK_MEMORY_BYTES,
    };
    match system.cgroup_bytes {
        Some(cgroup_bytes) => budget.min(cgroup_bytes / 3 * 2),
        None => budget,
    }
}

fn build_engine_parser() -> impl TypedValueParser<Value = &'static Engine> {
    let values = ENGINES
        .iter()
        .map(|engine| PossibleValue::new(engine.name).help(engine.description));
    PossibleValuesParser::new(values)
        .map(|name| find_engine(&name).expect("clap has checked the name"))
}

/// Returns `requested_count`, or else the number of cores.
pub fn resolve_thread_count(requested_count: Option<NonZeroUsize>) -> usize {
    let count = requested_count.or_else(|| std::thread::available_parallelism().ok());
    count.map_or(1, NonZeroUsize::get)
}

/// Parses a time limit in seconds.
pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    crate::limits::convert_time_limit(text.parse().unwrap_or(f64::NAN))
}

/// Parses a number of seconds, or a duration with units such as `1h 30m`.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    if text.parse::<f64>().is_ok() {
        return Ok(parse_seconds(text)?);
    }
    let duration = humantime::parse_duration(text).map_err(|error| {
        format!("{error}; expected seconds, or a duration such as `90m` or `2h`")
    })?;
    Ok(crate::limits::convert_time_limit(duration.as_secs_f64())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_budget_follows_machine_and_cgroup() {
        for (requested, cgroup_mebibytes, expected_mebibytes) in [
            (None, None, 2048),
            (Some(3000), None, 3000),
            (None, Some(600), 400),
            (Some(3000), Some(600), 400),
            (Some(100), Some(600), 100),
        ] {
            let system = SystemMemory {
                machine_bytes: Some(4096 * MEBIBYTE),
                cgroup_bytes: cgroup_mebibytes.map(|mebibytes| mebibytes * MEBIBYTE),
            };
            assert_eq!(
                compute_memory_budget(requested, &system),
                expected_mebibytes * MEBIBYTE
            );
        }
    }
}
