"""Measure premise selection."""

import re
import statistics
from pathlib import Path

from environment import Environment, read_list
from processes import Command, capture_output, run_process
from tables import Table

SELECTORS = ["sine", "mepo", "knn", "bayes", "combined", "trees"]
TIMED_SELECTORS = ["knn", "bayes", "trees"]
STATEMENTS_FILE = "statements.p"
DEPENDENCIES_FILE = "atp-dependencies.txt"
ORDER_FILE = "order.txt"
CUTOFF = 64
# The large library consists of copies of the real one, which share only the symbols of its first facts.
COPY_COUNT = 22
SHARED_FACT_COUNT = 600
TIMED_THEOREM_COUNT = 100
TIMEOUT_SECONDS = 3600


def build_evaluate_command(environment: Environment, library: Path, *options: str) -> Command:
    """Return the command that evaluates a selector on the library in the directory `library`."""
    inputs: Command = [library / STATEMENTS_FILE, library / DEPENDENCIES_FILE, "--order", library / ORDER_FILE]
    return [environment.prentice, "premises", "evaluate", *inputs, "--at", str(CUTOFF), *options]


def evaluate_selector(environment: Environment, library: Path, selector: str, *options: str) -> dict[str, str]:
    """Return the metrics that `premises evaluate` prints, by name."""
    output = capture_output(build_evaluate_command(environment, library, "--selector", selector, *options))
    return dict(re.findall(r"(?m)^(.+)\t(.+)$", output))


def read_premise_sets(path: Path) -> dict[str, set[str]]:
    """Return the premises of each theorem, from a file with lines of the form `theorem:premise premise ...`."""
    premise_sets = {}
    for line in path.read_text().splitlines():
        theorem, _, premises = line.partition(":")
        premise_sets[theorem] = set(premises.split())
    return premise_sets


def read_statements(library: Path) -> dict[str, str]:
    """Return the text that follows the role in each line `fof(name, role, ...).` of a library, by name."""
    statements = {}
    for line in (library / STATEMENTS_FILE).read_text().splitlines():
        name, _, remainder = line.removeprefix("fof(").split(",", 2)
        statements[name] = remainder
    return statements


def write_large_library(environment: Environment) -> Path:
    """Write the copies of mizar-premises, with a suffix on each name that is not shared. Return their directory."""
    source = environment.corpora / "mizar-premises"
    word_pattern = re.compile(r"\b[a-z]\w*")
    statements = read_statements(source)
    shared_words = {"fof", "axiom"}
    for name in read_list(source / ORDER_FILE)[:SHARED_FACT_COUNT]:
        shared_words.update(word_pattern.findall(statements[name]))
    shared_words -= set(statements)

    def append_placeholder(match: re.Match[str]) -> str:
        return match[0] if match[0] in shared_words else f"{match[0]}_\0"

    directory = environment.output_directory / "large-library"
    directory.mkdir(exist_ok=True)
    for file_name in [STATEMENTS_FILE, DEPENDENCIES_FILE, ORDER_FILE]:
        template = word_pattern.sub(append_placeholder, (source / file_name).read_text().strip()) + "\n"
        (directory / file_name).write_text(
            "".join(template.replace("\0", f"copy{index}") for index in range(COPY_COUNT))
        )
    return directory


def measure_quality(environment: Environment) -> Table:
    """Score each selector in chronological order, and the published ranking for comparison."""
    table = Table(["Selector", f"Recall at {CUTOFF}", f"Full cover at {CUTOFF}", "Mean rank", "AUC"])
    library = environment.corpora / "mizar-premises"
    proofs = read_premise_sets(library / DEPENDENCIES_FILE)
    published = read_premise_sets(library / f"published-knn-top{CUTOFF}.txt")
    recalls = [len(used & published[theorem]) / len(used) for theorem, used in proofs.items()]
    full_cover = recalls.count(1) / len(recalls)
    table.add_row("The published k-NN", f"{statistics.mean(recalls):.3f}", f"{full_cover:.3f}", "", "")
    for selector in SELECTORS:
        metrics = evaluate_selector(environment, library, selector)
        table.add_row(
            f"`{selector}`",
            f"{float(metrics[f'recall at {CUTOFF}']):.3f}",
            f"{float(metrics[f'full cover at {CUTOFF}']):.3f}",
            metrics["mean rank"],
            f"{float(metrics['AUC']):.3f}",
        )
    return table


def measure_speed(environment: Environment) -> Table:
    """Time ranking and learning on the last theorems of the real library, and of the large one."""
    table = Table(["Facts", *(f"`{selector}`" for selector in TIMED_SELECTORS)])
    large_library = write_large_library(environment)
    options = ["--last", str(TIMED_THEOREM_COUNT)]
    for library in [environment.corpora / "mizar-premises", large_library]:
        cells = []
        for selector in TIMED_SELECTORS:
            metrics = evaluate_selector(environment, library, selector, *options)
            cells.append(f"{float(metrics['median ms to rank']):.2f}, {float(metrics['median ms to learn']):.2f}")
        table.add_row(len(read_list(library / ORDER_FILE)), *cells)
    process = run_process(build_evaluate_command(environment, large_library, *options), large_library, TIMEOUT_SECONDS)
    table.notes.append(f"The larger library takes {process.peak_mebibytes:.0f} MiB.")
    return table
