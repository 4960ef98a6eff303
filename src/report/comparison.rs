//! Compares runs on the problems that all of them attempted, and none found leaked or remembered.

use crate::store::Attempt;
use ahash::HashMap;
use itertools::Itertools;
use std::fmt;

/// The least CPU time that a rate is divided by, in seconds.
const MIN_CPU_SECONDS: f64 = 1e-6;

/// The results of one pass, with one attempt for each problem.
pub struct RunResults {
    pub name: String,
    pub attempts: Vec<Attempt>,
}

/// The attempts of all runs on one problem, by the index of the run.
pub(super) type ProblemRow<'a> = Vec<&'a Attempt>;

/// The totals of one run on the compared problems.
pub(super) struct RunTotals<'a> {
    pub name: &'a str,
    pub proved_count: usize,
    /// The problems that this run proved and the baseline did not.
    pub gained: Vec<&'a str>,
    /// The problems that the baseline proved and this run did not.
    pub lost: Vec<&'a str>,
    pub cpu_seconds: f64,
    /// The CPU time on the problems that every run proved.
    pub common_cpu_seconds: f64,
}

impl<'a> RunTotals<'a> {
    fn new(name: &'a str, run_index: usize, rows: &[ProblemRow<'a>]) -> Self {
        let mut totals = Self {
            name,
            proved_count: count_proofs(rows, run_index),
            gained: Vec::new(),
            lost: Vec::new(),
            cpu_seconds: 0.0,
            common_cpu_seconds: 0.0,
        };
        for row in rows {
            let attempt = row[run_index];
            totals.cpu_seconds += attempt.cpu_seconds;
            if is_proved_by_all(row) {
                totals.common_cpu_seconds += attempt.cpu_seconds;
            }
            match (row[0].status.is_proof(), attempt.status.is_proof()) {
                (false, true) => totals.gained.push(&attempt.problem),
                (true, false) => totals.lost.push(&attempt.problem),
                _ => {}
            }
        }
        totals
    }

    pub fn proofs_per_cpu_second(&self) -> f64 {
        self.proved_count as f64 / self.cpu_seconds.max(MIN_CPU_SECONDS)
    }
}

/// A comparison of runs with the first of them, which is the baseline.
pub struct Comparison<'a> {
    /// The compared problems, in the order of the baseline.
    rows: Vec<ProblemRow<'a>>,
    /// The problems that are excluded because the store of some run had a proof of them.
    remembered_rows: Vec<ProblemRow<'a>>,
    /// The problems that are excluded because their conjecture is among their axioms.
    leaked_rows: Vec<ProblemRow<'a>>,
    /// The number of problems that are excluded because some run lacks them.
    unmatched_count: usize,
    totals: Vec<RunTotals<'a>>,
}

impl<'a> Comparison<'a> {
    pub fn new(runs: &'a [RunResults]) -> Self {
        let index_by_problem = |run: &'a RunResults| -> HashMap<&str, &Attempt> {
            let attempts = run.attempts.iter();
            attempts
                .map(|attempt| (attempt.problem.as_str(), attempt))
                .collect()
        };
        let attempts_by_run: Vec<_> = runs.iter().map(index_by_problem).collect();
        let all_attempts = runs.iter().flat_map(|run| &run.attempts);

