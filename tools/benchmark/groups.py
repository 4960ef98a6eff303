"""The groups of measurements. Each produces one table of docs/benchmarks.md."""

from collections.abc import Callable

import basics
import budget
import callers
import connection
import hard_problems
import large_libraries
import learned_search
import libraries
import oracles
import overhead
import portfolio
import premises
import regression
import saturation
import scale
import tableau
import weights
from environment import Environment
from tables import Table

GROUPS: dict[str, Callable[[Environment], Table]] = {
    "headline": libraries.measure_headline,
    "peers": libraries.measure_peers,
    "longer": libraries.measure_longer_limit,
    "rounds": libraries.measure_rounds,
    "windows": large_libraries.measure_windows,
    "windows-engines": large_libraries.measure_single_engines,
    "whole-library": large_libraries.measure_whole_library,
    "oracles": oracles.measure_oracles,
    "network": learned_search.measure_clause_network,
    "step-networks": learned_search.measure_step_networks,
    "aim": learned_search.measure_equational_library,
    "search-oracles": oracles.measure_search_oracles,
    "aim-budget": budget.measure_equational_library,
    "budget": budget.measure_curves,
    "defaults": portfolio.measure_defaults,
    "hard": hard_problems.measure_short_limit,
    "hard-longer": hard_problems.measure_long_limit,
    "hard-cores": hard_problems.measure_two_cores,
    "sustained": hard_problems.measure_sustained_rate,
    "premises": premises.measure_quality,
    "premises-speed": premises.measure_speed,
    "schedules": portfolio.measure_schedules,
    "svm": portfolio.measure_heuristic_selection,
    "cores": portfolio.measure_cores,
    "weights": weights.measure_tuned_weights,
    "swarm": weights.measure_optimizers,
    "server": callers.measure_server,
    "hol-light": callers.measure_hol_light,
    "why3": callers.measure_why3,
    "verified": callers.measure_verification,
    "slurm": callers.measure_slurm,
    "growth": scale.measure_growth,
    "memory": scale.measure_memory,
    "opening": scale.measure_store_opening,
    "overhead": overhead.measure_attempt_overhead,
    "library-cache": overhead.measure_cached_library,
    "huge": scale.measure_huge_problem,
    "reading": basics.measure_reading,
    "limits": basics.measure_limits,
    "wrong": basics.measure_wrong_answers,
    "rate": connection.measure_inference_rate,
    "learning": connection.measure_learning,
    "tableau": tableau.measure_unguided,
    "tableau-online": tableau.measure_online,
    "tableau-offline": tableau.measure_offline,
    "tableau-choices": tableau.measure_ablations,
    "saturation": saturation.measure_unguided,
    "saturation-rate": saturation.measure_clause_rate,
    "saturation-online": saturation.measure_clause_scorer,
    "saturation-mixture": saturation.measure_mixture,
    "regression": regression.measure_regression,
}
# The Cargo example that a group runs.
EXAMPLES_BY_GROUP = {"reading": "read_speed", "sustained": "clause_rate", "swarm": "swarm"}
