//! Renders a comparison as one self-contained HTML page without scripts.

use super::comparison::{Comparison, ProblemRow, RunTotals, compute_mcnemar_p_value};
use super::plots::{Point, Series, render_plot};
use crate::store::Attempt;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use std::cmp::Reverse;
use std::collections::BTreeMap;

const STYLE_SHEET: &str = "
body { font: 16px/1.5 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem;
    color: #1a1a1a; background: #fff; overflow-wrap: anywhere }
svg { max-width: 100%; height: auto }
summary { cursor: pointer }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: .5rem 0;
    overflow-wrap: normal }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #ddd; text-align: right }
tr > :first-child { text-align: left; padding-left: 0 }";
/// The window of the learning curve is the number of problems divided by this.
const WINDOW_DIVISOR: usize = 8;
const MIN_PRINTED_P_VALUE: f64 = 0.0001;

pub fn render_html(comparison: &Comparison) -> String {
    let rows = comparison.rows();
    let runs = comparison.totals();
    let window_length = rows.len().div_ceil(WINDOW_DIVISOR);
    let order_title = "Problems, in the first run's order";
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Prentice: a comparison of runs" }
                style { (PreEscaped(STYLE_SHEET)) }
            }
            body {
                h1 { "Runs on " (rows.len()) " problems" }
                (render_totals(runs))
                @for sentence in comparison.describe_exclusions() { p { (sentence) } }

                h2 { "Proofs against time" }
                (render_figure(runs, "CPU seconds for each problem", "Proved", |run_index| {
                    compute_proofs_by_time(rows, run_index)
                }))

                h2 { "Learning curve" }
                p {
                    "The percentage proved of the last " (window_length) " problems. "
                    "Learning shows as a gap that widens."
                }
                (render_figure(runs, order_title, "Proved, %", |run_index| {
                    compute_learning_curve(rows, run_index, window_length)
                }))
                @if runs.len() > 1 {
                    (render_figure(runs, order_title, "Lead over the first run", |run_index| {
                        compute_lead_over_baseline(rows, run_index)
                    }))
                    h2 { "Gained and lost" }
                    @for totals in &runs[1..] {
                        (render_problem_list(totals.name, "gained", &totals.gained))
                        (render_problem_list(totals.name, "lost", &totals.lost))
                    }
                }

                h2 { "Engines and modes" }
                @for (run_index, totals) in runs.iter().enumerate() {
                    h3 { (totals.name) }
                    (render_proof_counts(rows, run_index, "Engine", |attempt| &attempt.engine))
                    details {
                        summary { "By mode" }
                        (render_proof_counts(rows, run_index, "Mode", get_mode_name))
                    }
                }
            }
        }
    };
    page.into_string()
}

fn render_totals(runs: &[RunTotals]) -> Markup {
    let has_baseline = runs.len() > 1;
    html! {
        .wide {
            table {
                tr {
                    th { "Run" }
                    th { "Proved" }
                    th { "CPU s" }
                    th { "Proofs per CPU s" }
                    @if has_baseline {
                        th { "Gained" }
                        th { "Lost" }
                        th { "p" }
                    }
                }
                @for (run_index, totals) in runs.iter().enumerate() {
                    tr {
                        td { (totals.name) }
                        td { (totals.proved_count) }
                        td { (format!("{:.1}", totals.cpu_seconds)) }
                        td { (format!("{:.2}", totals.proofs_per_cpu_second())) }
                        @if run_index > 0 {
                            td { (totals.gained.len()) }
                            td { (totals.lost.len()) }
                            td { (format_p_value(totals)) }
                        } @else if has_baseline {
                            td colspan="3" { "the baseline" }
                        }
                    }
                }
            }
        }
        @if has_baseline {
            p {
                "p is from McNemar's exact test: the probability of gains and losses this uneven "
                "if the run were as good as the baseline. Below 0.05, chance is a poor explanation."
            }
        }
    }
}

fn format_p_value(totals: &RunTotals) -> String {
    let p_value = compute_mcnemar_p_value(totals.gained.len(), totals.lost.len());
    if p_value < MIN_PRINTED_P_VALUE {
        format!("< {MIN_PRINTED_P_VALUE}")
    } else {
        format!("{p_value:.4}")
    }
}

