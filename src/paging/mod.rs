//! Arrays and hash tables that are written to a file, and read from it one page at a time.
//!
//! A process that opens such a file pays only for the pages that it uses. Every page has a
//! checksum. An access to a corrupt page sets the file's corruption flag, and cancels the current
//! operation.

mod page_file;
mod paged_table;
mod paged_vec;
mod record;
#[cfg(test)]
mod tests;

pub use page_file::{PageFile, PageWriter, Section, StoredArray, has_page_file_signature};
pub use paged_table::PagedTable;
pub use paged_vec::PagedVec;
pub use record::Record;
pub(crate) use record::impl_record_for_id;
