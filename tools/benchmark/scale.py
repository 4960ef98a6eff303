"""Measure how time and memory grow with the input, and what a store and a huge problem cost."""

import shutil
import statistics
from pathlib import Path

from environment import Environment, read_list
from libraries import LIBRARIES, run_online_pass
from measurements import run_pass
from processes import run_process
from tables import Table

BASE_PROBLEM_COUNT = 3000
BASE_PREMISE_COUNT = 10_000
SIZE_FACTORS = [1, 10]
LONG_PASS_PROBLEM_COUNT = 60_000
RULES_PER_PROBLEM = 24
FUNCTION_SYMBOL_COUNT = 97
HUGE_PROBLEM_BYTES = 100 * 10**6
OPENING_SAMPLE_STRIDE = 20
MEMORY_INTERVAL_COUNT = 5
TIMEOUT_SECONDS = 900
# Each command uses the files that the earlier ones have written.
GROWTH_COMMANDS = {
    "`learn --unguided`": "learn problems --unguided",
    "`learn`": "learn problems --results results.tsv",
    "`compare --html`": "compare results.tsv results.tsv --html page.html",
    "`store show`": "store show",
    "`store merge`": "store merge prentice-store --store merged",
    "`store forget`": "store forget 7.p --store merged",
    "`prove --store`": "prove problems/7.p --store prentice-store --cores 1",
    "`prove`, on the large problem": "prove large.p --cores 1",
    "`premises`, on the large problem": "premises large.p --top 1",
}


def format_rule(index: int) -> str:
    """Return an axiom of a synthetic library, in which each predicate occurs twice."""
    return f"fof(rule{index}, axiom, ![X]: (p{index}(X) => p{index + 1}(f{index % FUNCTION_SYMBOL_COUNT}(X)))).\n"


def format_problem(rule_indices: range) -> str:
    """Return a problem whose proof needs the first three of its rules."""
    conjecture = f"fof(goal, conjecture, p{rule_indices[0]}(c) => ?[Y]: p{rule_indices[3]}(Y)).\n"
    return "".join(map(format_rule, rule_indices)) + conjecture


def write_synthetic_library(directory: Path, problem_count: int) -> None:
    """Write a library in which each problem shares all but one of its rules with the previous one."""
    directory.mkdir(parents=True, exist_ok=True)
    for index in range(problem_count):
        (directory / f"{index}.p").write_text(format_problem(range(index, index + RULES_PER_PROBLEM)))


def measure_command(environment: Environment, directory: Path, arguments: list[str]) -> str:
    """Return the time and memory of one command, and its status unless it succeeded."""
    process = run_process([environment.prentice, *arguments], directory, TIMEOUT_SECONDS)
    cost = f"{process.wall_seconds:.2f} s, {process.peak_mebibytes:.0f} MiB"
    return cost if process.exit_code == 0 else f"{cost}, `{process.status}`"


def measure_growth(environment: Environment) -> Table:
    """Run each command on a synthetic library, and on one of ten times the size."""
    costs: dict[str, list[str]] = {title: [] for title in GROWTH_COMMANDS}
    for factor in SIZE_FACTORS:
        directory = environment.output_directory / f"growth-{factor}"
        shutil.rmtree(directory, ignore_errors=True)
        write_synthetic_library(directory / "problems", factor * BASE_PROBLEM_COUNT)
        (directory / "large.p").write_text(format_problem(range(factor * BASE_PREMISE_COUNT)))
        for title, arguments in GROWTH_COMMANDS.items():
            costs[title].append(measure_command(environment, directory, arguments.split()))
    table = Table(["Command", "Cost", "At ten times the size"])
    for title, cells in costs.items():
        table.add_row(title, *cells)
    return table


def measure_memory(environment: Environment) -> Table:
    """Measure the resident memory in each fifth of some on-line passes."""
    synthetic_library = environment.output_directory / "synthetic-library"
    write_synthetic_library(synthetic_library, LONG_PASS_PROBLEM_COUNT)
    passes = {f"{LONG_PASS_PROBLEM_COUNT:,} synthetic problems": run_pass(environment, "synthetic", synthetic_library)}
    passes |= {library: run_online_pass(environment, library) for library in LIBRARIES}
    table = Table(["Library", "Median in each fifth of the pass", "Maximum"])
    for title, online_pass in passes.items():
        samples = online_pass.resident_mebibytes
        medians = []
        for index in range(MEMORY_INTERVAL_COUNT):
            start = index * len(samples) // MEMORY_INTERVAL_COUNT
            end = (index + 1) * len(samples) // MEMORY_INTERVAL_COUNT
            medians.append(f"{statistics.median(samples[start:end]):.0f}")
        table.add_row(title, ", ".join(medians), max(samples))
    return table


def measure_store_opening(environment: Environment) -> Table:
    """Time `prove` up to its first tick, with the store of a whole pass and without."""
    medians = []
    worst = 0.0
    for library in LIBRARIES:
        store_directory = run_online_pass(environment, library).store_directory
        corpus = environment.corpora / library
        overheads = []
        for problem in read_list(corpus / "probe.list")[::OPENING_SAMPLE_STRIDE]:
            command = environment.build_prove_command(problem, "--ticks", "1")
            without_store = run_process(command, corpus, TIMEOUT_SECONDS)
            with_store = run_process([*command, "--store", store_directory], corpus, TIMEOUT_SECONDS)
            overheads.append(1000 * (with_store.wall_seconds - without_store.wall_seconds))
        medians.append(statistics.median(overheads))
        worst = max(worst, *overheads)
    table = Table(["Median, by library", "Worst"])
    table.add_row(f"{min(medians):.0f} to {max(medians):.0f} ms", f"{worst:.0f} ms")
    return table


def measure_huge_problem(environment: Environment) -> Table:
    """Run the defaults on a huge problem, without limits and with tight ones."""
    rule_count = HUGE_PROBLEM_BYTES // len(format_rule(10**6))
    path = environment.write_input("huge.p", format_problem(range(rule_count)))
    table = Table(["Command", "Cost"])
    for arguments in ["prove", "prove --memory 512", "prove --time 1"]:
        table.add_row(f"`{arguments}`", measure_command(environment, path.parent, [*arguments.split(), path.name]))
    return table
