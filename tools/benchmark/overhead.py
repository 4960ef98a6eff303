"""Measure the time of an attempt outside the search, on the last problems of the largest library."""

import json
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from environment import Environment, read_list
from processes import Command, run_process
from results import read_results
from tables import Table

CORPUS = "mizar40"
PROBLEM_COUNT = 200
TIMEOUT_SECONDS = 600
# The search is charged one tick, so that an attempt reads, ranks, builds one slice and records.
ONE_TICK_OPTIONS = ["--ticks", "1", "--time", str(TIMEOUT_SECONDS)]
HEADER = ["Command", "Median", "Mean", "Worst", "First attempt"]


def list_last_problems(environment: Environment) -> list[Path]:
    """Return the paths of the last PROBLEM_COUNT problems of the library."""
    corpus = environment.corpora / CORPUS
    return [corpus / problem for problem in read_list(corpus / "library.list")[-PROBLEM_COUNT:]]


def create_empty_directory(environment: Environment, name: str) -> Path:
    """Return a directory of that `name` among the outputs, after deleting its content."""
    directory = environment.output_directory / name
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    return directory


def format_durations(seconds: list[float]) -> list[str]:
    """Return the cells of HEADER for consecutive attempts, of which the first reads the library."""
    first, *later = seconds
    figures = [statistics.median(later), statistics.mean(later), max(later), first]
    return [f"{1000 * figure:,.1f} ms" for figure in figures]


def time_pass(environment: Environment, problems: list[Path]) -> list[float]:
    """Return the CPU seconds of each attempt of an on-line pass over `problems`."""
    directory = create_empty_directory(environment, "overhead-pass")
    (directory / "list").write_text("".join(f"{problem}\n" for problem in problems))
    command: Command = [
        environment.prentice,
        "learn",
        "list",
        "--jobs",
        "1",
        "--results",
        "results.tsv",
        *ONE_TICK_OPTIONS,
    ]
    subprocess.run(command, cwd=directory, check=True, capture_output=True)
    return [attempt.cpu_seconds for attempt in read_results(directory / "results.tsv").values()]


def time_server(environment: Environment, problems: list[Path]) -> list[float]:
    """Return the seconds of each `prove` request to a server that has the facts of the first of `problems`.

    The first figure includes adding those facts. Each statement of a problem must be on one line.
    """
    command: Command = [environment.prentice, "serve", "--cores", "1", *ONE_TICK_OPTIONS]
    seconds = []
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=problems[0].parent, stdin=pipe, stdout=pipe, text=True) as server:

        def time_request(method: str, lines: list[str]) -> float:
            assert server.stdout
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {"tptp": "\n".join(lines)}}
            start_time = time.perf_counter()
            print(json.dumps(request), file=server.stdin, flush=True)
            response = json.loads(server.stdout.readline())
            if "error" in response:
                raise RuntimeError(f"the `{method}` request failed: {response['error']}")
            return time.perf_counter() - start_time

        adding_seconds = time_request("add", problems[0].read_text().splitlines()[:-1])
        for problem in problems:
            seconds.append(time_request("prove", problem.read_text().splitlines()[-1:]))
    seconds[0] += adding_seconds
    return seconds


def measure_attempt_overhead(environment: Environment) -> Table:
    """Time attempts of one tick in a pass and in a server."""
    problems = list_last_problems(environment)
    table = Table(HEADER)
    table.add_row("`learn`", *format_durations(time_pass(environment, problems)))
    table.add_row("`serve`", *format_durations(time_server(environment, problems)))
    return table


def measure_cached_library(environment: Environment) -> Table:
    """Time `prove --store` with one tick, in a new process for each problem."""
    directory = create_empty_directory(environment, "overhead-prove")
    seconds = []
    for problem in list_last_problems(environment):
        command: Command = [
            environment.prentice,
            "prove",
            problem,
            "--cores",
            "1",
            "--store",
            "store",
            *ONE_TICK_OPTIONS,
        ]
        seconds.append(run_process(command, directory, TIMEOUT_SECONDS).cpu_seconds)
    cache_bytes = sum(path.stat().st_size for path in (directory / "store/library-cache").iterdir())
    table = Table(HEADER, notes=[f"The cache then takes {cache_bytes / 2**20:.0f} MiB."])
    table.add_row("`prove --store`", *format_durations(seconds))
    return table
