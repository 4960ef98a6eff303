"""Measure the connection engine."""

import os
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from environment import STRATEGIES, Environment, read_list
from measurements import run_pass, run_unguided_pass, write_unsolved_sample
from results import MIN_RATE_SECONDS, compare_passes, compare_rates, compute_median_ratio, compute_rates
from strategy_files import write_variant
from tables import Table

LIBRARIES = ["mizar-bushy", "mizar-chainy", "flyspeck-chainy"]
ENGINE_OPTIONS = ["--engine", "connection"]
MEANCOP_COMMAND = ["meancop", "--conj", "--cuts", "rex"]
RATE_SAMPLE_STRIDE = 5
# With these weights, the counts are looked up, but affect the search only as inputs of the network.
NEGLIGIBLE_WEIGHTS = "learned_weight = 1e-6\npath_cost = 1e-6\nedge_power = 1e-6"


def measure_meancop_rate(problem: str, seconds: float) -> float:
    """Return meanCoP's inferences a second over the depths that it completes, or 0 if that time is too short."""
    command = ["timeout", str(seconds), *MEANCOP_COMMAND, problem]
    variables = {**os.environ, "LOG": "info"}
    start_time = 0.0
    end_time = 0.0
    inference_count = 0
    with subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
        assert child.stderr is not None
        for line in child.stderr:
            if b"search with depth" in line and not start_time:
                start_time = time.perf_counter()
            elif match := re.search(rb"completed after (\d+) inferences", line):
                inference_count += int(match[1])
                end_time = time.perf_counter()
    search_seconds = end_time - start_time
    return inference_count / search_seconds if search_seconds >= MIN_RATE_SECONDS else 0.0


def measure_inference_rate(environment: Environment) -> Table:
    """Compare meanCoP with the mode that uses its calculus, on a sample of the mizar-bushy probe list."""
    table = Table(["Problems", "Prentice, million a second", "meanCoP, million a second", "Median ratio"])
    if not shutil.which("meancop"):
        return table
    corpus = environment.corpora / "mizar-bushy"
    sample = environment.write_list("plain", corpus, read_list(corpus / "probe.list")[::RATE_SAMPLE_STRIDE])
    rates = compute_rates(run_unguided_pass(environment, "plain", sample, "--strategy", STRATEGIES / "plain.toml"))
    with ThreadPoolExecutor(environment.job_count) as pool:
        meancop_rates = pool.map(lambda problem: measure_meancop_rate(problem, environment.seconds), rates)
        table.add_row(*compare_rates(rates, dict(zip(rates, meancop_rates, strict=True))))
    return table


def measure_learning(environment: Environment) -> Table:
    """Compare an on-line pass from an empty store with an unguided one, in proofs and in inference rate."""
    table = Table(
        ["Library", "Problems", "Unguided", "On-line", "Ratio", "Rate ratio, guided", "Rate ratio, negligible weights"]
    )
    negligible_strategy = write_variant(environment, "negligible-weights", "connection", NEGLIGIBLE_WEIGHTS)
    for library in LIBRARIES:
        corpus = environment.corpora / library
        name = f"{library}.connection"
        unguided = run_unguided_pass(environment, f"{name}.unguided", corpus / "probe.list", *ENGINE_OPTIONS)
        online = run_pass(environment, f"{name}.online", corpus / "all.list", *ENGINE_OPTIONS)

        # The rates are measured in succession, because a machine's speed drifts during a long pass.
        sample = write_unsolved_sample(environment, f"{name}.unsolved", corpus / "probe.list", online.results)
        store = online.store_directory
        guided_sample = run_pass(environment, f"{name}.rate.guided", sample, *ENGINE_OPTIONS, initial_store=store)
        unguided_rates = compute_rates(run_unguided_pass(environment, f"{name}.rate.unguided", sample, *ENGINE_OPTIONS))
        negligible_sample = run_pass(
            environment, f"{name}.rate.negligible", sample, "--strategy", negligible_strategy, initial_store=store
        )
        table.add_row(
            library,
            *compare_passes(online.results, unguided).format_cells(),
            compute_median_ratio(compute_rates(guided_sample.results), unguided_rates),
            compute_median_ratio(compute_rates(negligible_sample.results), unguided_rates),
        )
    return table
