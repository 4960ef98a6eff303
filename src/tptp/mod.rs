//! Reads and writes TPTP problems and TSTP proofs.
//!
//! | Stage | Modules |
//! |---|---|
//! | bytes to text | `text` |
//! | text to a syntax tree, with one grammar for all dialects | `lexer`, `parser`, `syntax` |
//! | a syntax tree to typed terms | `elaborate` |
//! | files to a problem | [`Reader`], `problem_builder`, `includes` |
//! | caches of included files | `file_cache`, `resident_problem`, `include_record` |
//! | terms to text | `Printer` |
//! | proofs to text and back | `proof_writer`, `proof_reader` |
//! | a proof from a cached library to a check against the text | `source_check`, `axiom_filter` |

mod axiom_filter;
mod elaborate;
mod error;
mod file_cache;
mod include_record;
mod includes;
mod language;
mod lexer;
mod names;
mod parser;
mod printer;
mod problem_builder;
mod proof_reader;
mod proof_writer;
mod reader;
mod resident_problem;
mod source_check;
mod status;
pub(crate) mod syntax;
mod syntax_errors;
mod text;
mod timing;

pub use error::{ReadError, SourceLocation};
pub use language::{LanguageFeatures, StatementFeatures};
pub use names::unquote;
#[cfg(test)]
pub use printer::Printer;
pub use problem_builder::SourceFile;
pub use proof_reader::{check_proof, check_proof_text};
pub use proof_writer::{write_premises, write_proof};
pub use reader::Reader;
pub use resident_problem::{ResidentProblem, StoredProblem};
pub use source_check::check_against_source;
pub use status::Status;
pub use text::load_text;
pub use timing::{ReadingTime, measure_reading_time};

#[cfg(test)]
mod tests;
