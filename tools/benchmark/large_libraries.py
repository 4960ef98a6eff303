"""Measure learning on the full-size libraries: a window of each, and one pass over a whole library."""

import shutil
from pathlib import Path

from environment import Environment
from libraries import run_online_pass
from measurements import run_pass, run_unguided_pass
from processes import Command, capture_output
from results import Results, compare_passes, count_proofs, sum_cpu_seconds
from tables import Table

# Each library, with the engine that is also measured alone on it.
ENGINES_BY_LIBRARY = {"mizar40": "connection", "metamath": "tableau"}
WHOLE_LIBRARY = "mizar40"
WHOLE_LIBRARY_TIME_FACTOR = 0.06
COMPARISON_HEADER = ["Problems", "Unguided", "On-line", "Ratio"]


def import_earlier_proofs(environment: Environment, library: str) -> Path:
    """Return a store that has the proofs of the theorems before the window of `library`."""
    corpus = environment.corpora / library
    inputs = [corpus / "statements.p", corpus / "dependencies-before.txt"]
    command: Command = [environment.prentice, "premises", "import", *inputs]
    directory = environment.create_cache_directory(f"{library}.import", [command])
    store_directory = directory / "store"
    if not store_directory.exists():
        partial_directory = directory / "store.partial"
        shutil.rmtree(partial_directory, ignore_errors=True)
        capture_output([*command, "--store", partial_directory])
        partial_directory.rename(store_directory)
    return store_directory


def run_imported_pass(environment: Environment, library: str) -> Results:
    """Run the probe list of `library`, from a store of the earlier proofs."""
    probe_list = environment.corpora / library / "probe.list"
    store_directory = import_earlier_proofs(environment, library)
    return run_pass(environment, f"{library}.imported", probe_list, initial_store=store_directory).results


def run_engine_pass(environment: Environment, library: str, engine: str) -> Results:
    """Run one `engine` over the window of `library`, from an empty store."""
    window = environment.corpora / library / "all.list"
    return run_pass(environment, f"{library}.{engine}.online", window, "--engine", engine).results


def measure_windows(environment: Environment) -> Table:
    """Compare unguided search with an on-line pass, and with a store of the earlier proofs."""
    table = Table(["Library", *COMPARISON_HEADER, "Imported", "CPU s a problem, on-line"])
    for library in ENGINES_BY_LIBRARY:
        probe_list = environment.corpora / library / "probe.list"
        imported = run_imported_pass(environment, library)
        unguided = run_unguided_pass(environment, f"{library}.unguided", probe_list)
        online = run_online_pass(environment, library).results
        table.add_row(
            library,
            *compare_passes(online, unguided).format_cells(),
            compare_passes(imported, unguided).guided_count,
            f"{sum_cpu_seconds(online) / len(online):.2f}",
        )
    return table


def measure_single_engines(environment: Environment) -> Table:
    """Compare unguided search with an on-line pass, for one engine on each library."""
    table = Table(["Library", "Engine", *COMPARISON_HEADER])
    for library, engine in ENGINES_BY_LIBRARY.items():
        probe_list = environment.corpora / library / "probe.list"
        unguided = run_unguided_pass(environment, f"{library}.{engine}.unguided", probe_list, "--engine", engine)
        online = run_engine_pass(environment, library, engine)
        table.add_row(library, engine, *compare_passes(online, unguided).format_cells())
    return table


def measure_whole_library(environment: Environment) -> Table:
    """Run one pass over every theorem of the largest library, from an empty store."""
    environment = environment.scale_time(WHOLE_LIBRARY_TIME_FACTOR)
    whole_pass = run_pass(environment, f"{WHOLE_LIBRARY}.whole", environment.corpora / WHOLE_LIBRARY / "library.list")
    results = whole_pass.results
    proof_count = count_proofs(results)
    table = Table(["Theorems", "Limit", "Proved", "Share", "CPU time", "Peak resident memory"])
    table.add_row(
        len(results),
        f"{environment.seconds:g} s",
        proof_count,
        f"{proof_count / len(results):.1%}",
        f"{sum_cpu_seconds(results):,.0f} s",
        f"{max(whole_pass.resident_mebibytes):,} MiB",
    )
    return table
