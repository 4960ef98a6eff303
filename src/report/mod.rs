//! Results files, comparisons between runs, measures of premise rankings, and reports on a store.

mod comparison;
mod evaluation;
mod export;
mod html;
mod number_format;
mod plots;
mod proof_curve;
mod results_reader;
mod results_writer;
mod store_summary;
#[cfg(test)]
mod tests;

pub use comparison::{Comparison, RunResults};
pub use evaluation::Evaluation;
pub use export::{ExportError, export_training_data};
pub use html::render_html;
pub use proof_curve::ProofCurve;
pub use results_reader::ResultsFile;
pub use results_writer::ResultsWriter;
pub use store_summary::StoreSummary;
