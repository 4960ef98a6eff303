//! The number of proofs of a pass against its CPU time.

use crate::store::Attempt;
use std::fmt;

/// The table has the total time, and this many halvings of it.
const HALVING_COUNT: i32 = 6;

pub struct ProofCurve<'a> {
    pub pass_name: &'a str,
    /// Every attempt of the pass, in the order in which they ended.
    pub attempts: &'a [Attempt],
}

impl ProofCurve<'_> {
    fn count_proofs_within(&self, max_seconds: f64) -> usize {
        let mut seconds = 0.0;
        let mut proof_count = 0;
        for attempt in self.attempts {
            seconds += attempt.charged_seconds;
            proof_count += usize::from(seconds <= max_seconds && attempt.status.is_proof());
        }
        proof_count
    }
}

impl fmt::Display for ProofCurve<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let total_seconds: f64 = self
            .attempts
            .iter()
            .map(|attempt| attempt.charged_seconds)
            .sum();
        writeln!(
            formatter,
            "Proofs of the {} pass against time",
            self.pass_name
        )?;
        writeln!(formatter, "{:>12}{:>9}", "CPU seconds", "proved")?;
        for exponent in -HALVING_COUNT..=0 {
            let seconds = total_seconds * 2.0_f64.powi(exponent);
            writeln!(
                formatter,
                "{seconds:>12.1}{:>9}",
                self.count_proofs_within(seconds)
            )?;
        }
        Ok(())
    }
}
