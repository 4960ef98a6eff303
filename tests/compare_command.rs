//! Tests of `prentice compare` and its HTML page.

mod common;

use common::{create_temp_directory, decode_output, run_prentice};
use std::fs;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

const HTML_INJECTION: &str = "<img src=x onerror=\"document.title='taken'\">";
const OLD_RESULTS: &str = "problem\tstatus\tcpu_seconds
a\tTheorem\t0.5
b\tTheorem\t0.25
c\tTimeout\t1
d\tTimeout\t1
unmatched\tTheorem\t1
";
const NEW_RESULTS: &str = "problem\tstatus\tcpu_seconds
a\tTheorem\t0.25
b\tTimeout\t1
c\tTheorem\t0.5
d\tUnsatisfiable\t0.25
";

/// Returns the lines of standard output after the header, with single spaces between the cells.
fn run_comparison(directory: &Path, arguments: &str) -> Vec<String> {
    let (exit_code, stdout, stderr) = run_prentice(directory, arguments);
    assert_eq!(exit_code, 0, "{stderr}");
    let normalize = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    stdout.lines().skip(1).map(normalize).collect()
}

#[test]
fn compare_prints_totals_gains_and_losses() {
    let directory = create_temp_directory(&[("old", OLD_RESULTS), ("new", NEW_RESULTS)]);
    assert_eq!(
        run_comparison(directory.path(), "compare old new --names"),
        [
            "old 2 4 2.75 0.73 0 0 1.00 0.50",
            "new 3 4 2.00 1.50 2 1 1.50 0.25",
            "Left out: 1 that some run does not have.",
            "new gained c",
            "new gained d",
            "new lost b",
        ]
    );
}

#[test]
fn compare_charges_every_attempt_on_a_problem() {
    let results = "a\tTimeout\t1\nb\tTheorem\t0.5\na\tTheorem\t2.5\n";
    let directory = create_temp_directory(&[("retried", results)]);
    assert_eq!(
        run_comparison(directory.path(), "compare retried"),
        ["retried 2 2 4.00 0.50"]
    );
}

#[test]
fn compare_counts_only_listed_problems() {
    let directory = create_temp_directory(&[("new", NEW_RESULTS), ("list", "a\nc\ntypo\n")]);
    assert_eq!(
        run_comparison(directory.path(), "compare new --only list"),
        ["new 2 2 0.75 2.67"]
    );
    let (_, _, stderr) = run_prentice(directory.path(), "compare new --only list");
    assert_eq!(
        stderr,
        "--only: 1 of 3 problems are in no results file, such as `typo`\n"
    );
}

#[test]
fn compare_names_invalid_cell() {
    let directory =
        create_temp_directory(&[("bad", "problem\tstatus\tcpu_seconds\na\tTheorem\tsoon\n")]);
    let (exit_code, _, stderr) = run_prentice(directory.path(), "compare bad");
    assert_eq!(exit_code, 2);
    assert_eq!(
        stderr,
        "error: bad: line 2: column `cpu_seconds`: \
         expected a non-negative number such as 0.5, but found `soon`\n"
    );
}

#[test]
fn compare_reads_utf16_and_reports_unknown_statuses() {
    let text = "\u{feff}Problem;Status;CPU seconds\r\na;Theorem;0,5\r\nb;ResourceOut;1,5\r\n";
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let directory = create_temp_directory(&[("peer", bytes)]);
    assert_eq!(
        run_comparison(directory.path(), "compare peer"),
        ["peer 1 2 2.00 0.50"]
    );
    let (_, _, stderr) = run_prentice(directory.path(), "compare peer");
    assert_eq!(
        stderr,
        "peer: these statuses count as no proof: ResourceOut\n"
    );
}

#[test]
fn html_does_not_replace_input() {
    let directory = create_temp_directory(&[("old", OLD_RESULTS), ("list", "a\n")]);
    for (name, content) in [("old", OLD_RESULTS), ("list", "a\n")] {
        let arguments = format!("compare old --only list --html ./{name}");
        let (exit_code, _, stderr) = run_prentice(directory.path(), &arguments);
        assert_eq!(exit_code, 2);
        assert_eq!(
            stderr,
            format!("error: ./{name}: the output would overwrite the input file {name}\n")
        );
        let actual = fs::read_to_string(directory.path().join(name)).unwrap();
        assert_eq!(actual, content);
    }
}

/// Returns a directory whose `page.html` compares another prover's results with Prentice's.
fn create_html_page() -> TempDir {
    let own_results = format!(
        "problem\tstatus\tcpu_seconds\tmode\tengine\n\
         a\tTheorem\t0.1\tdeep@64\ttableau\n\
         {HTML_INJECTION}\tTheorem\t0.2\t{HTML_INJECTION}\te\n\
         c\tTimeout\t1\t\t\n"
    );
    let peer_results =
        format!("a\tContradictoryAxioms\t0.5\n{HTML_INJECTION}\tLate\t1.2\nc\tNoStatus\t1.5\n");
    let directory = create_temp_directory(&[("<b>peer", peer_results), ("own", own_results)]);
    run_comparison(directory.path(), "compare <b>peer own --html page.html");
    directory
}

#[test]
fn html_has_tables_and_plots_and_escapes_names() {
    let directory = create_html_page();
    let page = fs::read_to_string(directory.path().join("page.html")).unwrap();
    for expected in [
        "<td>&lt;b&gt;peer</td><td>1</td>",
        "<td>own</td><td>2</td>",
        "own gained 1",
        "<td>deep</td>",
        "<td>tableau</td>",
    ] {
        assert!(page.contains(expected), "{expected} is not in {page}");
    }
    assert_eq!(page.matches("<svg").count(), 3);
    assert!(!page.contains("<img"));
    assert!(!page.contains("<b>"));
}

#[test]
fn html_renders_empty_results() {
    let directory = create_temp_directory(&[("empty", "problem\tstatus\tcpu_seconds")]);
    run_comparison(directory.path(), "compare empty --html page.html");
    let page = fs::read_to_string(directory.path().join("page.html")).unwrap();
    assert!(page.contains("Runs on 0 problems"), "{page}");
}

#[test]
#[ignore = "needs chromium"]
fn browser_parses_html_as_intended() {
    let directory = create_html_page();
    let profile_directory = directory.path().join("profile");
    let output = Command::new("chromium")
        .args(["--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"])
        .args(["--disable-quic", "--no-first-run", "--disable-sync"])
        .arg("--disable-background-networking")
        .arg("--disable-component-update")
        .arg(format!("--user-data-dir={}", profile_directory.display()))
        .arg(directory.path().join("page.html"))
        .output();
    let (_, dom, stderr) = decode_output(output.unwrap());
    assert!(dom.contains("<title>Prentice"), "{dom}{stderr}");
    assert_eq!(dom.matches("</svg>").count(), 3);
    assert!(dom.contains("<polyline"));
    assert!(dom.contains("<li>&lt;img"));
    assert!(!dom.contains("<img"));
}
