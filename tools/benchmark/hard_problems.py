"""Measure long searches on the hard problems of `tptp-divisions`."""

import re
import statistics
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from environment import EXAMPLES, STRATEGIES, Environment, read_list
from libraries import list_baseline_provers
from measurements import list_unproved, run_alternately, run_per_problem
from processes import Command, run_process
from results import Results, count_proofs, format_ratio
from tables import Table

CORPUS = "tptp-divisions"
DIVISIONS = ["fof", "ueq", "thf"]
PRENTICE = "Prentice"
VAMPIRE = "Vampire"
BASELINE = "Baseline"
# The limits, as multiples of the time limit.
SHORT_TIME_FACTOR = 10
LONG_TIME_FACTOR = 60
SUSTAINED_TIME_FACTOR = 300
# The tenth second and the fifth minute, in the same unit.
EARLY_INTERVAL = (9, 10)
LATE_INTERVAL = (240, 300)
SUSTAINED_MEBIBYTES = 2000


def get_probe_list(environment: Environment, division: str) -> Path:
    """Return the probe list of `division`."""
    return environment.corpora / CORPUS / f"{division}-probe.list"


def list_provers(environment: Environment) -> dict[str, Command]:
    """Return the commands of Prentice, of Vampire if it is on PATH, and of the baseline binary if there is one."""
    commands = {PRENTICE: environment.build_prove_command()}
    if vampire := list_baseline_provers(environment, CORPUS).get(VAMPIRE):
        commands[VAMPIRE] = vampire
    if environment.baseline:
        commands[BASELINE] = replace(environment, prentice=environment.baseline).build_prove_command()
    return commands


def run_short_limit(environment: Environment, division: str) -> dict[str, Results]:
    """Run each prover on the probe list of `division`, at the shorter limit."""
    short = environment.scale_time(SHORT_TIME_FACTOR)
    commands = list_provers(short)
    probe_list = get_probe_list(environment, division)
    all_results = run_alternately(short, f"{division}.hard", probe_list, list(commands.values()))
    return dict(zip(commands, all_results, strict=True))


def measure_short_limit(environment: Environment) -> Table:
    """Count the problems that each prover leaves at the shorter limit."""
    table = Table(["Probe list", "Problems", *(f"Left by {prover}" for prover in list_provers(environment))])
    for division in DIVISIONS:
        probe_list = get_probe_list(environment, division)
        all_results = run_short_limit(environment, division).values()
        unproved_counts = [len(list_unproved(probe_list, results)) for results in all_results]
        table.add_row(division, len(read_list(probe_list)), *unproved_counts)
    return table


def measure_long_limit(environment: Environment) -> Table:
    """Give each prover the longer limit on the problems that it leaves at the shorter one."""
    long = environment.scale_time(LONG_TIME_FACTOR)
    table = Table(["Probe list", "Prover", "Proved", "Left", f"Of those, proved in {long.seconds:g} s"])
    for division in DIVISIONS:
        probe_list = get_probe_list(environment, division)
        for prover, results in run_short_limit(environment, division).items():
            unproved = list_unproved(probe_list, results)
            name = f"{division}.hard-longer"
            retries = run_per_problem(long, name, probe_list, list_provers(long)[prover], unproved)
            table.add_row(division, prover, count_proofs(results), len(unproved), count_proofs(retries))
    return table


def measure_two_cores(environment: Environment) -> Table:
    """Compare one core at the shorter limit with two cores at half of it."""
    short = replace(environment.scale_time(SHORT_TIME_FACTOR), job_count=1)
    half_seconds = short.seconds / 2
    command: Command = [environment.prentice, "prove", "--cores", "2", "--time", f"{half_seconds:g}"]
    table = Table(["Probe list", f"One core, {short.seconds:g} s", f"Two cores, {half_seconds:g} s"])
    for division in DIVISIONS:
        one_core = run_short_limit(environment, division)[PRENTICE]
        two_cores = run_per_problem(short, f"{division}.hard-cores", get_probe_list(environment, division), command)
        table.add_row(division, count_proofs(one_core), count_proofs(two_cores))
    return table


def interpolate_count(samples: list[tuple[float, int]], seconds: float) -> float:
    """Return the count at `seconds`, on the line through the two nearest of the `samples` of a time and a count."""
    segments = list(pairwise(samples))
    start, end = next((segment for segment in segments if segment[1][0] >= seconds), segments[-1])
    slope, intercept = statistics.linear_regression([start[0], end[0]], [start[1], end[1]])
    return slope * seconds + intercept


def measure_sustained_rate(environment: Environment) -> Table:
    """Run one mode for minutes on the first probe problem of each list that it does not solve."""
    seconds = SUSTAINED_TIME_FACTOR * environment.seconds
    table = Table(["Problem", "Early rate", "Late rate", "Ratio", "Peak MiB"])
    settings: Command = [STRATEGIES / "long.toml", f"{seconds:g}", str(SUSTAINED_MEBIBYTES)]
    for division in DIVISIONS:
        probe_list = get_probe_list(environment, division)
        for problem in list_unproved(probe_list, run_short_limit(environment, division)[PRENTICE]):
            process = run_process([EXAMPLES / "clause_rate", problem, *settings], probe_list.parent, 2 * seconds)
            if process.wall_seconds < LATE_INTERVAL[0] * environment.seconds:
                table.notes.append(f"{Path(problem).stem} ends early, with `{process.status}`.")
                continue
            lines = re.findall(r"(?m)^([\d.]+) (\d+)$", process.output)
            samples = [(float(time), int(count)) for time, count in lines]
            early_rate, late_rate = (
                compute_rate(samples, start * environment.seconds, end * environment.seconds)
                for start, end in (EARLY_INTERVAL, LATE_INTERVAL)
            )
            cells = [f"{early_rate:,.0f}", f"{late_rate:,.0f}", format_ratio(late_rate, early_rate)]
            table.add_row(Path(problem).stem, *cells, f"{process.peak_mebibytes:,.0f}")
            break
    return table


def compute_rate(samples: list[tuple[float, int]], start_seconds: float, end_seconds: float) -> float:
    """Return the growth of the count in `samples` for each second between the two times."""
    growth = interpolate_count(samples, end_seconds) - interpolate_count(samples, start_seconds)
    return growth / (end_seconds - start_seconds)
