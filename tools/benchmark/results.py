"""The results of a prover on a list of problems, and statistics about them."""

import csv
import math
import statistics
from dataclasses import dataclass
from pathlib import Path

PROOF_STATUSES = {"Theorem", "Unsatisfiable", "ContradictoryAxioms"}
SATISFIABLE_STATUSES = {"Satisfiable", "CounterSatisfiable"}
# Prentice prints this with every internal error, even if another search then finds a proof.
INTERNAL_ERROR_MARKER = "this is a bug"
# The inference rate of a shorter search is too noisy to use.
MIN_RATE_SECONDS = 0.05


@dataclass(frozen=True)
class Attempt:
    """One attempt on one problem."""

    status: str
    cpu_seconds: float
    # The remaining fields are known only for `prentice learn`.
    round_index: int = 0
    is_remembered: bool = False
    inference_count: int = 0
    search_seconds: float = 0.0
    is_leaked: bool = False


# The attempt on each problem, by the problem's name in its list.
Results = dict[str, Attempt]


def read_table(path: Path) -> list[dict[str, str]]:
    """Return the rows of a tab-separated file that has a header."""
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def read_results(path: Path) -> Results:
    """Read a results file of `prentice learn`."""
    return {
        row["problem"]: Attempt(
            status=row["status"],
            cpu_seconds=float(row["cpu_seconds"]),
            round_index=int(row["round"]),
            is_remembered=row["remembered"] == "true",
            inference_count=int(row["inferences"]),
            search_seconds=float(row["search_seconds"]),
            is_leaked=row.get("leaked") == "true",
        )
        for row in read_table(path)
    }


def find_internal_errors(source: str, output: str) -> list[str]:
    """Return the lines of `output` that report a bug in Prentice, each prefixed with `source`."""
    return [f"{source}: {line}" for line in output.splitlines() if INTERNAL_ERROR_MARKER in line]


def find_problems(results: Results, statuses: set[str]) -> set[str]:
    """Return the problems that have one of the `statuses`."""
    return {problem for problem, attempt in results.items() if attempt.status in statuses}


def find_proved(results: Results) -> set[str]:
    """Return the problems that have a proof."""
    return find_problems(results, PROOF_STATUSES)


def count_proofs(results: Results) -> int:
    """Return the number of problems that have a proof."""
    return len(find_proved(results))


def sum_cpu_seconds(results: Results) -> float:
    """Return the CPU time of all attempts."""
    return sum(attempt.cpu_seconds for attempt in results.values())


def format_ratio(numerator: float, denominator: float) -> str:
    """Return the ratio with two decimals, or the empty string if it is undefined."""
    return f"{numerator / denominator:.2f}" if denominator else ""


@dataclass(frozen=True)
class GuidanceComparison:
    """The proofs of a guided and an unguided pass, on the problems that are neither remembered nor leaked."""

    problem_count: int
    unguided_count: int
    guided_count: int

    def format_cells(self) -> list[object]:
        """Return the three counts, and the ratio of guided to unguided proofs."""
        ratio = format_ratio(self.guided_count, self.unguided_count)
        return [self.problem_count, self.unguided_count, self.guided_count, ratio]


def compare_passes(guided: Results, unguided: Results) -> GuidanceComparison:
    """Compare two passes on the problems of `unguided`, all of which `guided` has attempted."""
    problems = {problem for problem in unguided if not (guided[problem].is_remembered or guided[problem].is_leaked)}
    return GuidanceComparison(len(problems), len(find_proved(unguided) & problems), len(find_proved(guided) & problems))


def compute_sign_test(gained_count: int, lost_count: int) -> float:
    """Return the two-sided p-value of the exact sign test, which is McNemar's test, for two paired passes."""
    total = gained_count + lost_count
    tail_count = sum(math.comb(total, count) for count in range(min(gained_count, lost_count) + 1))
    return min(1.0, math.ldexp(tail_count, 1 - total))


def compute_rates(results: Results) -> dict[str, float]:
    """Return the inferences a second of each search that took at least MIN_RATE_SECONDS."""
    return {
        problem: attempt.inference_count / attempt.search_seconds
        for problem, attempt in results.items()
        if attempt.search_seconds >= MIN_RATE_SECONDS
    }


def compute_median_ratio(rates: dict[str, float], reference_rates: dict[str, float]) -> str:
    """Return the median ratio of `rates` to `reference_rates`, or the empty string if no problem has both."""
    ratios = [rate / reference_rates[problem] for problem, rate in rates.items() if reference_rates.get(problem)]
    return f"{statistics.median(ratios):.2f}" if ratios else ""


def compare_rates(rates: dict[str, float], reference_rates: dict[str, float]) -> list[object]:
    """Return the number of problems that have both rates, both median rates in millions, and the median ratio."""
    problems = [problem for problem in rates if reference_rates.get(problem)]
    if not problems:
        return [0, "", "", ""]
    medians = [statistics.median(side[problem] for problem in problems) for side in (rates, reference_rates)]
    return [len(problems), *(f"{median / 1e6:.2f}" for median in medians), compute_median_ratio(rates, reference_rates)]
