//! Finds the cached library that a problem starts with, and decides when to write a new one.
//!
//! A cached library is a [`Workspace`] in a file of the store. It is not trusted: the prover checks
//! a proof from it against the source text, and confirms any other verdict without it.

use super::axiom_caches::StoredAxiomCaches;
use super::workspace::Workspace;
use crate::limits::{Limits, memory};
use crate::logic::{ContentHash, TermBank};
use crate::paging::{PageFile, PageWriter};
use crate::store::LibraryCache;
use crate::tptp::{Reader, SourceFile, StoredProblem};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// This changes with the layout of a file, and with the terms or features that a text gives.
const FORMAT_VERSION: u32 = 1;
/// A library with fewer inputs is not cached, since reading it takes a few milliseconds.
const MIN_INPUT_COUNT: usize = 2000;
/// A library is written again once this many of its inputs are not in a file.
const MIN_UNCACHED_INPUT_COUNT: usize = 256;
/// A library is written only if the attempt has this much time left for each of its inputs. That is
/// about twice what writing takes, so that the search keeps most of a short time limit.
const WRITING_TIME_PER_INPUT: Duration = Duration::from_micros(20);

/// The root value of a file.
#[derive(Deserialize, Serialize)]
struct Manifest {
    program_fingerprint: ContentHash,
    problem: StoredProblem,
    caches: StoredAxiomCaches,
}

/// An open file, restricted to the includes that it has in common with one problem.
pub struct CachedLibrary {
    path: PathBuf,
    file: PageFile,
    manifest: Manifest,
    /// The number of inputs before the restriction.
    total_input_count: usize,
}

impl CachedLibrary {
    /// Returns the library in `cache` that has the most inputs of the problem in `source`.
    pub fn find(cache: &LibraryCache, reader: &Reader, source: &SourceFile) -> Option<Self> {
        let library = cache
            .list_paths()
            .into_iter()
            .filter_map(|path| Self::open(path, reader, source))
            .max_by_key(Self::common_input_count)
            .filter(|library| library.common_input_count() >= MIN_INPUT_COUNT)?;
        cache.record_use(&library.path);
        Some(library)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn file(&self) -> &PageFile {
        &self.file
    }

    pub fn open_workspace(&self) -> Workspace {
        memory::request_huge_pages();
        Workspace::open(&self.file, &self.manifest.problem, &self.manifest.caches)
    }

    fn open(path: PathBuf, reader: &Reader, source: &SourceFile) -> Option<Self> {
        let (file, mut manifest) = PageFile::open::<Manifest>(&path)?;
        if manifest.program_fingerprint != compute_program_fingerprint() {
            return None;
        }
        let total_input_count = manifest.problem.input_count();
        manifest.problem.retain_common_prefix(reader, source);
        Some(Self {
            path,
            file,
            manifest,
            total_input_count,
        })
    }

    fn common_input_count(&self) -> usize {
        self.manifest.problem.input_count()
    }
}

/// Writes the library of `workspace` to `cache`, if that saves later attempts enough time. The file
/// replaces `origin`, from which `workspace` was opened, unless that has more inputs.
pub fn update_cache(
    cache: &LibraryCache,
    workspace: &mut Workspace,
    origin: Option<&CachedLibrary>,
) {
    let input_count = workspace.resident().prefix_input_count();
    if !cache.is_writable() || input_count < MIN_INPUT_COUNT || workspace.is_truncated() {
        return;
    }
    let uncached_count = workspace.index_axioms();
    let expected_end = Instant::now() + WRITING_TIME_PER_INPUT * input_count as u32;
    let deadline = Limits::current().deadline;
    if uncached_count < MIN_UNCACHED_INPUT_COUNT || deadline.is_some_and(|end| end < expected_end) {
        return;
    }
    let result = cache.insert(workspace.resident().hash_prefix(), |output| {
        let mut writer = PageWriter::new(output)?;
        let (problem, caches) = workspace.write(&mut writer)?;
        writer.finish(&Manifest {
            program_fingerprint: compute_program_fingerprint(),
            problem,
            caches,
        })
    });
    // A failure to write, as on a full disk, is no error: it only costs time.
    if let Ok(path) = result
        && let Some(origin) = origin
        && origin.path != path
        && origin.total_input_count <= input_count
    {
        cache.remove(&origin.path);
    }
}

/// Returns a hash of all that a file depends on, other than the included texts.
fn compute_program_fingerprint() -> ContentHash {
    ContentHash::from_text(env!("CARGO_PKG_VERSION"))
        .combine_number(FORMAT_VERSION)
        .combine_number(TermBank::compute_hash_fingerprint())
}