        let mut rows = Vec::new();
        let mut remembered_rows = Vec::new();
        let mut leaked_rows = Vec::new();
        let mut unmatched_count = 0;
        for problem in all_attempts.map(|attempt| &attempt.problem).unique() {
            let row: Option<ProblemRow> = attempts_by_run
                .iter()
                .map(|attempts| attempts.get(problem.as_str()).copied())
                .collect();
            match row {
                Some(row) if row.iter().any(|attempt| attempt.leaked) => leaked_rows.push(row),
                Some(row) if row.iter().any(|attempt| attempt.remembered) => {
                    remembered_rows.push(row);
                }
                Some(row) => rows.push(row),
                None => unmatched_count += 1,
            }
        }
        let totals = runs
            .iter()
            .enumerate()
            .map(|(run_index, run)| RunTotals::new(&run.name, run_index, &rows))
            .collect();
        Self {
            rows,
            remembered_rows,
            leaked_rows,
            unmatched_count,
            totals,
        }
    }

    pub(super) fn rows(&self) -> &[ProblemRow<'a>] {
        &self.rows
    }

    pub(super) fn totals(&self) -> &[RunTotals<'a>] {
        &self.totals
    }

    /// Returns a sentence for each reason for which problems were excluded.
    pub(super) fn describe_exclusions(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for (rows, reason) in [
            (
                &self.remembered_rows,
                "whose own proof was already in the store",
            ),
            (&self.leaked_rows, "whose conjecture is among the axioms"),
        ] {
            if rows.is_empty() {
                continue;
            }
            let mut proof_counts = Vec::new();
            for (run_index, totals) in self.totals.iter().enumerate() {
                let proof_count = count_proofs(rows, run_index);
                proof_counts.push(format!("{} {proof_count}", totals.name));
            }
            sentences.push(format!(
                "Left out: {} {reason} (proved: {}).",
                rows.len(),
                proof_counts.join(", ")
            ));
        }
        if self.unmatched_count > 0 {
            let count = self.unmatched_count;
            sentences.push(format!("Left out: {count} that some run does not have."));
        }
        sentences
    }

    /// Returns a line for each problem that a run gained or lost.
    pub fn describe_changes(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for totals in &self.totals {
            for problem in &totals.gained {
                lines.push(format!("{} gained {problem}", totals.name));
            }
            for problem in &totals.lost {
                lines.push(format!("{} lost {problem}", totals.name));
            }
        }
        lines
    }
}

/// Writes a table with a row for each run, followed by the exclusions.
impl fmt::Display for Comparison<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let names = self.totals.iter().map(|totals| totals.name);
        let name_widths = names.map(|name| name.chars().count());
        let width = name_widths.fold("run".len(), usize::max);
        let has_baseline = self.totals.len() > 1;

        write!(formatter, "{:width$}", "run")?;
        write!(formatter, "  proved      of     CPU s  proofs/CPU s")?;
        if has_baseline {
            let common_count = self.rows.iter().filter(|row| is_proved_by_all(row)).count();
            write!(formatter, "  gained    lost  ratio")?;
            write!(formatter, "  CPU s on the {common_count} all proved")?;
        }
        for totals in &self.totals {
            write!(
                formatter,
                "\n{:width$}  {:6}  {:6}  {:8.2}  {:12.2}",
                totals.name,
                totals.proved_count,
                self.rows.len(),
                totals.cpu_seconds,
                totals.proofs_per_cpu_second()
            )?;
            if has_baseline {
                let ratio = match self.totals[0].proved_count {
                    0 => "-".to_owned(),
                    baseline => format!("{:.2}", totals.proved_count as f64 / baseline as f64),
                };
                write!(
                    formatter,
                    "  {:6}  {:6}  {ratio:>5}  {:.2}",
                    totals.gained.len(),
                    totals.lost.len(),
                    totals.common_cpu_seconds
                )?;
            }
        }
        for sentence in self.describe_exclusions() {
            write!(formatter, "\n{sentence}")?;
        }
        Ok(())
    }
}

fn count_proofs(rows: &[ProblemRow], run_index: usize) -> usize {
    let attempts = rows.iter().map(|row| row[run_index]);
    attempts.filter(|attempt| attempt.status.is_proof()).count()
}

fn is_proved_by_all(row: &ProblemRow) -> bool {
    row.iter().all(|attempt| attempt.status.is_proof())
}

/// Returns the two-sided p-value of McNemar's exact test: the probability of counts at least this
/// uneven if a gain is as likely as a loss.
pub(super) fn compute_mcnemar_p_value(gained_count: usize, lost_count: usize) -> f64 {
    let trial_count = gained_count + lost_count;
    // The binomial terms are kept as logarithms, because 2^trial_count may overflow a float.
    let mut log_probability = -(trial_count as f64) * std::f64::consts::LN_2;
    let mut tail_probability = 0.0;
    for count in 0..=gained_count.min(lost_count) {
        tail_probability += log_probability.exp();
        log_probability += ((trial_count - count) as f64 / (count + 1) as f64).ln();
    }
    (2.0 * tail_probability).min(1.0)
}
