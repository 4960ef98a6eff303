"""Measure `tune weights`."""

import re
from pathlib import Path

from environment import EXAMPLES, STRATEGIES, Environment, list_input_files, read_list
from measurements import list_training_problems, run_pass
from processes import Command, capture_output
from results import compute_sign_test, find_proved
from tables import Table

TUNING_LIBRARY = "hol4-th0"
# The weights are tuned, and their model is trained, at this fraction of the time limit.
TUNING_TIME_FACTOR = 0.05
TUNING_EVALUATION_COUNT = 64


def list_tuning_problems(environment: Environment) -> list[str]:
    """Return every second problem of the tuning library outside its probe list."""
    return list_training_problems(environment.corpora / TUNING_LIBRARY / "all.list")[::2]


def write_tuning_list(environment: Environment) -> Path:
    """Write the list that the weights are tuned on."""
    return environment.write_list("weights", environment.corpora / TUNING_LIBRARY, list_tuning_problems(environment))


def measure_optimizers(environment: Environment) -> Table:
    """Compare the particle swarm with `pso-rs` and with random search, on equal numbers of evaluations."""
    program = EXAMPLES / "swarm"
    problem_list = write_tuning_list(environment)
    arguments = [f"{TUNING_TIME_FACTOR * environment.seconds:g}", str(TUNING_EVALUATION_COUNT)]
    directory = environment.create_cache_directory("swarm", [[program, *arguments]], list_input_files(problem_list))
    output = capture_output([program, problem_list, directory / "store", *arguments])
    costs = dict(re.findall(r"(?m)^training cost of (.+)\t(.+)$", output))
    table = Table(["Optimizer", "Cost on the sample", "Held-out problems", "Proved"])
    for name, proof_count, problem_count in re.findall(r"(?m)^(.+)\t(\d+)\t(\d+)\t", output):
        table.add_row(name, costs[name], problem_count, proof_count)
    return table


def measure_tuned_weights(environment: Environment) -> Table:
    """Tune the tableau engine's weights, and compare them with the starting ones on all other problems."""
    starting_strategy = STRATEGIES / "tableau.toml"
    problem_list = write_tuning_list(environment)
    command: Command = [
        *(environment.prentice, "tune", "weights", problem_list),
        *("--strategy", starting_strategy),
        *("--time", f"{TUNING_TIME_FACTOR * environment.seconds:g}"),
        *("--evaluations", str(TUNING_EVALUATION_COUNT)),
        *("--jobs", str(environment.job_count)),
    ]
    directory = environment.create_cache_directory("tune-weights", [command], list_input_files(problem_list))
    tuned_strategy = directory / "tuned.toml"
    capture_output([*command, "--store", directory / "store", "--out", tuned_strategy])
    training_store = next((directory / "store").glob("training-*"))

    corpus = environment.corpora / TUNING_LIBRARY
    tuning_problems = set(list_tuning_problems(environment))
    other_problems = [problem for problem in read_list(corpus / "all.list") if problem not in tuning_problems]
    held_out_list = environment.write_list("weights-held-out", corpus, other_problems)
    scaled = environment.scale_time(TUNING_TIME_FACTOR)
    starting, tuned = (
        find_proved(
            run_pass(scaled, f"{name}-weights", held_out_list, "--strategy", path, initial_store=training_store).results
        )
        for name, path in [("starting", starting_strategy), ("tuned", tuned_strategy)]
    )
    gained_count = len(tuned - starting)
    lost_count = len(starting - tuned)
    p_value = compute_sign_test(gained_count, lost_count)
    table = Table(["Problems", "Starting weights", "Tuned weights", "Gained", "Lost", "p"])
    table.add_row(len(other_problems), len(starting), len(tuned), gained_count, lost_count, f"{p_value:.2g}")
    return table
