"""Measure the server, the proof assistants, the independent verifier and Slurm."""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from environment import REPOSITORY, Environment, read_list
from premises import ORDER_FILE, read_statements, write_large_library
from processes import Command, capture_output, run_process
from results import PROOF_STATUSES, count_proofs, read_results, read_table
from tables import Table

FACT_COUNT = 20_000
REQUEST_COUNT = 100
LEARNED_PREMISE_COUNT = 5
WHY3_EXAMPLES = Path("/usr/share/doc/why3-examples/examples/logic")
ENGINES = ["connection", "tableau", "saturation", "e"]
PROOFS_PER_ENGINE = 25
VERIFIED_LISTS = ["tptp/fo-probe", "mizar-bushy/probe", "mizar-chainy/probe"]
VERIFIED_SAMPLE_STRIDE = 23
VERIFIER_TIMEOUT_SECONDS = 600
SLURM_TICK_LIMIT = 1_000_000


def time_request(server: subprocess.Popen[str], method: str, **parameters: object) -> float:
    """Send one JSON-RPC request to `server`, and return the milliseconds until its response."""
    assert server.stdout is not None
    start_time = time.perf_counter()
    request = {"jsonrpc": "2.0", "id": 0, "method": method, "params": parameters}
    print(json.dumps(request), file=server.stdin, flush=True)
    response = json.loads(server.stdout.readline())
    if "result" not in response:
        raise RuntimeError(f"the request `{method}` failed: {response}")
    return 1000 * (time.perf_counter() - start_time)


def measure_server(environment: Environment) -> Table:
    """Time each method from the client's side. A search stops at its first tick, which leaves the overhead."""
    library = write_large_library(environment)
    statements = read_statements(library)
    names = read_list(library / ORDER_FILE)

    def format_formula(name: str, role: str) -> str:
        return f"fof({name}, {role}, {statements[name]}\n"

    latencies: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as store_directory:
        command: Command = [environment.prentice, "serve", "--cores", "1", "--ticks", "1", "--store", store_directory]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
            axioms = "".join(format_formula(name, "axiom") for name in names[:FACT_COUNT])
            load_milliseconds = time_request(server, "add", tptp=axioms)
            for index in range(FACT_COUNT, FACT_COUNT + REQUEST_COUNT):
                conjecture = format_formula(names[index], "conjecture")
                premises = names[index - LEARNED_PREMISE_COUNT : index]
                latencies["rank"].append(time_request(server, "rank", tptp=conjecture))
                latencies["prove"].append(time_request(server, "prove", tptp=conjecture))
                latencies["learn"].append(time_request(server, "learn", tptp=conjecture, premises=premises))
                latencies["add"].append(time_request(server, "add", tptp=format_formula(names[index], "axiom")))
    add_median = statistics.median(latencies.pop("add"))
    medians = [statistics.median(values) for values in latencies.values()]
    worst = max(max(values) for values in latencies.values())
    table = Table(["Request", "Latency"])
    summary = f"Median {min(medians):.1f} to {max(medians):.1f} ms, worst {worst:.1f} ms"
    table.add_row("`prove`, `rank` and `learn`", summary)
    table.add_row("`add`", f"Median {add_median:.1f} ms")
    table.notes.append(f"Adding the {FACT_COUNT:,} facts takes {load_milliseconds:.0f} ms.")
    return table


def measure_hol_light(environment: Environment) -> Table:
    """Attempt each theorem of HOL Light's core library from the earlier ones, and replay each proof there."""
    sources = REPOSITORY / "tools/hol-light"
    keyed_commands: list[Command] = [["hol-light"], [environment.prentice, f"{environment.seconds:g}"]]
    directory = environment.create_cache_directory("hol-light", keyed_commands, sorted(sources.glob("*.ml")))
    results_path = directory / "results.tsv"
    if not results_path.exists():
        partial_path = directory / "partial.tsv"
        phrases = [
            f"loadt {json.dumps(str(sources / 'prentice.ml'))}",
            f"loadt {json.dumps(str(sources / 'evaluate.ml'))}",
            'prentice_command := ["prentice"; "serve"; "--cores"; "1"]',
            f"prentice_time := {environment.seconds:f}",
            f"prentice_evaluate {json.dumps(str(partial_path))}",
        ]
        script = "".join(f"{phrase};;\n" for phrase in phrases)
        capture_output(["hol-light"], variables=environment.build_variables(), standard_input=script)
        partial_path.rename(results_path)
    rows = read_table(results_path)
    proof_count = sum(row["status"] in PROOF_STATUSES for row in rows)
    replay_count = sum(bool(row["tactic"]) for row in rows)
    table = Table(["Theorems", "Proved", "Of those, replayed"])
    proved = f"{proof_count:,}, {proof_count / len(rows):.0%}"
    table.add_row(len(rows), proved, f"{replay_count:,}, {replay_count / max(1, proof_count):.0%}")
    return table


