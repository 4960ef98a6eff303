"""Measure the saturation engine."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from environment import STRATEGIES, Environment, read_list
from measurements import run_pass, run_per_problem, run_unguided_pass, write_unsolved_sample
from processes import Command, run_process
from results import (
    SATISFIABLE_STATUSES,
    compare_passes,
    compare_rates,
    compute_median_ratio,
    compute_rates,
    count_proofs,
    find_problems,
    find_proved,
    format_ratio,
)
from strategy_files import read_strategy, write_strategy
from tables import Table

PROBE_LISTS = ["tptp/fo-probe", "mizar-bushy/probe", "hol4-th1/probe", "hol4-th0/probe"]
# Bridge's fourth heuristic, which has no splitting.
HEURISTIC_NUMBER = 4
E_HEURISTIC_OPTIONS = [
    *["-tKBO6", "-winvfreqrank", "-c1", "-Ginvfreq", "-F1", "-WSelectMaxLComplexAvoidPosPred", "--simul-paramod"],
    *["--prefer-initial-clauses", "--forward-context-sr", "--destructive-er", "--destructive-er-aggressive"],
    "-H(10*ConjectureRelativeSymbolWeight(ConstPrio,0.1,100,100,100,100,1.5,1.5,1.5),1*FIFOWeight(ConstPrio))",
]
# E's time includes reading, so rates are compared only on problems with at most this many clauses.
MAX_INPUT_CLAUSE_COUNT = 500
# E may use this much time after its soft limit to print its statistics.
E_GRACE_SECONDS = 5
RATE_SAMPLE_STRIDE = 3
MIXTURE_QUEUE = 'by = "mixture"'
EXPERT_QUEUES = {
    "Symbols": 'by = "symbols"',
    "Depth": 'by = "depth"',
    "Symbols, with variables at half weight": 'by = "symbols", variable = 0.5',
    "The clause scorer": 'by = "learned", blend = 0',
    "The mixture of these four": MIXTURE_QUEUE,
}
# The pass that fills the initial store of the experts has this fraction of the time limit.
TRAINING_TIME_FACTOR = 0.1


def measure_unguided(environment: Environment) -> Table:
    """Count the verdicts with no store, in a fresh process for each problem."""
    table = Table(["Probe list", "Problems", "Proved", "Satisfiable"])
    command = environment.build_prove_command("--engine", "saturation")
    for list_name in PROBE_LISTS:
        problem_list = environment.corpora / f"{list_name}.list"
        results = run_per_problem(environment, f"{list_name}.saturation", problem_list, command)
        table.add_row(list_name, len(results), count_proofs(results), len(find_problems(results, SATISFIABLE_STATUSES)))
    return table


def parse_e_statistic(output: str, label: str) -> float:
    """Return the number after `label` in E's `output`, or 0 if it is absent."""
    match = re.search(rf"{label} *: ([\d.]+)", output)
    return float(match[1]) if match else 0.0


def measure_e_rate(problem: str, corpus: Path, seconds: float) -> float:
    """Return the clauses that E generates in a second, or 0 if the problem is too large or is solved too soon."""
    limit_options = [f"--soft-cpu-limit={round(seconds)}", f"--cpu-limit={round(seconds) + E_GRACE_SECONDS}"]
    output_options = ["-s", "--print-statistics", "--resources-info"]
    command = ["eprover", *E_HEURISTIC_OPTIONS, *limit_options, *output_options, problem]
    output = run_process(command, corpus, seconds + 2 * E_GRACE_SECONDS).output
    cpu_seconds = parse_e_statistic(output, "Total time")
    if cpu_seconds < seconds / 2 or parse_e_statistic(output, "Initial clauses") > MAX_INPUT_CLAUSE_COUNT:
        return 0.0
    return parse_e_statistic(output, "Generated clauses") / cpu_seconds


