//! Times the reader on every Nth problem of a list: `read_speed LIST [N]`.
//!
//! Each problem is loaded, parsed and type checked with empty caches. The fastest of several trials
//! counts, which excludes waiting for the disk.

use prentice::ReadError;
use prentice::benchmarks::{ReadingTime, measure_reading_time};
use prentice::corpus::ProblemList;
use std::error::Error;
use std::path::Path;
use std::time::Duration;

const TRIAL_COUNT: usize = 3;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let list_path = arguments.next().ok_or("usage: read_speed LIST [N]")?;
    let stride = arguments.next().map_or(Ok(1), |text| text.parse())?;
    let list = ProblemList::load(Path::new(&list_path))?;

    let mut problem_count = 0;
    let mut byte_count = 0;
    let mut duration = Duration::ZERO;
    for path in list.iter_paths().step_by(stride) {
        match measure_fastest_trial(&path) {
            Ok(time) => {
                problem_count += 1;
                byte_count += time.byte_count;
                duration += time.duration;
            }
            Err(error) => println!("{}: {error}", error.status),
        }
    }
    let megabytes_per_second = byte_count as f64 / 1e6 / duration.as_secs_f64();
    println!("{problem_count} problems at {megabytes_per_second:.0} MB/s");
    Ok(())
}

fn measure_fastest_trial(path: &Path) -> Result<ReadingTime, ReadError> {
    let mut fastest = measure_reading_time(path)?;
    for _ in 1..TRIAL_COUNT {
        let trial = measure_reading_time(path)?;
        fastest.duration = fastest.duration.min(trial.duration);
    }
    Ok(fastest)
}
