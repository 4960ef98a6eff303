//! Samples the progress of one search: `clause_rate PROBLEM STRATEGY SECONDS MEBIBYTES`.
//!
//! Each line has a number of seconds, and the given clauses so far. The last line is the SZS status.

use prentice::{Limits, Prover, Reader, Strategy};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(5);

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [problem_path, strategy_path, seconds, mebibytes] = &arguments[..] else {
        return Err("usage: clause_rate PROBLEM STRATEGY SECONDS MEBIBYTES".into());
    };
    let statistics = Arc::default();
    let prover = Prover {
        reader: Reader::from_environment(),
        strategy: Strategy::load(Path::new(strategy_path))?,
        live_statistics: Some(Arc::clone(&statistics)),
        ..Prover::default()
    };
    let limits = Limits {
        memory: Some(mebibytes.parse::<usize>()? << 20),
        ..Limits::lasting(Duration::try_from_secs_f64(seconds.parse()?)?)
    };
    let start_time = Instant::now();
    let problem_path = PathBuf::from(problem_path);
    let search = std::thread::spawn(move || prover.prove_file(&problem_path, None, &limits));
    let mut previous_count = 0;
    while !search.is_finished() {
        let count = statistics.lock().given_clause_count;
        if count != previous_count {
            println!("{:.3} {count}", start_time.elapsed().as_secs_f64());
            previous_count = count;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    let outcome = search.join().map_err(|_| "the search panicked")?;
    println!("% SZS status {}", outcome.status);
    Ok(())
}
