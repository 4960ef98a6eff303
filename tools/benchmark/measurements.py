"""Run provers on lists of problems. Every measurement is cached, and resumes after an interruption."""

import json
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from environment import Environment, list_input_files, read_list
from processes import TIMEOUT, Command, run_process, run_sampling_memory
from results import PROOF_STATUSES, Attempt, Results, find_internal_errors, find_proved, read_results

# A prover is killed after this multiple of its time limit.
KILL_TIME_FACTOR = 1.2
UNSOLVED_SAMPLE_SIZE = 20


class JournalEntry(TypedDict):
    """One line of the journal of `run_alternately`. Its lists have one element for each command."""

    problem: str
    statuses: list[str]
    cpu_seconds: list[float]
    internal_errors: list[str]


@dataclass(frozen=True)
class Pass:
    """A finished pass of `prentice learn`."""

    results: Results
    # The store exists only if the pass was guided.
    store_directory: Path
    resident_mebibytes: list[int]
    # Both output streams of the command.
    output: str


def run_per_problem(
    environment: Environment, name: str, problem_list: Path, command: Command, subset: list[str] | None = None
) -> Results:
    """Start `command` once for each problem, with the problem as its last argument."""
    return run_alternately(environment, name, problem_list, [command], subset)[0]


def run_alternately(
    environment: Environment,
    name: str,
    problem_list: Path,
    commands: Sequence[Command],
    subset: list[str] | None = None,
) -> list[Results]:
    """Start each of the `commands` once for each problem, and return the results of each command.

    One job runs all commands on a problem in succession, so a drift in the machine's speed affects them
    equally. The first command rotates, so that none always finds the problem in the page cache.
    With a `subset` of the list, only those problems are run.
    """
    settings = [f"{environment.seconds:g}", str(environment.job_count)]
    keyed_commands = [[*command, *settings] for command in commands]
    directory = environment.create_cache_directory(name, keyed_commands, list_input_files(problem_list))
    journal_path = directory / "journal.jsonl"
    entries = read_journal(journal_path)
    problems = read_list(problem_list) if subset is None else subset

    def attempt_problem(problem_index: int) -> JournalEntry:
        return run_commands(environment, problem_list.parent, problems[problem_index], commands, problem_index)

    missing_indices = [index for index, problem in enumerate(problems) if problem not in entries]
    with ThreadPoolExecutor(environment.job_count) as pool, journal_path.open("a") as journal:
        try:
            for entry in pool.map(attempt_problem, missing_indices):
                print(json.dumps(entry), file=journal, flush=True)
                entries[entry["problem"]] = entry
        finally:
            pool.shutdown(cancel_futures=True)

    all_results: list[Results] = [{} for _ in commands]
    for problem in problems:
        entry = entries[problem]
        environment.record_internal_errors(entry["internal_errors"])
        for results, status, cpu_seconds in zip(all_results, entry["statuses"], entry["cpu_seconds"], strict=True):
            results[problem] = Attempt(status, cpu_seconds)
    return all_results


def run_commands(
    environment: Environment, corpus: Path, problem: str, commands: Sequence[Command], rotation: int
) -> JournalEntry:
    """Run all `commands` on `problem`, from the one at index `rotation`. A proof over the CPU limit is a timeout."""
    command_count = len(commands)
    entry = JournalEntry(
        problem=problem, statuses=[""] * command_count, cpu_seconds=[0.0] * command_count, internal_errors=[]
    )
    for offset in range(command_count):
        command_index = (rotation + offset) % command_count
        command = commands[command_index]
        process = run_process([*command, problem], corpus, KILL_TIME_FACTOR * environment.seconds)
        is_late = process.status in PROOF_STATUSES and process.cpu_seconds > environment.seconds
        entry["statuses"][command_index] = TIMEOUT if is_late else process.status
        entry["cpu_seconds"][command_index] = process.cpu_seconds
        entry["internal_errors"] += find_internal_errors(f"{command[0]} {problem}", process.output)
    return entry


def read_journal(path: Path) -> dict[str, JournalEntry]:
    """Return the entries of a journal by problem. An incomplete last line is removed from the file."""
    if not path.exists():
        return {}
    with path.open("r+b") as file:
        content = file.read()
        complete_size = content.rfind(b"\n") + 1
        file.truncate(complete_size)
    entries: list[JournalEntry] = [json.loads(line) for line in content[:complete_size].splitlines()]
    return {entry["problem"]: entry for entry in entries}


def run_unguided_pass(environment: Environment, name: str, problem_list: Path, *options: str | Path) -> Results:
    """Run `prentice learn --unguided`."""
    return run_pass(environment, name, problem_list, "--unguided", *options).results


def run_pass(
    environment: Environment, name: str, problem_list: Path, *options: str | Path, initial_store: Path | None = None
) -> Pass:
    """Run `prentice learn`. Unless it is `--unguided`, it gets a new store, which is empty or a copy of another.

    `initial_store` must be in a cache directory, so that its path identifies its content.
    """
    limits = ["--time", f"{environment.seconds:g}", "--jobs", str(environment.job_count)]
    command: Command = [environment.prentice, "learn", problem_list, *limits, *options]
    keyed_command: Command = [*command, str(initial_store)]
    directory = environment.create_cache_directory(name, [keyed_command], list_input_files(problem_list))
    store_directory = directory / "store"
    if problem_list.is_file() and not read_list(problem_list):
        # A list of unsolved problems may be empty, which `prentice learn` rejects.
        return Pass({}, store_directory, [], "")
    results_path = directory / "results.tsv"
    log_path = directory / "output.log"
    memory_path = directory / "memory.json"
    if not results_path.exists():
        if initial_store and not store_directory.exists():
            shutil.copytree(initial_store, directory / "store.partial", dirs_exist_ok=True).rename(store_directory)
        store_options: Command = [] if "--unguided" in options else ["--store", store_directory]
        partial_path = directory / "partial.tsv"
        output, samples = run_sampling_memory([*command, *store_options, "--results", partial_path])
        log_path.write_text(output)
        memory_path.write_text(json.dumps(samples))
        partial_path.rename(results_path)
    output = log_path.read_text()
    environment.record_internal_errors(find_internal_errors(name, output))
    return Pass(read_results(results_path), store_directory, json.loads(memory_path.read_text()), output)


def list_unproved(problem_list: Path, results: Results) -> list[str]:
    """Return the problems of `problem_list` that `results` has no proof of."""
    proved = find_proved(results)
    return [problem for problem in read_list(problem_list) if problem not in proved]


def list_training_problems(problem_list: Path) -> list[str]:
    """Return the problems of `problem_list` that are not in the probe list beside it."""
    probe_problems = set(read_list(problem_list.parent / "probe.list"))
    return [problem for problem in read_list(problem_list) if problem not in probe_problems]


def write_unsolved_sample(environment: Environment, name: str, problem_list: Path, results: Results) -> Path:
    """Write a list of about UNSOLVED_SAMPLE_SIZE evenly spaced problems that `results` has no proof of."""
    unsolved = list_unproved(problem_list, results)
    stride = max(1, len(unsolved) // UNSOLVED_SAMPLE_SIZE)
    return environment.write_list(name, problem_list.parent, unsolved[::stride])
