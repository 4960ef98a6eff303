//! Decodes an input file: a problem, a list, a results file or a strategy.

use super::error::ReadError;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, Read};
use std::path::Path;

const MAX_FILE_BYTES: u64 = 1 << 30;
const BYTE_ORDER_MARK: char = '\u{feff}';

/// Returns the text of the file at `path`, or of standard input if `path` is `-`.
///
/// The encoding is UTF-8, unless a byte-order mark selects UTF-16. Invalid bytes become U+FFFD.
pub fn load_text(path: &Path) -> Result<String, ReadError> {
    read_path(path).map_err(|error| {
        ReadError::for_file(&path.to_string_lossy(), format!("cannot be read: {error}"))
    })
}

fn read_path(path: &Path) -> io::Result<String> {
    if path == "-" {
        return decode_text(io::stdin(), 0);
    }
    let file = std::fs::File::open(path)?;
    let byte_count = file.metadata()?.len();
    check_size(byte_count)?;
    decode_text(file, byte_count as usize)
}

fn decode_text(source: impl Read, expected_byte_count: usize) -> io::Result<String> {
    let mut bytes = Vec::with_capacity(expected_byte_count + 1);
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64)?;
    let bytes = match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with(BYTE_ORDER_MARK) => return Ok(text),
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(bytes.as_slice());
    let mut text = String::with_capacity(bytes.len());
    decoder.take(MAX_FILE_BYTES + 1).read_to_string(&mut text)?;
    check_size(text.len() as u64)?;
    Ok(text)
}

fn check_size(byte_count: u64) -> io::Result<()> {
    if byte_count > MAX_FILE_BYTES {
        let message = format!("larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
        return Err(io::Error::other(message));
    }
    Ok(())
}
