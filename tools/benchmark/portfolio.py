"""Measure the portfolio and the E path."""

import re
import statistics
import time

from environment import Environment, read_list
from measurements import run_per_problem, run_unguided_pass
from processes import Command, capture_output, run_process
from results import (
    PROOF_STATUSES,
    SATISFIABLE_STATUSES,
    Results,
    count_proofs,
    find_problems,
    format_ratio,
    sum_cpu_seconds,
)
from strategy_files import extract_built_in_mode, read_strategy, split_built_in_strategy, write_strategy
from tables import Table

PROBE_LISTS = [
    "flyspeck-chainy/probe",
    "mizar-chainy/probe",
    "mizar-bushy/probe",
    "hol4-th1/probe",
    "hol4-th0/probe",
    "tptp/fo-probe",
    "tptp/ho-probe",
]
FIRST_ORDER_LISTS = ["tptp/fo-probe", "tptp-divisions/fof-probe"]
# The built-in mode that solved most of a sample of other first-order problems.
BEST_MODE = "equational-4"
HEURISTIC_COUNT = 5
TWO_CORE_TIME_FACTOR = 0.55


def run_without_store(environment: Environment, list_name: str) -> Results:
    """Run the defaults on a probe list, with a fresh process for each problem."""
    problem_list = environment.corpora / f"{list_name}.list"
    return run_per_problem(environment, f"{list_name}.default", problem_list, environment.build_prove_command())


def run_strategy(environment: Environment, name: str, list_name: str, text: str, *options: str) -> Results:
    """Run the strategy `text` on a probe list, unguided and in one process."""
    problem_list = environment.corpora / f"{list_name}.list"
    strategy = write_strategy(environment, name, text)
    return run_unguided_pass(environment, f"{list_name}.{name}", problem_list, "--strategy", strategy, *options)


def measure_defaults(environment: Environment) -> Table:
    """Count the verdicts of the defaults on each probe list."""
    table = Table(["Probe list", "Problems", "Proved"])
    for list_name in PROBE_LISTS:
        results = run_without_store(environment, list_name)
        table.add_row(list_name, len(results), count_proofs(results))
        if satisfiable := find_problems(results, SATISFIABLE_STATUSES):
            table.notes.append(f"{len(satisfiable)} problems of {list_name} are reported as satisfiable.")
    return table


def measure_schedules(environment: Environment) -> Table:
    """Compare the built-in strategy with itself without E, and with its best single mode."""
    table = Table(["Probe list", "Best single mode", "Without E", "With E", "Ratio to the mode"])
    strategies = {
        BEST_MODE: re.sub(r"classes = .*\n", "", extract_built_in_mode(BEST_MODE)),
        "without-e": "".join(text for text in split_built_in_strategy() if not text.startswith("[[e]]")),
        "with-e": read_strategy("built-in"),
    }
    for list_name in FIRST_ORDER_LISTS:
        counts = [count_proofs(run_strategy(environment, name, list_name, text)) for name, text in strategies.items()]
        table.add_row(list_name, *counts, format_ratio(counts[-1], counts[0]))
    return table


def measure_heuristic_selection(environment: Environment) -> Table:
    """Compare the heuristic that the SVMs select with each of E's fixed heuristics."""
    table = Table(["Heuristic", "Proved"])
    all_results = []
    for number in range(HEURISTIC_COUNT + 1):
        text = f"{read_strategy('e')}heuristic = {number}\n"
        results = run_strategy(environment, f"e-{number}", "tptp/fo-probe", text, "--engine", "e")
        table.add_row(number or "Selected by the SVMs", count_proofs(results))
        all_results.append(results)
    selected_seconds = sum_cpu_seconds(all_results[0])
    fixed_seconds = sum_cpu_seconds(max(all_results[1:], key=count_proofs))
    table.notes.append(
        f"The selected heuristics take {selected_seconds:.0f} CPU s, and the best fixed one {fixed_seconds:.0f}."
    )
    return table


def measure_cores(environment: Environment) -> Table:
    """Measure the gain from a second core, and the delay from a proof to exit while E runs."""
    table = Table(["Measurement", "Result"])
    problem_list = environment.corpora / "tptp/fo-probe.list"
    seconds = TWO_CORE_TIME_FACTOR * environment.seconds
    command: Command = [environment.prentice, "prove", "--cores", "2", "--time", f"{seconds:g}", "--statistics"]
    proof_count = 0
    exit_delays = []
    for problem in read_list(problem_list):
        process = run_process([*command, problem], problem_list.parent, 2 * seconds)
        if process.status not in PROOF_STATUSES:
            continue
        proof_count += 1
        match = re.search(r"(?P<answer>[\d.]+) s to the answer, (?P<e>[\d.]+) s in E", process.output)
        if match and float(match["e"]) > 0:
            exit_delays.append(1000 * (process.wall_seconds - float(match["answer"])))
    one_core_count = count_proofs(run_without_store(environment, "tptp/fo-probe"))
    title = f"Proofs on two cores in {seconds:g} s, against one core in {environment.seconds:g} s"
    table.add_row(title, f"{proof_count} against {one_core_count}")

    wall_seconds = []
    for job_count in [1, 2]:
        options = ["--unguided", "--jobs", str(job_count), "--time", f"{environment.seconds:g}"]
        start_time = time.perf_counter()
        capture_output([environment.prentice, "learn", problem_list, *options])
        wall_seconds.append(time.perf_counter() - start_time)
    table.add_row("`learn` with two jobs, against one", f"{wall_seconds[0] / wall_seconds[1]:.2f} times as fast")

    if exit_delays:
        median = statistics.median(exit_delays)
        summary = f"Median {median:.1f} ms, worst {max(exit_delays):.1f} ms, of {len(exit_delays)}"
        table.add_row("From a checked proof to exit, with E started", summary)
    return table
