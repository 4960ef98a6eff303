//! Checks a proof against the text of its problem, for a proof that was found in a cached library.
//!
//! Reading a whole library takes a second, so the check first reads an *excerpt*: every declaration
//! and goal, and only the axioms that the proof names. A refutation of the excerpt refutes the
//! problem, provided that the omitted axioms do not affect the meaning of the others.

use super::axiom_filter::AxiomFilter;
use super::error::ReadError;
use super::file_cache::FileCache;
use super::problem_builder::{PartialProblem, ProblemBuilder, SourceFile};
use super::proof_reader::check_proof_text;
use super::reader::Reader;
use crate::logic::{Dialect, Problem, TermBank};

/// Checks the TSTP proof `proof_text` of the problem in `file`, whose includes are read again.
/// `axiom_names` has the axioms that the proof uses. Returns whether the problem has a conjecture.
pub fn check_against_source(
    reader: &Reader,
    file: &SourceFile,
    axiom_names: &[&str],
    proof_text: &str,
) -> Result<bool, ReadError> {
    let check = |bank: &TermBank, problem: &Problem| {
        check_proof_text(bank, problem, "proof", proof_text.to_owned())?;
        Ok(problem.has_conjecture())
    };
    if let Some((bank, excerpt)) = read_excerpt(reader, file, axiom_names)
        && let Ok(has_conjecture) = check(&bank, &excerpt)
    {
        return Ok(has_conjecture);
    }
    let mut bank = TermBank::new();
    let part = read_statements(reader, &FileCache::default(), file, &mut bank)?;
    let (problem, _) = part.finish(&bank);
    check(&bank, &problem)
}

/// Returns the problem in `file` without the included axioms that are not in `axiom_names`, or
/// `None` if those may affect the types of its symbols.
pub(super) fn read_excerpt(
    reader: &Reader,
    file: &SourceFile,
    axiom_names: &[&str],
) -> Option<(TermBank, Problem)> {
    let file_cache = FileCache::with_filter(AxiomFilter::new(axiom_names));
    let mut bank = TermBank::new();
    let part = read_statements(reader, &file_cache, file, &mut bank).ok()?;
    let has_implicit_declarations = part.has_implicit_declarations();
    let (excerpt, features) = part.finish(&bank);
    // An undeclared symbol gets its type from its first use, which may be in an omitted axiom. In a
    // problem without types, every use of a symbol with a given arity implies the same type.
    let dialect = excerpt.dialect;
    let has_one_dialect = file_cache.filter()?.has_removed_only(dialect)
        && features.inputs.iter().all(|input| input.dialect == dialect);
    let has_same_types = has_one_dialect && (dialect == Dialect::Fof || !has_implicit_declarations);
    has_same_types.then_some((bank, excerpt))
}

fn read_statements(
    reader: &Reader,
    file_cache: &FileCache,
    file: &SourceFile,
    bank: &mut TermBank,
) -> Result<PartialProblem, ReadError> {
    let mut part = PartialProblem::default();
    ProblemBuilder::new(reader.search_path(), file_cache, bank, &mut part)
        .add_statements(file, &file.tree.statements)?;
    Ok(part)
}
