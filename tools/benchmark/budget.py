"""Measure `learn --budget`."""

import math
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from environment import Environment, read_list
from learned_search import EQUATIONAL_LIBRARY, run_unguided_equational_pass
from measurements import Pass, list_training_problems, run_pass
from results import PROOF_STATUSES, compare_passes, count_proofs, format_ratio
from tables import Table

LIBRARIES = ["flyspeck-chainy", "mizar40"]
# The budget, and the limit of a first attempt, as multiples of the time limit.
BUDGET_FACTOR = 7200
FIRST_ATTEMPT_FACTOR = 0.1


def run_budget_pass(
    environment: Environment, name: str, problem_list: Path, *options: str, budget_fraction: float = 1.0
) -> Pass:
    """Run `prentice learn --budget`."""
    budget = f"{budget_fraction * BUDGET_FACTOR * environment.seconds:g}"
    return run_pass(environment.scale_time(FIRST_ATTEMPT_FACTOR), name, problem_list, "--budget", budget, *options)


def run_window_pass(environment: Environment, library: str) -> Pass:
    """Spend a budget on the whole `all.list` of `library`."""
    return run_budget_pass(environment, f"{library}.budget", environment.corpora / library / "all.list")


def parse_curve(output: str) -> list[tuple[float, int]]:
    """Return the CPU seconds and the number of proofs in each row of the table that a pass has printed."""
    rows = re.findall(r"(?m)^ *(\d+\.\d) +(\d+)$", output)
    return [(float(seconds), int(proof_count)) for seconds, proof_count in rows]


def read_proof_fractions(store_directory: Path) -> dict[str, float]:
    """Return the fraction of its CPU time after which the only pass in a store proved each problem."""
    with closing(sqlite3.connect(store_directory / "store.sqlite")) as connection:
        query = "SELECT problem, status, charged_seconds FROM attempts ORDER BY round, rowid"
        attempts = connection.execute(query).fetchall()
    proof_times = {}
    total_seconds = 0.0
    for problem, status, charged_seconds in attempts:
        total_seconds += charged_seconds
        if status in PROOF_STATUSES:
            proof_times[problem] = total_seconds
    return {problem: seconds / total_seconds for problem, seconds in proof_times.items()}


def measure_curves(environment: Environment) -> Table:
    """Compare the proofs of a guided and an unguided pass at each halving of the same time for each problem."""
    table = Table(["Library", "CPU seconds", "Guided, all", "Unguided, probe", "Guided, probe", "Ratio"])
    for library in LIBRARIES:
        window = environment.corpora / library / "all.list"
        probe_list = environment.corpora / library / "probe.list"
        probe_problems = read_list(probe_list)
        probe_fraction = len(probe_problems) / len(read_list(window))
        guided = run_window_pass(environment, library)
        unguided = run_budget_pass(
            environment, f"{library}.budget.unguided", probe_list, "--unguided", budget_fraction=probe_fraction
        )
        proof_fractions = read_proof_fractions(guided.store_directory)
        rows = list(zip(parse_curve(unguided.output), parse_curve(guided.output), strict=True))
        for row_index, ((_, unguided_count), (seconds, total_count)) in enumerate(rows):
            halving_count = len(rows) - 1 - row_index
            fraction = 0.5**halving_count
            guided_count = sum(proof_fractions.get(problem, math.inf) <= fraction for problem in probe_problems)
            ratio = format_ratio(guided_count, unguided_count)
            table.add_row(library, f"{seconds:,.0f}", f"{total_count:,}", unguided_count, guided_count, ratio)
        comparison = compare_passes(guided.results, unguided.results)
        table.notes.append(
            f"On the {comparison.problem_count} probe problems of {library} that are neither remembered nor leaked, "
            f"the passes end at {comparison.guided_count} against {comparison.unguided_count}."
        )
    return table


def run_equational_passes(environment: Environment) -> tuple[Pass, Pass]:
    """Spend a budget on the problems outside the probe list, and then run the probe list from that store."""
    corpus = environment.corpora / EQUATIONAL_LIBRARY
    name = f"{EQUATIONAL_LIBRARY}.budget"
    training_list = environment.write_list(name, corpus, list_training_problems(corpus / "library.list"))
    training = run_budget_pass(environment, name, training_list)
    probe = run_pass(environment, f"{name}.probe", corpus / "probe.list", initial_store=training.store_directory)
    return training, probe


def measure_equational_library(environment: Environment) -> Table:
    """Compare unguided search with the store that a budget has filled."""
    training, probe = run_equational_passes(environment)
    comparison = compare_passes(probe.results, run_unguided_equational_pass(environment))
    table = Table(["Training problems", "Proved", "Probe problems", "Unguided", "With the store", "Ratio"])
    table.add_row(len(training.results), count_proofs(training.results), *comparison.format_cells())
    return table
