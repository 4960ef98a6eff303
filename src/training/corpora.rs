//! Generates the training lists of the built-in models from a directory of corpora.

use crate::corpus::ProblemList;
use ahash::HashSet;
use itertools::Itertools;
use rand::Rng;
use rand::seq::index::sample;
use std::error::Error;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Returns the theorems of every list in a subdirectory of `corpora_directory` that has `probe` in
/// its name.
pub fn find_probe_theorems(corpora_directory: &Path) -> Result<HashSet<String>, Box<dyn Error>> {
    let mut probe_theorems = HashSet::default();
    for path in find_list_files(corpora_directory)? {
        let stem = path.file_stem().unwrap_or_default();
        if stem.to_string_lossy().contains("probe") {
            for name in ProblemList::load(&path)?.problems {
                probe_theorems.insert(extract_theorem_name(&name).to_owned());
            }
        }
    }
    Ok(probe_theorems)
}

/// Returns, for each subdirectory of `corpora_directory`, a sample of the problems in its `.list`
/// files, in library order and without `probe_theorems`. A sample has at most `max_problem_count`
/// problems.
pub fn sample_training_lists(
    corpora_directory: &Path,
    probe_theorems: &HashSet<String>,
    max_problem_count: usize,
    random: &mut impl Rng,
) -> Result<Vec<ProblemList>, Box<dyn Error>> {
    let mut lists = Vec::new();
    for path in find_list_files(corpora_directory)? {
        let mut list = ProblemList::load(&path)?;
        list.problems
            .retain(|name| !probe_theorems.contains(extract_theorem_name(name)));
        if !list.problems.is_empty() {
            lists.push(list);
        }
    }
    // The longest list of a corpus determines its order.
    lists.sort_by_key(|list| {
        (
            list.base_directory.clone(),
            std::cmp::Reverse(list.problems.len()),
        )
    });
    let mut samples = Vec::new();
    for corpus_lists in
        lists.chunk_by(|first, second| first.base_directory == second.base_directory)
    {
        let names: Vec<_> = corpus_lists
            .iter()
            .flat_map(|list| &list.problems)
            .unique()
            .collect();
        let mut indices =
            sample(random, names.len(), max_problem_count.min(names.len())).into_vec();
        indices.sort_unstable();
        samples.push(ProblemList {
            base_directory: corpus_lists[0].base_directory.clone(),
            problems: indices
                .into_iter()
                .map(|index| names[index].clone())
                .collect(),
        });
    }
    if samples.is_empty() {
        let directory = corpora_directory.display();
        return Err(format!("{directory}: no subdirectory has a `.list` file to train on").into());
    }
    Ok(samples)
}

fn find_list_files(corpora_directory: &Path) -> Result<Vec<PathBuf>, walkdir::Error> {
    let entries = WalkDir::new(corpora_directory)
        .min_depth(2)
        .max_depth(2)
        .follow_links(true);
    let mut paths = Vec::new();
    for entry in entries {
        let path = entry?.into_path();
        if path
            .extension()
            .is_some_and(|extension| extension == "list")
        {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}

/// Returns the part of a problem's path that other encodings of its theorem share: the file name
/// without a theory prefix such as `theory__`, a version such as `^1`, or an extension.
pub fn extract_theorem_name(path: &str) -> &str {
    let file_name = path.rsplit('/').next().unwrap_or(path);
    let name = file_name.rsplit("__").next().unwrap_or(file_name);
    name.split(['^', '+', '-', '.']).next().unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::SeedableRng;
    use rand_xoshiro::Xoshiro256PlusPlus;

    #[test]
    fn training_lists_omit_the_probe_theorems_of_every_corpus() {
        let directory = tempfile::tempdir().unwrap();
        for (path, text) in [
            ("first/all.list", "sets__t1.p\nsets__t2.p\nT3^1.p\nT4^1.p"),
            ("first/probe.list", "T3^1.p"),
            (
                "second/library.list",
                "problems/t1.p\nproblems/t2.p\nT3^2.p",
            ),
            ("second/hard-probe.list", "problems/t1.p"),
        ] {
            let path = directory.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let probe_theorems = find_probe_theorems(directory.path()).unwrap();
        let lists =
            sample_training_lists(directory.path(), &probe_theorems, 10, &mut random).unwrap();
        let problems: Vec<_> = lists.iter().map(|list| list.problems.join(" ")).collect();
        assert_eq!(problems, ["sets__t2.p T4^1.p", "problems/t2.p"]);
    }
}
