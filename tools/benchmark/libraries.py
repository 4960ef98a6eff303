"""Measure the libraries beside other provers: on-line passes, longer limits and further rounds."""

import re
import shutil
from collections import Counter

from environment import Environment, read_list
from measurements import Pass, run_pass, run_per_problem
from portfolio import run_without_store
from processes import Command, capture_output
from results import PROOF_STATUSES, Attempt, Results, compare_passes, count_proofs, find_proved, sum_cpu_seconds
from tables import Table

LIBRARIES = ["flyspeck-chainy", "mizar-chainy", "hol4-th1", "mizar-bushy"]
LONGER_TIME_FACTOR = 10
LONGER_SAMPLE_STRIDE = 12
ROUNDS_TIME_FACTOR = 0.1
ROUND_COUNT = 4
NO_STORE = "Prentice, no store"
ONLINE = "Prentice, on-line"


def list_baseline_provers(environment: Environment, library: str) -> dict[str, Command]:
    """Return the command of each other prover that is on PATH and can read `library`."""
    seconds = str(max(1, round(environment.seconds)))
    commands: dict[str, Command] = {
        "Vampire": ["vampire", "--mode", "casc", "--cores", "1", "-p", "off", "-t", seconds]
    }
    if not library.startswith("hol4"):
        commands["E"] = ["eprover", "--tstp-format", "--auto", "-s", f"--cpu-limit={seconds}"]
    return {name: command for name, command in commands.items() if shutil.which(command[0])}


def run_baseline_prover(environment: Environment, library: str, prover: str) -> Results:
    """Run one of the other provers on the probe list of `library`."""
    command = list_baseline_provers(environment, library)[prover]
    return run_per_problem(environment, f"{library}.{prover}", environment.corpora / library / "probe.list", command)


def run_online_pass(environment: Environment, library: str) -> Pass:
    """Run the defaults over the whole of `library`, from an empty store."""
    return run_pass(environment, f"{library}.online", environment.corpora / library / "all.list")


def write_comparison_page(environment: Environment, library: str, results_by_prover: dict[str, Results]) -> None:
    """Write the HTML page of `prentice compare`, and its first plot, to the directory `LIBRARY.report`."""
    directory = environment.output_directory / f"{library}.report"
    directory.mkdir(exist_ok=True)
    for prover, results in results_by_prover.items():
        lines = [f"{problem}\t{attempt.status}\t{attempt.cpu_seconds:.6f}\n" for problem, attempt in results.items()]
        (directory / prover).write_text("".join(lines))
    capture_output([environment.prentice, "compare", *results_by_prover, "--html", "page.html"], directory=directory)
    plots = re.findall(r"(?s)<svg.*?</svg>", (directory / "page.html").read_text())
    (directory / "plot.svg").write_text(f"{plots[0]}\n")


def measure_headline(environment: Environment) -> Table:
    """Compare an on-line pass with no store, on the probe problems."""
    table = Table(["Library", "Problems", "No store", "On-line", "Only with no store", "CPU s a problem, on-line"])
    all_attempts: list[Attempt] = []
    for library in LIBRARIES:
        online = run_online_pass(environment, library).results
        no_store = run_without_store(environment, f"{library}/probe")
        online_proved = find_proved(online) & set(no_store)
        table.add_row(
            library,
            len(no_store),
            count_proofs(no_store),
            len(online_proved),
            len(find_proved(no_store) - online_proved),
            f"{sum_cpu_seconds(online) / len(online):.2f}",
        )
        comparison = compare_passes(online, no_store)
        if remembered_count := len(no_store) - comparison.problem_count:
            table.notes.append(
                f"On {library}, {remembered_count} probe problems were remembered or leaked; without them, "
                f"the on-line pass proves {comparison.guided_count} against {comparison.unguided_count}."
            )
        all_attempts += online.values()
        write_comparison_page(environment, library, {NO_STORE: no_store, ONLINE: online})
    late_attempts = [attempt for attempt in all_attempts if attempt.cpu_seconds > environment.seconds]
    late_proof_count = sum(attempt.status in PROOF_STATUSES for attempt in late_attempts)
    table.notes.append(
        f"{len(late_attempts)} of the {len(all_attempts):,} on-line attempts exceeded the limit, "
        f"and {late_proof_count} of those found a proof."
    )
    return table


def measure_peers(environment: Environment) -> Table:
    """Compare an on-line pass with each other prover, on the probe problems."""
    table = Table(["Library", "E", "Vampire", "On-line", "Only by E", "Only by Vampire"])
    for library in LIBRARIES:
        online = run_online_pass(environment, library).results
        online_proved = find_proved(online) & set(read_list(environment.corpora / library / "probe.list"))
        provers = list_baseline_provers(environment, library)
        results_by_prover = {prover: run_baseline_prover(environment, library, prover) for prover in provers}
        columns = [results_by_prover.get(prover) for prover in ["E", "Vampire"]]
        table.add_row(
            library,
            *(count_proofs(results) if results else "" for results in columns),
            len(online_proved),
            *(len(find_proved(results) - online_proved) if results else "" for results in columns),
        )
    return table


def count_proofs_at_both_limits(
    longer: Environment, library: str, prover: str, command: Command, results: Results, sample: set[str]
) -> str:
    """Return the proofs of `sample` in `results`, and their number after a retry of the others by `command`."""
    name = f"{library}.{prover}.longer"
    proved = find_proved(results) & sample
    retry_list = longer.write_list(name, longer.corpora / library, sorted(sample - proved))
    new_proof_count = count_proofs(run_per_problem(longer, name, retry_list, command))
    return f"{len(proved)}, {len(proved) + new_proof_count}"


def measure_longer_limit(environment: Environment) -> Table:
    """Give Vampire, and Prentice with no store, a longer time limit on a sample of each probe list."""
    longer = environment.scale_time(LONGER_TIME_FACTOR)
    limits = f"{environment.seconds:g} s and {longer.seconds:g} s"
    table = Table(
        ["Library", "Sample", f"Vampire, {limits}", f"No store, {limits}", f"On-line, {environment.seconds:g} s"]
    )
    for library in LIBRARIES:
        sample = set(read_list(environment.corpora / library / "probe.list")[::LONGER_SAMPLE_STRIDE])
        vampire_counts = ""
        if command := list_baseline_provers(longer, library).get("Vampire"):
            results = run_baseline_prover(environment, library, "Vampire")
            vampire_counts = count_proofs_at_both_limits(longer, library, "Vampire", command, results, sample)
        results = run_without_store(environment, f"{library}/probe")
        command = longer.build_prove_command()
        no_store_counts = count_proofs_at_both_limits(longer, library, "default", command, results, sample)
        online_count = len(find_proved(run_online_pass(environment, library).results) & sample)
        table.add_row(library, len(sample), vampire_counts, no_store_counts, online_count)
    return table


def measure_rounds(environment: Environment) -> Table:
    """Count the new proofs in each round of a pass over a probe list, at a short time limit."""
    environment = environment.scale_time(ROUNDS_TIME_FACTOR)
    table = Table(["Library", *(f"Round {index + 1}" for index in range(ROUND_COUNT))])
    for library in LIBRARIES:
        probe_list = environment.corpora / library / "probe.list"
        results = run_pass(environment, f"{library}.rounds", probe_list, "--rounds", str(ROUND_COUNT)).results
        proof_counts = Counter(results[problem].round_index for problem in find_proved(results))
        table.add_row(library, *(proof_counts[index] for index in range(ROUND_COUNT)))
    return table