def measure_clause_rate(environment: Environment) -> Table:
    """Compare the rate of generated clauses with E's under one heuristic, on a sample of tptp/fo-probe."""
    table = Table(["Problems", "Prentice, million a second", "E, million a second", "Median ratio"])
    if not shutil.which("eprover"):
        return table
    corpus = environment.corpora / "tptp"
    mode = read_strategy("bridge").split("[[saturation]]")[HEURISTIC_NUMBER]
    strategy = write_strategy(environment, "bridge", f"[[saturation]]{mode}")
    sample = environment.write_list("bridge", corpus, read_list(corpus / "fo-probe.list")[::RATE_SAMPLE_STRIDE])
    rates = compute_rates(run_unguided_pass(environment, "bridge", sample, "--strategy", strategy))
    with ThreadPoolExecutor(environment.job_count) as pool:
        e_rates = pool.map(lambda problem: measure_e_rate(problem, corpus, environment.seconds), rates)
        table.add_row(*compare_rates(rates, dict(zip(rates, e_rates, strict=True))))
    return table


def measure_clause_scorer(environment: Environment) -> Table:
    """Compare one mode's on-line pass from an empty store with that mode with no store, and with no scorer."""
    table = Table(
        ["Library", "Problems", "No store", "On-line", "Ratio", "No scorer", "Ratio to no scorer", "Rate ratio"]
    )
    text = read_strategy("learning")
    scored: Command = ["--strategy", STRATEGIES / "learning.toml"]
    unscored: Command = [
        "--strategy",
        write_strategy(environment, "unscored", text.replace('by = "learned"', 'by = "symbols"')),
    ]
    # The weight by symbols then dominates, so the scores are computed but have almost no effect.
    ignored: Command = [
        "--strategy",
        write_strategy(environment, "ignored", re.sub(r"blend = [\d.]+", "blend = 100", text)),
    ]
    for library in ["mizar-bushy", "hol4-th1"]:
        corpus = environment.corpora / library
        name = f"{library}.scorer"
        online = run_pass(environment, f"{name}.online", corpus / "all.list", *scored)
        no_store = run_unguided_pass(environment, f"{name}.no-store", corpus / "probe.list", *scored)
        no_scorer = run_unguided_pass(environment, f"{name}.no-scorer", corpus / "probe.list", *unscored)
        scorer_gain = compare_passes(online.results, no_scorer)

        sample = write_unsolved_sample(environment, f"{name}.unsolved", corpus / "probe.list", online.results)
        store = online.store_directory
        ignored_sample = run_pass(environment, f"{name}.rate.ignored", sample, *ignored, initial_store=store).results
        unscored_sample = run_unguided_pass(environment, f"{name}.rate.unscored", sample, *unscored)
        table.add_row(
            library,
            *compare_passes(online.results, no_store).format_cells(),
            scorer_gain.unguided_count,
            format_ratio(scorer_gain.guided_count, scorer_gain.unguided_count),
            compute_median_ratio(compute_rates(ignored_sample), compute_rates(unscored_sample)),
        )
    return table


def write_queue_strategy(environment: Environment, name: str, queue_options: str) -> Path:
    """Write a mode that picks five clauses from a queue with `queue_options` for each one by age."""
    text = f'[[saturation]]\nqueues = [{{ picks = 5, {queue_options} }}, {{ by = "fifo" }}]'
    return write_strategy(environment, name, text)


def measure_mixture(environment: Environment) -> Table:
    """Count the proofs of the mixture and of each expert, after learning from the other first-order problems."""
    table = Table(["Heuristic", "Problems", "Proved", "Of those, not remembered"])
    corpus = environment.corpora / "tptp"
    probe_list = corpus / "fo-probe.list"
    probe_problems = set(read_list(probe_list))
    training_problems = [problem for problem in read_list(corpus / "fo.list") if problem not in probe_problems]
    store = run_pass(
        environment.scale_time(TRAINING_TIME_FACTOR),
        "experts",
        environment.write_list("experts", corpus, training_problems),
        "--strategy",
        write_queue_strategy(environment, "experts", MIXTURE_QUEUE),
    ).store_directory
    for index, (title, queue_options) in enumerate(EXPERT_QUEUES.items()):
        name = f"expert-{index}"
        strategy = write_queue_strategy(environment, name, queue_options)
        results = run_pass(environment, name, probe_list, "--strategy", strategy, initial_store=store).results
        proved = find_proved(results)
        table.add_row(title, len(results), len(proved), sum(not results[problem].is_remembered for problem in proved))
    return table
