//! The inputs and the saved progress of one run of `remake`.

use super::corpora::{find_probe_theorems, sample_training_lists};
use crate::corpus::{Learning, Pass, ProblemList};
use crate::portfolio::Strategy;
use crate::store::{Attempt, ShardRole, Store};
use ahash::HashSet;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use std::error::Error;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

const MAX_PROBLEMS_PER_CORPUS: usize = 1500;
/// That is about 0.15 s.
const PASS_TICK_LIMIT: u64 = 4_000_000;
/// This only guards against a problem that takes long to read.
const PASS_TIMEOUT: Duration = Duration::from_secs(10);

pub struct TrainingJob {
    /// A sample of each corpus.
    pub lists: Vec<ProblemList>,
    /// The names of the theorems that no model may be trained on.
    pub probe_theorems: HashSet<String>,
    /// The directory from which an interrupted job resumes.
    pub work_directory: PathBuf,
    pub thread_count: usize,
    /// Receives a line after each step.
    pub report: fn(String),
}

impl TrainingJob {
    /// Samples the corpora in `corpora_directory`. Returns an error if `work_directory` has the
    /// progress of a job on other problems.
    pub fn new(
        corpora_directory: &Path,
        work_directory: &Path,
        report: fn(String),
    ) -> Result<Self, Box<dyn Error>> {
        fs::create_dir_all(work_directory)?;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let probe_theorems = find_probe_theorems(corpora_directory)?;
        let lists = sample_training_lists(
            corpora_directory,
            &probe_theorems,
            MAX_PROBLEMS_PER_CORPUS,
            &mut random,
        )?;
        let paths = lists.iter().flat_map(ProblemList::iter_paths);
        let list_text: String = paths.map(|path| format!("{}\n", path.display())).collect();
        let saved_text = load_or_compute(&work_directory.join("training.list"), || {
            Ok(list_text.clone().into_bytes())
        })?;
        if saved_text != list_text.as_bytes() {
            return Err(format!(
                "{}: the saved progress is of other problems; delete the directory",
                work_directory.display()
            )
            .into());
        }
        Ok(Self {
            lists,
            probe_theorems,
            work_directory: work_directory.to_owned(),
            thread_count: std::thread::available_parallelism()?.get(),
            report,
        })
    }

    /// Runs or resumes a pass of the built-in strategy over the list at `list_index`. Returns its
    /// store, and the attempt on each problem.
    pub fn run_pass(
        &self,
        list_index: usize,
        learning: Learning,
    ) -> Result<(Store, Vec<Attempt>), Box<dyn Error>> {
        let list = &self.lists[list_index];
        let mut store = Store::open(&self.work_directory.join(format!("pass-{list_index}")))?;
        let pass = Pass {
            list,
            strategy: &Strategy::default(),
            learning,
            time: PASS_TIMEOUT,
            ticks: Some(PASS_TICK_LIMIT),
            eprover: None,
            memory: None,
            jobs: self.thread_count,
            rounds: 1,
            seed: 0,
            division: ShardRole::Unsharded,
        };
        let attempts = pass.run(Some(&mut store), |_| {})?.attempts;
        let proof_count = attempts
            .iter()
            .filter(|attempt| attempt.status.is_proof())
            .count();
        let directory = list.base_directory.display();
        (self.report)(format!(
            "{directory}: {proof_count} of {} proved",
            attempts.len()
        ));
        Ok((store, attempts))
    }
}

/// Returns the content of the file at `path`, after writing the result of `compute` if it is absent.
pub fn load_or_compute(
    path: &Path,
    compute: impl FnOnce() -> Result<Vec<u8>, Box<dyn Error>>,
) -> Result<Vec<u8>, Box<dyn Error>> {
    if path.exists() {
        return Ok(fs::read(path)?);
    }
    let bytes = compute()?;
    let mut file = tempfile::NamedTempFile::new_in(path.parent().ok_or("the path has no parent")?)?;
    file.write_all(&bytes)?;
    file.persist(path)?;
    Ok(bytes)
}
