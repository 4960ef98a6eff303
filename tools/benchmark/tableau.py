"""Measure the tableau engine."""

from environment import Environment, read_list
from measurements import Pass, list_training_problems, run_pass, run_per_problem, run_unguided_pass
from results import compare_passes, count_proofs, find_proved
from strategy_files import write_variant
from tables import Table

ENGINE_OPTIONS = ["--engine", "tableau"]
LIBRARIES = ["hol4-th0", "hol4-th1"]
PROBE_LISTS = ["hol4-th0/probe", "hol4-th1/probe", "tptp/ho-probe"]
ABLATION_STRIDE = 5
ABLATION_TIME_FACTOR = 0.2
ABLATIONS = [
    'ranking = "lift"',
    'ranking = "confident"',
    'ranking = "positives"',
    'ranking = "pairs"',
    'postprocessing = "drop"',
    'postprocessing = "anonymous"',
    'postprocessing = "axioms"',
    'features = "axioms"',
    'features = "symbols"',
]


def measure_unguided(environment: Environment) -> Table:
    """Count the proofs with no store, in a fresh process for each problem."""
    table = Table(["Probe list", "Problems", "Proved"])
    command = environment.build_prove_command(*ENGINE_OPTIONS)
    for list_name in PROBE_LISTS:
        problem_list = environment.corpora / f"{list_name}.list"
        results = run_per_problem(environment, f"{list_name}.tableau", problem_list, command)
        table.add_row(list_name, len(results), count_proofs(results))
    return table


def run_tableau_pass(environment: Environment, library: str) -> Pass:
    """Run an on-line pass of the tableau engine over `library`, from an empty store."""
    problem_list = environment.corpora / library / "all.list"
    return run_pass(environment, f"{library}.tableau.online", problem_list, *ENGINE_OPTIONS)


def measure_online(environment: Environment) -> Table:
    """Compare an on-line pass from an empty store with unguided passes at the same and at twice the time."""
    table = Table(["Library", "Problems", "Unguided", "On-line", "Ratio", "Unguided at twice the time"])
    for library in LIBRARIES:
        corpus = environment.corpora / library
        name = f"{library}.tableau"
        guided = run_tableau_pass(environment, library).results
        comparisons = []
        for factor in [1, 2]:
            scaled = environment.scale_time(factor)
            unguided = run_unguided_pass(scaled, f"{name}.unguided", corpus / "probe.list", *ENGINE_OPTIONS)
            comparisons.append(compare_passes(guided, unguided))
        table.add_row(library, *comparisons[0].format_cells(), comparisons[1].unguided_count)
    return table


def measure_offline(environment: Environment) -> Table:
    """Fill a store by an unguided round over a library, and then retry only its unsolved probe problems."""
    table = Table(["Library", "Problems", "First round", "Both rounds", "Ratio"])
    options = ["--offline", *ENGINE_OPTIONS]
    for library in LIBRARIES:
        corpus = environment.corpora / library
        name = f"{library}.tableau"
        first_pass = run_pass(environment, f"{name}.first-round", corpus / "all.list", *options, "--rounds", "0")
        first_round = {problem: first_pass.results[problem] for problem in read_list(corpus / "probe.list")}
        proved = find_proved(first_round)
        unsolved = [problem for problem in first_round if problem not in proved]
        retry_list = environment.write_list(f"{name}.retry", corpus, unsolved)
        # A pass without `--offline` would learn as it goes, so this one starts with another unguided round.
        second_pass = run_pass(
            environment, f"{name}.second-round", retry_list, *options, initial_store=first_pass.store_directory
        )
        second_round = {problem: second_pass.results[str(corpus / problem)] for problem in unsolved}
        table.add_row(library, *compare_passes(first_round | second_round, first_round).format_cells())
    return table


def measure_ablations(environment: Environment) -> Table:
    """Count the proofs of on-line passes that differ in one option, on problems outside the probe list."""
    table = Table(["Option", "Problems", "Unguided", "On-line", "Ratio"])
    environment = environment.scale_time(ABLATION_TIME_FACTOR)
    corpus = environment.corpora / "hol4-th0"
    problems = list_training_problems(corpus / "all.list")
    sample = environment.write_list("ablation", corpus, problems[::ABLATION_STRIDE])
    unguided = run_unguided_pass(environment, "ablation.unguided", sample, *ENGINE_OPTIONS)
    for index, option in enumerate(ABLATIONS):
        name = f"ablation-{index}"
        strategy = write_variant(environment, name, "tableau", option)
        guided = run_pass(environment, name, sample, "--strategy", strategy).results
        table.add_row(f"`{option}`", *compare_passes(guided, unguided).format_cells())
    return table
