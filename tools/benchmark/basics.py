"""Measure the reader, the resource limits, and the number of wrong answers."""

import re
import statistics

from environment import EXAMPLES, REPOSITORY, Environment, read_list
from measurements import run_unguided_pass
from processes import capture_output, run_process
from results import SATISFIABLE_STATUSES, count_proofs, find_problems
from tables import Table

CASES = REPOSITORY / "problems/cases"
# For each corpus: its list, and the stride at which the list is sampled.
READING_SAMPLES = {
    "tptp": ("Problems", 1),
    "hol4-th0": ("all.list", 1),
    "hol4-th1": ("all.list", 1),
    "mizar-bushy": ("all.list", 1),
    "mizar-chainy": ("all.list", 20),
    "flyspeck-chainy": ("all.list", 40),
}
INCONCLUSIVE_STATUSES = {"GaveUp", "Timeout", "TypeError"}
STARTUP_RUN_COUNT = 100
TIMEOUT_SECONDS = 10


def measure_reading(environment: Environment) -> Table:
    """Measure the throughput of the reader with type checking, and count the files that it rejects."""
    table = Table(["Corpus", "MB/s"])
    for corpus, (list_name, stride) in READING_SAMPLES.items():
        output = capture_output([EXAMPLES / "read_speed", environment.corpora / corpus / list_name, str(stride)])
        *rejections, summary = output.splitlines()
        table.add_row(corpus, re.findall(r"(\d+) MB/s", summary)[0])
        if rejections:
            table.notes.append(f"{len(rejections)} files of {corpus} are rejected.")
    return table


def measure_wrong_answers(environment: Environment) -> Table:
    """Count the verdicts that contradict a known status. A crash on a regression case counts too."""
    table = Table(["Problems", "Count", "Wrong answers"])
    case_paths = sorted(CASES.glob("*.p"))
    wrong_count = 0
    for path in case_paths:
        # A case starts with `% Status : NAME`.
        expected = path.read_text(errors="replace").split()[3]
        actual = run_process(environment.build_prove_command(path.name), CASES, environment.seconds + 1).status
        if actual != expected and actual not in INCONCLUSIVE_STATUSES:
            wrong_count += 1
            table.notes.append(f"`{path.name}` gets `{actual}`; expected `{expected}`.")
    table.add_row("`problems/cases`", len(case_paths), wrong_count)
    results = run_unguided_pass(environment, "non-theorems", environment.corpora / "tptp/non-theorems.list")
    table.add_row("tptp/non-theorems", len(results), count_proofs(results))
    satisfiable_count = len(find_problems(results, SATISFIABLE_STATUSES))
    table.notes.append(f"{satisfiable_count} of the non-theorems are correctly reported as satisfiable.")
    return table


def measure_limits(environment: Environment) -> Table:
    """Measure the start-up time, and how closely the limits hold on the largest problems."""
    table = Table(["Measurement", "Result"])
    prentice = environment.prentice
    startup_seconds = [
        run_process([prentice, "role_corollary.p"], CASES, TIMEOUT_SECONDS).wall_seconds
        for _ in range(STARTUP_RUN_COUNT)
    ]
    title = f"Start to exit on a trivial problem, median of {STARTUP_RUN_COUNT}"
    table.add_row(title, f"{1000 * statistics.median(startup_seconds):.1f} ms")

    corpus = environment.corpora / "flyspeck-chainy"
    largest_problems = read_list(corpus / "probe.list")[-10:]
    overruns = []
    for problem in largest_problems:
        for seconds in [0.05, 0.5]:
            process = run_process([prentice, problem, "--time", str(seconds)], corpus, TIMEOUT_SECONDS)
            overruns.append(process.wall_seconds - seconds)
    title = f"Exit after `--time`, worst of {len(overruns)} runs on the largest problems"
    table.add_row(title, f"{1000 * max(overruns):.0f} ms")

    for mebibytes in [32, 128]:
        options = ["--time", "2", "--memory", str(mebibytes)]
        peak = max(
            run_process([prentice, problem, *options], corpus, TIMEOUT_SECONDS).peak_mebibytes
            for problem in largest_problems[:5]
        )
        table.add_row(f"Peak memory under `--memory {mebibytes}`", f"{peak:.0f} MiB")
    return table
