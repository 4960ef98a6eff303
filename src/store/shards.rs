//! The division of a job among processes, which may run on different hosts (`docs/clusters.md`).
//!
//! A shard reads the main store, and writes only to a shard store of its own, in the directory
//! `shards-JOB/K-of-N` of the main store. A merge copies the shards' results to the main store.

use super::error::StoreError;
use super::files::SHARDS_PREFIX;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use walkdir::WalkDir;

/// The part that one process has in a job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShardRole {
    /// The process does the whole job.
    #[default]
    Unsharded,
    /// The process does one shard's part of the job's next step.
    Shard(Shard),
    /// The process collects the shards' results, and continues until there is more work for them.
    Merge,
}

/// Shard K of N.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// K, from 1 to `shard_count`.
    number: usize,
    shard_count: usize,
}

impl Shard {
    /// Returns whether the work item at `index` is assigned to this shard.
    pub fn contains(self, index: usize) -> bool {
        index % self.shard_count == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some((number, shard_count)) = text.split_once('/')
            && let Ok(number) = number.parse()
            && let Ok(shard_count) = shard_count.parse()
            && (1..=shard_count).contains(&number)
        {
            return Ok(Self {
                number,
                shard_count,
            });
        }
        Err("expected K/N, with K from 1 to N")
    }
}

/// The directory that contains the shard stores of one job.
pub(super) struct ShardsDirectory {
    path: PathBuf,
}

impl ShardsDirectory {
    pub fn new(store_directory: &Path, job_name: &str) -> Self {
        let path = store_directory.join(format!("{SHARDS_PREFIX}{job_name}"));
        Self { path }
    }

    /// Returns the directory of the store of `shard`.
    pub fn locate_store(&self, shard: Shard) -> PathBuf {
        let name = format!("{}-of-{}", shard.number, shard.shard_count);
        self.path.join(name)
    }

    /// Returns the directories of the existing shard stores, sorted by name.
    pub fn list_stores(&self) -> Vec<PathBuf> {
        let entries = WalkDir::new(&self.path)
            .min_depth(1)
            .max_depth(1)
            .sort_by_file_name();
        let mut directories = Vec::new();
        for entry in entries.into_iter().flatten() {
            if entry.file_type().is_dir() {
                directories.push(entry.into_path());
            }
        }
        directories
    }

    pub fn delete(&self) -> Result<(), StoreError> {
        if !self.path.exists() {
            return Ok(());
        }
        std::fs::remove_dir_all(&self.path).map_err(|error| StoreError::new(&self.path, error))
    }
}
