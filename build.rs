//! Turns the built-in strategies into JSON. Reading them as TOML would triple the time that the
//! prover takes to start.

use std::error::Error;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    let directory = PathBuf::from(std::env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    for name in ["built-in", "svm"] {
        let source = format!("strategies/{name}.toml");
        println!("cargo::rerun-if-changed={source}");
        let table: toml::Table = std::fs::read_to_string(source)?.parse()?;
        std::fs::write(
            directory.join(format!("{name}.json")),
            serde_json::to_string(&table)?,
        )?;
    }
    Ok(())
}
