//! Pins the status, ticks and inference count of deterministic searches, so that no change alters a
//! search unnoticed.
//!
//! After an intended change, `UPDATE_PINS=1 cargo test --test pinned_search` rewrites
//! `pinned_search.tsv`.

use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The `--ticks` of every pinned search.
const TICK_LIMIT: &str = "1500000";
/// A `--time` that no search reaches within `TICK_LIMIT`, even on a busy machine.
const TIME_LIMIT_SECONDS: &str = "3600";
/// The value of the `mode` column that stands for the whole built-in strategy.
const ALL_MODES: &str = "all";

/// One row of `pinned_search.tsv`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
struct PinnedSearch {
    /// A path relative to `problems/`.
    problem: String,
    /// The name of a mode of the built-in strategy, or `ALL_MODES`.
    mode: String,
    /// Whether the search reads and extends the store that the earlier guided rows filled.
    guided: bool,
    status: String,
    ticks: u64,
    inferences: u64,
}

fn resolve_path(relative_path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative_path)
}

/// Returns a strategy file that has only the mode called `mode_name` of `strategy`.
fn extract_mode(strategy: &toml::Table, mode_name: &str) -> String {
    for (table_name, value) in strategy {
        for mode in value.as_array().into_iter().flatten() {
            if mode["name"].as_str() == Some(mode_name) {
                let mut extracted = toml::Table::new();
                extracted.insert(table_name.clone(), vec![mode.clone()].into());
                return extracted.to_string();
            }
        }
    }
    panic!("the built-in strategy has no mode called `{mode_name}`");
}

/// Returns the word of `text` that precedes `marker`.
fn find_word_before<'a>(text: &'a str, marker: &str) -> &'a str {
    let Some((prefix, _)) = text.split_once(marker) else {
        panic!("`{marker}` not found in: {text}");
    };
    prefix.split_whitespace().next_back().unwrap()
}

/// Repeats the search of `pin` in `temp_directory`, and returns the row with the actual values.
fn run_search(pin: &PinnedSearch, strategy: &toml::Table, temp_directory: &Path) -> PinnedSearch {
    let mut command = Command::new(env!("CARGO_BIN_EXE_prentice"));
    command.current_dir(temp_directory);
    command.env_remove("PRENTICE_EPROVER");
    command.arg(resolve_path("problems").join(&pin.problem));
    command.args(["--statistics", "--cores", "1", "--proof", "none"]);
    command.args(["--ticks", TICK_LIMIT, "--time", TIME_LIMIT_SECONDS]);
    if pin.mode != ALL_MODES {
        let strategy_path = temp_directory.join("strategy.toml");
        std::fs::write(&strategy_path, extract_mode(strategy, &pin.mode)).unwrap();
        command.arg("--strategy").arg(strategy_path);
    }
    if pin.guided {
        command.args(["--store", "store"]);
    }
    let output = command.output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    PinnedSearch {
        status: find_word_before(&stdout, " for ").to_owned(),
        ticks: find_word_before(&stderr, " ticks").parse().unwrap(),
        inferences: find_word_before(&stderr, " inferences").parse().unwrap(),
        ..pin.clone()
    }
}

fn read_pins(path: &Path) -> Vec<PinnedSearch> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .from_path(path)
        .unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

fn write_pins(path: &Path, pins: &[PinnedSearch]) {
    let mut writer = csv::WriterBuilder::new()
        .delimiter(b'\t')
        .from_path(path)
        .unwrap();
    for pin in pins {
        writer.serialize(pin).unwrap();
    }
    writer.flush().unwrap();
}

#[test]
fn searches_match_pinned_counts() {
    let pins_path = resolve_path("tests/pinned_search.tsv");
    let expected_pins = read_pins(&pins_path);
    let strategy_text = std::fs::read_to_string(resolve_path("strategies/built-in.toml")).unwrap();
    let strategy: toml::Table = strategy_text.parse().unwrap();
    let temp_directory = tempfile::tempdir().unwrap();

    let mut actual_pins = Vec::new();
    let mut differences = Vec::new();
    for expected in &expected_pins {
        let actual = run_search(expected, &strategy, temp_directory.path());
        if actual != *expected {
            differences.push(format!("expected {expected:?}\n  actual {actual:?}"));
        }
        actual_pins.push(actual);
    }
    if std::env::var_os("UPDATE_PINS").is_some() {
        write_pins(&pins_path, &actual_pins);
        return;
    }
    assert!(
        differences.is_empty(),
        "{} searches differ:\n{}",
        differences.len(),
        differences.join("\n")
    );
}
