"""Measure what the networks and the stored lemmas add to a search."""

import re

from environment import Environment
from libraries import run_online_pass
from measurements import run_unguided_pass, write_unsolved_sample
from processes import Command
from results import Results, compare_passes, compute_median_ratio, compute_rates, count_proofs, format_ratio
from strategy_files import extract_built_in_mode, read_strategy, write_strategy
from tables import Table

NETWORK_PROBE_LISTS = ["mizar-bushy/probe", "tptp-divisions/fof-probe", "aim/probe"]
SCORERS = ["symbols", "learned", "network"]
EQUATIONAL_LIBRARY = "aim"
STEP_NETWORK_PROBE_LISTS = ["hol4-th0/probe", "flyspeck-chainy/probe", "mizar-bushy/probe"]
# For each engine, a built-in mode and the options that weigh its network.
STEP_NETWORK_MODES = {
    "tableau": ("tableau-97739a", ["start_network", "match_network"]),
    "connection": ("ground", ["network"]),
}
STEP_NETWORK_TIME_FACTOR = 0.2


def write_network_variant(environment: Environment, name: str, pattern: str, replacement: str) -> Command:
    """Return the options that run `strategies/network.toml` with `replacement` for `pattern`."""
    return ["--strategy", write_strategy(environment, name, re.sub(pattern, replacement, read_strategy("network")))]


def write_scorer_variant(environment: Environment, scorer: str) -> Command:
    """Return the options that run `strategies/network.toml` with its main queue ordered by `scorer`."""
    return write_network_variant(environment, scorer, 'by = "network"', f'by = "{scorer}"')


def run_scorer_pass(environment: Environment, list_name: str, scorer: str) -> Results:
    """Run a probe list with no store and the options of `write_scorer_variant`."""
    probe_list = environment.corpora / f"{list_name}.list"
    options = write_scorer_variant(environment, scorer)
    return run_unguided_pass(environment, f"{list_name}.{scorer}", probe_list, *options)


def measure_clause_network(environment: Environment) -> Table:
    """Compare one mode with the built-in network, with the built-in linear scorer and with no scorer."""
    table = Table(["Probe list", "Problems", "No scorer", "Linear", "Network", "Ratio to no scorer", "Rate ratio"])
    unscored = write_scorer_variant(environment, "symbols")
    # The weight by symbols then dominates, so the scores are computed but have almost no effect.
    ignored = write_network_variant(environment, "ignored-network", r"blend = [\d.]+", "blend = 100")
    for list_name in NETWORK_PROBE_LISTS:
        probe_list = environment.corpora / f"{list_name}.list"
        results = {scorer: run_scorer_pass(environment, list_name, scorer) for scorer in SCORERS}
        sample = write_unsolved_sample(environment, f"{list_name}.unsolved", probe_list, results["symbols"])
        rates = [
            compute_rates(run_unguided_pass(environment, f"{list_name}.rate", sample, *options))
            for options in [ignored, unscored]
        ]
        table.add_row(
            list_name,
            len(results["network"]),
            *(count_proofs(variant_results) for variant_results in results.values()),
            format_ratio(count_proofs(results["network"]), count_proofs(results["symbols"])),
            compute_median_ratio(*rates),
        )
    return table


def measure_step_networks(environment: Environment) -> Table:
    """Compare one mode of the tableau engine, and one of the connection engine, with and without its network."""
    table = Table(["Engine", "Probe list", "Problems", "No network", "Network", "Ratio"])
    environment = environment.scale_time(STEP_NETWORK_TIME_FACTOR)
    for engine, (mode_name, weight_keys) in STEP_NETWORK_MODES.items():
        mode = extract_built_in_mode(mode_name)
        disabled_mode = mode + "".join(f"{key} = 0\n" for key in weight_keys)
        strategies = [
            write_strategy(environment, f"{engine}-no-network", disabled_mode),
            write_strategy(environment, f"{engine}-network", mode),
        ]
        for list_name in STEP_NETWORK_PROBE_LISTS:
            probe_list = environment.corpora / f"{list_name}.list"
            disabled, enabled = (
                run_unguided_pass(environment, f"{list_name}.{strategy.stem}", probe_list, "--strategy", strategy)
                for strategy in strategies
            )
            table.add_row(engine, list_name, *compare_passes(enabled, disabled).format_cells())
    return table


def run_unguided_equational_pass(environment: Environment) -> Results:
    """Run the probe list of EQUATIONAL_LIBRARY with no store."""
    probe_list = environment.corpora / EQUATIONAL_LIBRARY / "probe.list"
    return run_unguided_pass(environment, f"{EQUATIONAL_LIBRARY}.unguided", probe_list)


def measure_equational_library(environment: Environment) -> Table:
    """Compare unguided search with an on-line pass on a library that has no premises to select."""
    unguided = run_unguided_equational_pass(environment)
    online = run_online_pass(environment, EQUATIONAL_LIBRARY).results
    table = Table(["Library", "Problems", "Unguided", "On-line", "Ratio"])
    table.add_row(EQUATIONAL_LIBRARY, *compare_passes(online, unguided).format_cells())
    return table
