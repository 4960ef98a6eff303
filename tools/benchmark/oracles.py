"""Locate the loss of a pass: retry the probe problems that it leaves, with one obstacle removed."""

from pathlib import Path

from budget import run_equational_passes, run_window_pass
from environment import Environment
from large_libraries import ENGINES_BY_LIBRARY, run_engine_pass, run_imported_pass
from learned_search import EQUATIONAL_LIBRARY, run_scorer_pass, write_scorer_variant
from libraries import LONGER_TIME_FACTOR, run_online_pass
from measurements import Pass, list_unproved, run_pass, run_unguided_pass, write_unsolved_sample
from results import Results, count_proofs
from tableau import ENGINE_OPTIONS, run_tableau_pass
from tables import Table

COLUMNS = ["Library", "Pass", "Unproved", "Oracle", "Retried", "Proved"]
KNOWN_PREMISES = "Known premises"


def parse_formula_name(line: str) -> str:
    """Return the name of the annotated TPTP formula on `line`."""
    return line.partition("(")[2].partition(",")[0]


class KnownProofs:
    """The statements of a library, each on one line, and the premises of its known proofs."""

    def __init__(self, corpus: Path) -> None:
        self.corpus = corpus
        lines = (corpus / "statements.p").read_text().splitlines()
        self.declarations = [line for line in lines if line.split(",")[1] == "type"]
        self.statements = {parse_formula_name(line): line for line in lines}
        self.premises: dict[str, list[str]] = {}
        for line in (corpus / "dependencies.txt").read_text().splitlines():
            theorem, _, premises = line.partition(":")
            self.premises[theorem] = premises.split()

    def format_reduced_problem(self, problem: str) -> str | None:
        """Return the conjecture of `problem` with only the premises of its known proof, if it has one."""
        conjecture = (self.corpus / problem).read_text().splitlines()[-1]
        premises = self.premises.get(parse_formula_name(conjecture))
        if premises is None:
            return None
        axioms = [self.statements[premise] for premise in premises]
        return "\n".join([*self.declarations, *axioms, conjecture, ""])

    def write_reduced_problems(self, environment: Environment, problems: list[str]) -> list[str]:
        """Write the reduced form of each of the `problems` that has one, and return the paths."""
        paths = []
        for problem in problems:
            if text := self.format_reduced_problem(problem):
                paths.append(str(environment.write_input(f"{self.corpus.name}.reduced/{problem}", text)))
        return paths


def add_known_premises_row(
    environment: Environment, table: Table, known_proofs: KnownProofs, pass_name: str, results: Results, *options: str
) -> None:
    """Retry the probe problems that `results` has no proof of, from the premises of their known proofs."""
    corpus = known_proofs.corpus
    library = corpus.name
    unproved = list_unproved(corpus / "probe.list", results)
    name = f"{library}.reduced"
    reduced_problems = known_proofs.write_reduced_problems(environment, unproved)
    retries = run_unguided_pass(environment, name, environment.write_list(name, corpus, reduced_problems), *options)
    table.add_row(library, pass_name, len(unproved), KNOWN_PREMISES, len(retries), count_proofs(retries))


def add_window_rows(environment: Environment, table: Table, library: str) -> None:
    """Retry the problems that each pass over a window leaves."""
    known_proofs = KnownProofs(environment.corpora / library)
    engine = ENGINES_BY_LIBRARY[library]
    passes: list[tuple[str, Results, list[str]]] = [
        ("On-line", run_online_pass(environment, library).results, []),
        ("Imported", run_imported_pass(environment, library), []),
        (f"On-line, {engine}", run_engine_pass(environment, library, engine), ["--engine", engine]),
    ]
    for pass_name, results, options in passes:
        add_known_premises_row(environment, table, known_proofs, pass_name, results, *options)


def add_chainy_rows(environment: Environment, table: Table) -> None:
    """Retry the problems that the on-line passes over the chainy libraries leave."""
    library = "mizar-chainy"
    probe_list = environment.corpora / library / "probe.list"
    unproved = list_unproved(probe_list, run_online_pass(environment, library).results)
    retry_list = environment.write_list(f"{library}.reduced", environment.corpora / "mizar-bushy", unproved)
    retries = run_unguided_pass(environment, f"{library}.reduced", retry_list)
    table.add_row(library, "On-line", len(unproved), KNOWN_PREMISES, len(retries), count_proofs(retries))

    library = "flyspeck-chainy"
    add_final_store_rows(environment, table, library, "On-line", run_online_pass(environment, library))


def add_final_store_rows(
    environment: Environment, table: Table, library: str, pass_name: str, guided: Pass, *options: str
) -> None:
    """Retry the problems that the `guided` pass leaves from its final store, and a sample of them for longer."""
    corpus = environment.corpora / library
    unproved = list_unproved(corpus / "probe.list", guided.results)
    leading_cells = [library, pass_name, len(unproved)]
    name = f"{library}.retried"
    retry_list = environment.write_list(name, corpus, unproved)
    retries = run_pass(environment, name, retry_list, *options, initial_store=guided.store_directory).results
    table.add_row(*leading_cells, "The final store", len(retries), count_proofs(retries))

    longer = environment.scale_time(LONGER_TIME_FACTOR)
    name = f"{library}.retried-longer"
    sample_list = write_unsolved_sample(environment, name, corpus / "probe.list", guided.results)
    retries = run_pass(longer, name, sample_list, *options, initial_store=guided.store_directory).results
    table.add_row(*leading_cells, f"That store and {longer.seconds:g} s", len(retries), count_proofs(retries))


def add_network_row(environment: Environment, table: Table, library: str) -> None:
    """Retry a sample of the problems that the mode with the clause network leaves, for longer."""
    probe_list = environment.corpora / library / "probe.list"
    results = run_scorer_pass(environment, f"{library}/probe", "network")
    longer = environment.scale_time(LONGER_TIME_FACTOR)
    name = f"{library}.network-longer"
    sample_list = write_unsolved_sample(environment, name, probe_list, results)
    retries = run_unguided_pass(longer, name, sample_list, *write_scorer_variant(environment, "network"))
    unproved_count = len(list_unproved(probe_list, results))
    table.add_row(library, "Network", unproved_count, f"{longer.seconds:g} s", len(retries), count_proofs(retries))


def measure_oracles(environment: Environment) -> Table:
    """Count the unproved probe problems of each pass that a retry proves with the help of an oracle."""
    table = Table(COLUMNS)
    for library in ENGINES_BY_LIBRARY:
        add_window_rows(environment, table, library)
    add_chainy_rows(environment, table)
    return table


def measure_search_oracles(environment: Environment) -> Table:
    """Like `measure_oracles`, for the passes that measure learned search."""
    table = Table(COLUMNS)
    add_network_row(environment, table, "mizar-bushy")
    library = EQUATIONAL_LIBRARY
    add_network_row(environment, table, library)
    add_final_store_rows(environment, table, library, "On-line", run_online_pass(environment, library))
    _, probe_pass = run_equational_passes(environment)
    add_final_store_rows(environment, table, library, "After the budget", probe_pass)
    library = "hol4-th0"
    tableau_pass = run_tableau_pass(environment, library)
    add_final_store_rows(environment, table, library, "On-line, tableau", tableau_pass, *ENGINE_OPTIONS)
    library = "flyspeck-chainy"
    add_final_store_rows(environment, table, library, "Budget", run_window_pass(environment, library))
    library = "mizar40"
    known_proofs = KnownProofs(environment.corpora / library)
    add_known_premises_row(environment, table, known_proofs, "Budget", run_window_pass(environment, library).results)
    return table
