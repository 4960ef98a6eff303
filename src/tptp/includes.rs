//! Resolves `include` directives to files, and lists the files that a problem includes.

use super::lexer::Token;
use super::names::unquote;
use super::text::load_text;
use ahash::{HashMap, HashSet};
use logos::Logos;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The directories that are searched for an included file, after that of the including file.
#[derive(Clone, Default)]
pub(super) struct SearchPath {
    directories: Vec<PathBuf>,
}

/// The file that an `include` directive names.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct ResolvedInclude {
    /// The path at which the file was found. The file's own includes are relative to this path,
    /// so two symbolic links to one file can include different files.
    pub path: PathBuf,
    pub canonical_path: PathBuf,
}

impl SearchPath {
    pub fn push(&mut self, directory: PathBuf) {
        self.directories.push(directory);
    }

    /// Finds the file `name`, which a file in `own_directory` includes.
    pub fn resolve(&self, own_directory: &Path, name: &str) -> Option<ResolvedInclude> {
        let (path, _) = self.find_file(own_directory, name)?;
        let canonical_path = path.canonicalize().ok()?;
        Some(ResolvedInclude {
            path,
            canonical_path,
        })
    }

    /// Returns the path at which [`Self::resolve`] finds the file `name`, with its metadata.
    pub fn find_file(&self, own_directory: &Path, name: &str) -> Option<(PathBuf, Metadata)> {
        // In the TPTP library, `Problems/GRP/x.p` includes `Axioms/...`.
        let ancestors = [own_directory.join(".."), own_directory.join("../..")];
        let other_directories = self
            .directories
            .iter()
            .chain(&ancestors)
            .map(PathBuf::as_path);
        for directory in std::iter::once(own_directory).chain(other_directories) {
            let path = directory.join(name);
            if let Ok(metadata) = path.metadata() {
                return Some((path, metadata));
            }
        }
        None
    }
}

pub(super) fn get_directory(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// Lists the files that problems include, without parsing their formulas.
///
/// A scanner reads each included file once, and does not notice later changes to it.
pub struct IncludeScanner {
    search_path: SearchPath,
    /// The names that each file includes, by its canonical path.
    names_cache: HashMap<PathBuf, Arc<[String]>>,
    /// The file that a name resolves to from a directory.
    resolution_cache: HashMap<(PathBuf, String), Option<ScannedInclude>>,
}

/// A file and the directory that its includes are relative to, both canonical.
#[derive(Clone, PartialEq, Eq, Hash)]
struct ScannedInclude {
    file: PathBuf,
    directory: PathBuf,
}

impl IncludeScanner {
    pub(super) fn new(search_path: SearchPath) -> Self {
        Self {
            search_path,
            names_cache: HashMap::default(),
            resolution_cache: HashMap::default(),
        }
    }

    /// Returns the canonical paths of the files that `problem` includes, directly or indirectly,
    /// in reading order and without `problem` itself.
    ///
    /// An include that resolves to no file is omitted: reading the problem reports it. Standard
    /// input and pipes are not scanned, because that would consume them.
    pub fn list_includes(&mut self, problem: &Path) -> Vec<PathBuf> {
        let names = scan_include_names(problem);
        let mut stack = self.resolve_names(get_directory(problem), &names);
        let mut visited = HashSet::default();
        let mut files = Vec::new();
        while let Some(include) = stack.pop() {
            if !visited.insert(include.clone()) {
                continue;
            }
            let names = self.names_cache.entry(include.file.clone());
            let names = names.or_insert_with_key(|file| scan_include_names(file).into());
            let names = Arc::clone(names);
            stack.extend(self.resolve_names(&include.directory, &names));
            files.push(include.file);
        }
        files
    }

    /// Resolves the `names` that a file in `directory` includes, and returns the last one first.
    fn resolve_names(&mut self, directory: &Path, names: &[String]) -> Vec<ScannedInclude> {
        let mut includes = Vec::new();
        for name in names.iter().rev() {
            let key = (directory.to_owned(), name.clone());
            let include = self.resolution_cache.entry(key).or_insert_with(|| {
                let resolved = self.search_path.resolve(directory, name)?;
                let directory = Path::new(".").join(get_directory(&resolved.path));
                Some(ScannedInclude {
                    file: resolved.canonical_path,
                    directory: directory.canonicalize().ok()?,
                })
            });
            if let Some(include) = include {
                includes.push(include.clone());
            }
        }
        includes
    }
}

/// Returns the file names in the `include` directives of the regular file at `path`.
fn scan_include_names(path: &Path) -> Vec<String> {
    let mut names = Vec::new();
    if path == "-" || !path.is_file() {
        return names;
    }
    let Ok(text) = load_text(path) else {
        return names;
    };
    // Includes usually come first, so most of the text need not be split into tokens.
    let Some((last_offset, _)) = text.match_indices("include").last() else {
        return names;
    };
    let mut lexer = Token::lexer(&text);
    let mut is_statement_start = true;
    while let Some(token) = lexer.next()
        && lexer.span().start <= last_offset
    {
        if is_statement_start
            && lexer.slice() == "include"
            && lexer.next() == Some(Ok(Token::LeftParen))
            && let Some(Ok(Token::Word | Token::Quoted)) = lexer.next()
        {
            names.push(unquote(lexer.slice()));
        }
        is_statement_start = token == Ok(Token::Dot);
    }
    names
}
