//! The problems of a corpus, in library order.

use super::entries::iter_entries;
use crate::logic::ContentHash;
use crate::tptp::{ReadError, Reader, load_text};
use ahash::HashMap;
use itertools::Itertools;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::Xxh3;

/// The problems of a corpus, in library order and without duplicates.
#[derive(Clone, Debug)]
pub struct ProblemList {
    /// The directory that the paths in `problems` are relative to.
    pub base_directory: PathBuf,
    pub problems: Vec<String>,
}

impl ProblemList {
    /// Reads the list file at `path`, or finds the `.p` files in and below the directory `path`.
    pub fn load(path: &Path) -> Result<Self, ReadError> {
        let input_error = |message: String| ReadError::for_file(&path.to_string_lossy(), message);
        let list = if path.is_dir() {
            let problems = find_problem_files(path)
                .map_err(|error| input_error(format!("cannot be listed: {error}")))?;
            Self {
                base_directory: path.to_owned(),
                problems,
            }
        } else {
            let parent = path.parent().filter(|parent| !parent.is_empty());
            let text = load_text(path)?;
            // A list that was written on Windows separates directories with backslashes.
            let entries = iter_entries(&text).map(|entry| entry.replace('\\', "/"));
            Self {
                base_directory: parent.unwrap_or(Path::new(".")).to_owned(),
                problems: entries.unique().collect(),
            }
        };
        if list.problems.is_empty() {
            let message = "has no problems; expected a directory of `.p` files, \
                           or a file with one path on each line";
            return Err(input_error(message.to_owned()));
        }
        Ok(list)
    }

    /// Returns the path of each problem, in order.
    pub fn iter_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.problems
            .iter()
            .map(|name| self.base_directory.join(name))
    }

    /// Returns a reader that also searches the base directory for includes.
    pub(crate) fn create_reader(&self) -> Reader {
        Reader::from_environment().with_include_directory(&self.base_directory)
    }

    /// Returns each problem file and each file that a problem includes, once. The problems are
    /// scanned only as the iterator advances.
    pub(crate) fn iter_input_files(&self) -> impl Iterator<Item = PathBuf> {
        let mut scanner = self.create_reader().create_include_scanner();
        let includes = self
            .iter_paths()
            .flat_map(move |path| scanner.list_includes(&path));
        self.iter_paths().chain(includes.unique())
    }

    /// Returns, for each problem, a hash of its content and of the content of the files that it
    /// includes. Paths do not affect the hash. An included file is hashed once for all problems.
    pub(crate) fn compute_content_hashes(&self) -> Vec<ContentHash> {
        let mut scanner = self.create_reader().create_include_scanner();
        let mut include_hash_cache = HashMap::default();
        let mut hashes = Vec::new();
        for path in self.iter_paths() {
            let mut hash = hash_file(&path);
            for include in scanner.list_includes(&path) {
                let entry = include_hash_cache.entry(include);
                hash = hash.combine(*entry.or_insert_with_key(|include| hash_file(include)));
            }
            hashes.push(hash);
        }
        hashes
    }
}

/// Returns the hash of the bytes at `path`, or 0 if that is not a readable regular file. A pipe is
/// not read, because that would consume it.
fn hash_file(path: &Path) -> ContentHash {
    if !path.is_file() {
        return ContentHash::default();
    }
    let mut hasher = Xxh3::new();
    match File::open(path).and_then(|mut file| io::copy(&mut file, &mut hasher)) {
        Ok(_) => ContentHash(hasher.digest()),
        Err(_) => ContentHash::default(),
    }
}

/// Returns the relative paths of the `.p` files in and below `directory` in natural order, where
/// `2.p` precedes `10.p`. Hidden files and directories are skipped.
fn find_problem_files(directory: &Path) -> Result<Vec<String>, walkdir::Error> {
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = walkdir::WalkDir::new(directory).into_iter();
    let mut problems = Vec::new();
    for entry in entries.filter_entry(is_visible) {
        let entry = entry?;
        let path = entry.path();
        if !entry.file_type().is_dir() && path.extension().is_some_and(|suffix| suffix == "p") {
            let relative_path = path.strip_prefix(directory).unwrap_or(path);
            problems.push(relative_path.to_string_lossy().into_owned());
        }
    }
    problems.sort_by(|first, second| natord::compare(first, second).then(first.cmp(second)));
    Ok(problems)
}