def measure_why3(environment: Environment) -> Table:
    """Count the valid goals of Why3's examples about logic."""
    seconds = str(max(1, round(environment.seconds)))
    command = ["why3", "prove", "--extra-config", "prentice.conf", "-P", "prentice", "-t", seconds]

    def prove_goals(example: Path) -> list[str]:
        # Why3 exits with an error if any goal is unproved.
        process = subprocess.run(
            [*command, example],
            cwd=REPOSITORY / "tools/why3",
            env=environment.build_variables(),
            capture_output=True,
            text=True,
            check=False,
        )
        return re.findall(r"Prover result is: (\w+)", process.stdout)

    answers = []
    with ThreadPoolExecutor(environment.job_count) as pool:
        for example_answers in pool.map(prove_goals, sorted(WHY3_EXAMPLES.glob("*.why"))):
            answers += example_answers
    table = Table(["Goals", "Valid"])
    table.add_row(len(answers), answers.count("Valid"))
    return table


def verify_proofs(environment: Environment, engine: str, problems: list[Path]) -> list[str]:
    """Return the verifier's output for each of the first PROOFS_PER_ENGINE proofs that `engine` finds."""
    tptp_directory = environment.corpora / "tptp"
    outputs: list[str] = []
    for problem in problems:
        command = environment.build_prove_command("--engine", engine, problem)
        process = run_process(command, tptp_directory, 2 * environment.seconds)
        if process.status not in PROOF_STATUSES:
            continue
        proof_path = environment.write_input(f"{engine}-{problem.name}.proof", process.output)
        command = [sys.executable, REPOSITORY / "tools/verify.py", problem, proof_path]
        outputs.append(run_process(command, tptp_directory, VERIFIER_TIMEOUT_SECONDS).output)
        if len(outputs) == PROOFS_PER_ENGINE:
            break
    return outputs


def measure_verification(environment: Environment) -> Table:
    """Run the independent verifier on proofs from each engine, for problems from three corpora."""
    list_paths = [environment.corpora / f"{list_name}.list" for list_name in VERIFIED_LISTS]
    columns = [[path.parent / problem for problem in read_list(path)] for path in list_paths]
    interleaved = [problem for row in zip(*columns, strict=False) for problem in row]

    def verify_engine(engine_index: int) -> list[str]:
        return verify_proofs(environment, ENGINES[engine_index], interleaved[engine_index::VERIFIED_SAMPLE_STRIDE])

    table = Table(["Proofs", "Verified", "Steps"])
    proof_count = 0
    step_counts = []
    with ThreadPoolExecutor(environment.job_count) as pool:
        for engine, outputs in zip(ENGINES, pool.map(verify_engine, range(len(ENGINES))), strict=True):
            proof_count += len(outputs)
            for output in outputs:
                if match := re.match(r"Verified: (\d+)", output):
                    step_counts.append(int(match[1]))
                else:
                    table.notes.append(f"A proof from `--engine {engine}` fails: {' '.join(output.split())}")
    table.add_row(proof_count, len(step_counts), sum(step_counts))
    return table


def measure_slurm(environment: Environment) -> Table:
    """Run tests/slurm.sh, which fails unless an off-line pass in shards equals a pass in one process."""
    problem_list = environment.corpora / "mizar-bushy/probe.list"
    command: Command = [REPOSITORY / "tests/slurm.sh", problem_list, str(SLURM_TICK_LIMIT)]
    with tempfile.TemporaryDirectory() as directory:
        capture_output(command, directory=Path(directory), variables=environment.build_variables())
        counts = [count_proofs(read_results(Path(directory, name))) for name in ["single.tsv", "slurm.tsv"]]
    table = Table(["Proofs in one process", "Proofs in four shards"])
    table.add_row(*counts)
    return table