/// Renders a plot with one series for each run. `compute_points` takes the index of the run.
fn render_figure(
    runs: &[RunTotals],
    x_title: &str,
    y_title: &str,
    compute_points: impl Fn(usize) -> Vec<Point>,
) -> Markup {
    let mut series = Vec::new();
    for (run_index, totals) in runs.iter().enumerate() {
        series.push(Series {
            name: totals.name,
            points: compute_points(run_index),
        });
    }
    html! {
        div role="img" aria-label={ (y_title) ", against: " (x_title) } {
            (PreEscaped(render_plot(x_title, y_title, &series)))
        }
    }
}

fn render_problem_list(run_name: &str, change: &str, problems: &[&str]) -> Markup {
    html! {
        details {
            summary { (run_name) " " (change) " " (problems.len()) }
            ul {
                @for problem in problems { li { (problem) } }
            }
        }
    }
}

/// Renders the number of a run's proofs and their mean CPU time, grouped by `get_key`.
fn render_proof_counts(
    rows: &[ProblemRow],
    run_index: usize,
    key_title: &str,
    get_key: fn(&Attempt) -> &str,
) -> Markup {
    let mut times_by_key = BTreeMap::<&str, Vec<f64>>::new();
    for attempt in iter_proofs(rows, run_index) {
        let key = get_key(attempt);
        if !key.is_empty() {
            let times = times_by_key.entry(key).or_default();
            times.push(attempt.cpu_seconds);
        }
    }
    if times_by_key.is_empty() {
        return html! { p { "The results name no " (key_title.to_lowercase()) "." } };
    }
    let mut groups: Vec<_> = times_by_key.into_iter().collect();
    groups.sort_by_key(|(_, times)| Reverse(times.len()));
    html! {
        table {
            tr {
                th { (key_title) }
                th { "Proofs found first" }
                th { "Mean CPU s" }
            }
            @for (key, times) in groups {
                tr {
                    td { (key) }
                    td { (times.len()) }
                    td { (format!("{:.3}", times.iter().sum::<f64>() / times.len() as f64)) }
                }
            }
        }
    }
}

/// Returns the `mode` column without the `@size` of a slice.
fn get_mode_name(attempt: &Attempt) -> &str {
    match attempt.mode.rsplit_once('@') {
        Some((name, _)) => name,
        None => &attempt.mode,
    }
}

fn iter_proofs<'a>(rows: &[ProblemRow<'a>], run_index: usize) -> impl Iterator<Item = &'a Attempt> {
    let attempts = rows.iter().map(move |row| row[run_index]);
    attempts.filter(|attempt| attempt.status.is_proof())
}

/// Returns the step function from a CPU time to the number of proofs that took at most that long.
fn compute_proofs_by_time(rows: &[ProblemRow], run_index: usize) -> Vec<Point> {
    let proofs = iter_proofs(rows, run_index);
    let mut proof_times: Vec<f64> = proofs.map(|attempt| attempt.cpu_seconds).collect();
    proof_times.sort_by(f64::total_cmp);
    let mut points = Vec::new();
    for (faster_count, &time) in proof_times.iter().enumerate() {
        points.push((time, faster_count as f64));
        points.push((time, (faster_count + 1) as f64));
    }
    let all_times = rows.iter().map(|row| row[run_index].cpu_seconds);
    points.push((all_times.fold(0.0, f64::max), proof_times.len() as f64));
    points
}

/// Returns the number of proofs among the first 0, 1, 2, ... problems.
fn compute_cumulative_proofs(rows: &[ProblemRow], run_index: usize) -> Vec<f64> {
    let mut proof_count = 0.0;
    let mut counts = vec![proof_count];
    for row in rows {
        proof_count += f64::from(row[run_index].status.is_proof());
        counts.push(proof_count);
    }
    counts
}

/// Returns the percentage proved in a sliding window of `window_length` problems.
fn compute_learning_curve(
    rows: &[ProblemRow],
    run_index: usize,
    window_length: usize,
) -> Vec<Point> {
    let counts = compute_cumulative_proofs(rows, run_index);
    let mut points = Vec::new();
    for end in window_length.max(1)..counts.len() {
        let proof_count = counts[end] - counts[end - window_length];
        points.push((end as f64, 100.0 * proof_count / window_length as f64));
    }
    points
}

fn compute_lead_over_baseline(rows: &[ProblemRow], run_index: usize) -> Vec<Point> {
    let counts = compute_cumulative_proofs(rows, run_index);
    let baseline_counts = compute_cumulative_proofs(rows, 0);
    (0..counts.len())
        .map(|end| (end as f64, counts[end] - baseline_counts[end]))
        .collect()
}
