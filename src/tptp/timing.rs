//! Measures the speed of the reader, for the benchmark.

use super::error::ReadError;
use super::reader::Reader;
use crate::logic::TermBank;
use std::path::Path;
use std::time::{Duration, Instant};

/// The size of a problem with its included files, and the time that reading them took.
#[derive(Clone, Copy, Debug)]
pub struct ReadingTime {
    pub byte_count: u64,
    pub duration: Duration,
}

/// Loads, parses and type checks the problem at `path` with empty caches.
pub fn measure_reading_time(path: &Path) -> Result<ReadingTime, ReadError> {
    let start = Instant::now();
    Reader::default().read_file(&mut TermBank::new(), path)?;
    let duration = start.elapsed();

    let mut files = Reader::default()
        .create_include_scanner()
        .list_includes(path);
    files.push(path.to_owned());
    let mut byte_count = 0;
    for file in files {
        let metadata = file.metadata();
        byte_count += metadata
            .map_err(|error| ReadError::for_file(&file.to_string_lossy(), error))?
            .len();
    }
    Ok(ReadingTime {
        byte_count,
        duration,
    })
}
