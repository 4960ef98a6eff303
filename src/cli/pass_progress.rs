//! Shows the progress of a pass, and appends its rows to the results file as attempts end.

use super::output;
use crate::corpus::PassEvent;
use crate::portfolio::Outcome;
use crate::report::ResultsWriter;
use crate::store::{Attempt, ShardRole};
use indicatif::{ProgressBar, ProgressStyle};
use std::time::Duration;

const BAR_TEMPLATE: &str = "{prefix} {wide_bar} {pos}/{len} tried, {msg} proved, {eta} left";

/// The observer of one pass.
pub struct PassProgress<'a> {
    pass_name: &'a str,
    shard_role: ShardRole,
    budget: Option<Duration>,
    charged_seconds: f64,
    bar: ProgressBar,
    results_writer: Option<ResultsWriter>,
    proof_count: usize,
    internal_error_count: usize,
}

impl<'a> PassProgress<'a> {
    pub fn new(
        pass_name: &'a str,
        shard_role: ShardRole,
        budget: Option<Duration>,
        results_writer: Option<ResultsWriter>,
    ) -> Self {
        let style = ProgressStyle::with_template(BAR_TEMPLATE).expect("the template is valid");
        Self {
            pass_name,
            shard_role,
            budget,
            charged_seconds: 0.0,
            bar: ProgressBar::no_length().with_style(style).with_message("0"),
            results_writer,
            proof_count: 0,
            internal_error_count: 0,
        }
    }

    pub fn handle_event(&mut self, event: PassEvent) {
        match event {
            PassEvent::Resumed(attempts) => {
                // Each step of a sharded pass resumes it, so that is not worth a message.
                if self.shard_role == ShardRole::Unsharded {
                    self.print_message(format!(
                        "Resuming the {} pass after {} attempts",
                        self.pass_name,
                        attempts.len()
                    ));
                }
                self.add_attempts(attempts);
            }
            PassEvent::Round {
                round,
                problem_count: problems,
            } => {
                if let Some(budget) = self.budget.filter(|_| round > 0) {
                    self.print_message(format!(
                        "{} proved in {:.1} of {:.1} CPU seconds; round {round} attempts {problems} problems",
                        self.proof_count,
                        self.charged_seconds,
                        budget.as_secs_f64()
                    ));
                }
                self.bar.reset();
                self.bar.set_length(problems as u64);
                self.bar.set_prefix(match round {
                    0 => self.pass_name.to_owned(),
                    _ => format!("{}, retry {round}", self.pass_name),
                });
            }
            PassEvent::Attempted(attempt, outcome) => {
                self.add_attempts(std::slice::from_ref(attempt));
                self.bar.inc(1);
                self.internal_error_count += usize::from(outcome.internal_error.is_some());
                if let Some(warning) = describe_warning(outcome) {
                    let problem = &attempt.problem;
                    self.print_message(format!("{problem} is {}: {warning}", attempt.status));
                }
            }
        }
    }

    /// Removes the progress bar, and closes the results file.
    pub fn finish(self) {
        self.bar.finish_and_clear();
        if self.internal_error_count > 0 {
            output::print_diagnostic(format_args!(
                "Attempts with an internal error, such as a proof that the kernel rejects: {}",
                self.internal_error_count
            ));
        }
    }

    fn add_attempts(&mut self, attempts: &[Attempt]) {
        let proofs = attempts.iter().filter(|attempt| attempt.status.is_proof());
        self.proof_count += proofs.count();
        self.charged_seconds += attempts
            .iter()
            .map(|attempt| attempt.charged_seconds)
            .sum::<f64>();
        self.bar.set_message(self.proof_count.to_string());
        if let Some(writer) = &mut self.results_writer {
            // The attempts are in the store, and the final rewrite of the file reports an error.
            let _ = writer.write_rows(attempts);
        }
    }

    fn print_message(&self, message: String) {
        self.bar.suspend(|| output::print_diagnostic(message));
    }
}

fn describe_warning(outcome: &Outcome) -> Option<String> {
    if let Some(error) = &outcome.error {
        Some(error.to_string())
    } else if let Some(message) = &outcome.internal_error {
        Some(format!("this is a bug in Prentice: {message}"))
    } else if outcome.has_inconsistent_axioms {
        Some("the axioms are inconsistent, so nothing is learned".to_owned())
    } else {
        None
    }
}
