"""Compare the binary under test with a baseline binary."""

import sys
from dataclasses import replace
from pathlib import Path

from environment import Environment
from measurements import run_alternately
from portfolio import PROBE_LISTS
from processes import CRASH
from results import PROOF_STATUSES, SATISFIABLE_STATUSES, Results, find_problems, find_proved
from tables import Table

# The statuses of a rejected input or of an internal error.
ERROR_STATUSES = {"Error", "InputError", "SyntaxError", "SemanticError", "TypeError"}
BINARY_NAMES = ["baseline", "current"]
CATEGORIES = ["Proofs", "Crashes", "Errors", "Wrong"]


def read_known_statuses(corpus: Path) -> dict[str, str]:
    """Return the statuses in the `status.tsv` of `corpus`, by problem. The file may be absent."""
    path = corpus / "status.tsv"
    rows = [line.split("\t") for line in path.read_text().splitlines()] if path.exists() else []
    return {row[0]: row[1] for row in rows}


def find_wrong_statuses(results: Results, other_results: Results, known_statuses: dict[str, str]) -> set[str]:
    """Return the problems on which `results` contradicts the known status.

    A problem with no known status is taken to be a theorem, unless `other_results` also reports a model.
    """
    wrong_problems = set()
    for problem, attempt in results.items():
        known_status = known_statuses.get(problem)
        if attempt.status in PROOF_STATUSES:
            is_wrong = known_status in SATISFIABLE_STATUSES
        elif attempt.status not in SATISFIABLE_STATUSES:
            is_wrong = False
        elif known_status in PROOF_STATUSES | SATISFIABLE_STATUSES:
            is_wrong = known_status in PROOF_STATUSES
        else:
            is_wrong = other_results[problem].status not in SATISFIABLE_STATUSES
        if is_wrong:
            wrong_problems.add(problem)
    return wrong_problems


def classify_problems(results: Results, other_results: Results, known_statuses: dict[str, str]) -> dict[str, set[str]]:
    """Return the problems of `results` in each of the CATEGORIES."""
    wrong_problems = find_wrong_statuses(results, other_results, known_statuses)
    return {
        "Proofs": find_proved(results) - wrong_problems,
        "Crashes": find_problems(results, {CRASH}),
        "Errors": find_problems(results, ERROR_STATUSES),
        "Wrong": wrong_problems,
    }


def measure_regression(environment: Environment) -> Table:
    """Run both binaries alternately on each probe list, with no store."""
    assert environment.baseline is not None
    commands = [replace(environment, prentice=environment.baseline).build_prove_command()]
    commands.append(environment.build_prove_command())
    print(f"Baseline: {environment.baseline}\nCurrent: {environment.prentice}", file=sys.stderr)
    columns = [(category, binary_name) for category in CATEGORIES for binary_name in BINARY_NAMES]
    table = Table(["Probe list", "Problems", *(f"{category}, {binary_name}" for category, binary_name in columns)])
    totals = dict.fromkeys(columns, 0)
    problem_count = 0
    for list_name in PROBE_LISTS:
        problem_list = environment.corpora / f"{list_name}.list"
        baseline, current = run_alternately(environment, f"{list_name}.regression", problem_list, commands)
        known_statuses = read_known_statuses(problem_list.parent)
        counts = {}
        for binary_name, results, other_results in [("baseline", baseline, current), ("current", current, baseline)]:
            for category, problems in classify_problems(results, other_results, known_statuses).items():
                counts[category, binary_name] = len(problems)
                totals[category, binary_name] += len(problems)
                if problems and category != "Proofs":
                    details = ", ".join(f"{problem} ({results[problem].status})" for problem in sorted(problems))
                    table.notes.append(f"{category} of the {binary_name} binary on {list_name}: {details}.")
        table.add_row(list_name, len(current), *(counts[column] for column in columns))
        problem_count += len(current)
        baseline_count = counts["Proofs", "baseline"]
        print(f"{list_name}: {counts['Proofs', 'current']} proofs against {baseline_count}", file=sys.stderr)
    table.add_row("Total", problem_count, *totals.values())
    if totals["Proofs", "baseline"]:
        ratio = totals["Proofs", "current"] / totals["Proofs", "baseline"]
        table.notes.insert(0, f"The current binary finds {ratio:.1%} of the baseline's number of proofs.")
    return table
