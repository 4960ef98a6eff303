//! Tests of the reader and the printer.

mod errors;
mod excerpts;
mod includes;
mod notations;
mod round_trip;

use super::{ReadError, Reader};
use crate::logic::{Problem, TermBank};

fn read_text(bank: &mut TermBank, text: &str) -> Result<Problem, ReadError> {
    Reader::default().read_text(bank, "x.p", text)
}
