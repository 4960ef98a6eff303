"""Tests of tools/benchmark, with shell scripts as provers."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BENCHMARK = Path(__file__).resolve().parents[1] / "benchmark"
sys.path.insert(0, str(BENCHMARK))

from budget import parse_curve  # noqa: E402
from environment import REPOSITORY, Environment  # noqa: E402
from groups import GROUPS  # noqa: E402
from measurements import run_alternately, run_pass, run_per_problem  # noqa: E402
from portfolio import PROBE_LISTS  # noqa: E402
from processes import run_process  # noqa: E402
from results import compute_sign_test  # noqa: E402
from tables import Table, replace_table, split_page  # noqa: E402

LONG_TIMEOUT_SECONDS = 60
PROBLEMS = ["a.p", "b.p", "c.p"]
# It writes one row to the file that its last argument names.
MOCK_LEARN = r"""
for last_argument; do :; done
printf 'problem\tstatus\tcpu_seconds\tround\tremembered\tinferences\tsearch_seconds\n' >"$last_argument"
printf 'a.p\tSTATUS\t0.1\t0\tfalse\t5\t0.1\n' >>"$last_argument"
"""


class StatisticsTest(unittest.TestCase):
    def test_sign_test_equals_the_binomial_tails(self):
        self.assertEqual(compute_sign_test(9, 1), 2 * 11 / 1024)
        self.assertEqual(compute_sign_test(1, 9), 2 * 11 / 1024)
        self.assertEqual(compute_sign_test(3, 3), 1)
        self.assertEqual(compute_sign_test(0, 0), 1)

    def test_curve_has_only_the_rows_of_the_table(self):
        output = (
            "Round 1: 5 problems\n CPU seconds   proved\n         0.5        3\n      1200.0       41\nguided 41 2.0\n"
        )
        self.assertEqual(parse_curve(output), [(0.5, 3), (1200.0, 41)])


class BenchmarkTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.log_path = self.directory / "calls.log"
        self.log_path.touch()
        self.problem_list = self.write_list("corpus/probe.list", PROBLEMS)
        self.environment = Environment(
            corpora=self.directory,
            output_directory=self.directory / "out",
            prentice=self.directory / "prover",
            seconds=LONG_TIMEOUT_SECONDS,
            job_count=1,
        )

    def write_list(self, name, problems):
        path = self.directory / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join(problems))
        for problem in problems:
            (path.parent / problem).touch()
        return path

    def write_prover(self, script, name="prover"):
        """Write a prover that logs its name and `$problem`, its last argument, and then runs `script`."""
        path = self.directory / name
        path.write_text(f'#!/bin/sh\nfor problem; do :; done\necho "{name} $problem" >>{self.log_path}\n{script}\n')
        path.chmod(0o755)
        return path

    def read_calls(self):
        return self.log_path.read_text().splitlines()

    def collect_statuses(self, *arguments):
        command = [self.environment.prentice, *arguments]
        results = run_per_problem(self.environment, "test", self.problem_list, command)
        return [attempt.status for attempt in results.values()]


class StatusTest(BenchmarkTest):
    def test_status_distinguishes_crashes_from_answers(self):
        for script, expected in [
            ("echo '% SZS status Theorem'", "Theorem"),
            ("echo '% SZS status Timeout'; exit 1", "Timeout"),
            ("exit 101", "Crash"),
            ("exit 0", "Crash"),
            ("ulimit -c 0; kill -ABRT $$", "Crash"),
            ("kill -KILL $$", "Crash"),
            ("echo '% SZS status Theorem'; ulimit -c 0; kill -SEGV $$", "Crash"),
        ]:
            with self.subTest(script):
                process = run_process(["sh", "-c", script], self.directory, LONG_TIMEOUT_SECONDS)
                self.assertEqual(process.status, expected)

    def test_killed_process_is_a_timeout(self):
        self.assertEqual(run_process(["sleep", "600"], self.directory, 0.01).status, "Timeout")


class CacheTest(BenchmarkTest):
    def test_unchanged_measurement_is_not_repeated(self):
        self.write_prover("echo SZS status Theorem")
        self.collect_statuses()
        self.assertEqual(self.collect_statuses(), ["Theorem"] * 3)
        self.assertEqual(len(self.read_calls()), 3)

    def test_changed_binary_is_measured_again(self):
        self.write_prover("echo SZS status Theorem")
        self.collect_statuses()
        self.write_prover("echo SZS status GaveUp")
        self.assertEqual(self.collect_statuses(), ["GaveUp"] * 3)

    def test_changed_command_is_measured_again(self):
        self.write_prover("echo SZS status $1")
        self.collect_statuses("Theorem")
        self.assertEqual(self.collect_statuses("GaveUp"), ["GaveUp"] * 3)

    def test_changed_file_argument_is_measured_again(self):
        self.write_prover('echo SZS status $(cat "$1")')
        self.collect_statuses(self.environment.write_input("strategy.toml", "Theorem"))
        self.assertEqual(self.collect_statuses(self.environment.write_input("strategy.toml", "GaveUp")), ["GaveUp"] * 3)

    def test_changed_problem_is_measured_again(self):
        self.write_prover('echo SZS status $(cat "$problem") GaveUp')
        self.collect_statuses()
        (self.problem_list.parent / "b.p").write_text("Theorem")
        self.assertEqual(self.collect_statuses(), ["GaveUp", "Theorem", "GaveUp"])

    def test_pass_is_repeated_with_a_new_store_only_after_a_change(self):
        self.write_prover(MOCK_LEARN.replace("STATUS", "Theorem"))
        first_pass = run_pass(self.environment, "test", self.problem_list)
        self.assertEqual(run_pass(self.environment, "test", self.problem_list), first_pass)
        self.assertEqual(len(self.read_calls()), 1)

        self.write_prover(MOCK_LEARN.replace("STATUS", "GaveUp"))
        second_pass = run_pass(self.environment, "test", self.problem_list)
        self.assertEqual(second_pass.results["a.p"].status, "GaveUp")
        self.assertNotEqual(second_pass.store_directory, first_pass.store_directory)

        self.write_list("corpus/probe.list", PROBLEMS[::-1])
        run_pass(self.environment, "test", self.problem_list)
        self.assertEqual(len(self.read_calls()), 3)

    def test_interrupted_measurement_resumes_at_its_incomplete_entry(self):
        self.write_prover("echo SZS status Theorem")
        self.collect_statuses()
        (journal_path,) = self.environment.output_directory.glob("*/journal.jsonl")
        journal_path.write_text(journal_path.read_text()[:-10])
        self.collect_statuses()
        self.assertEqual(self.collect_statuses(), ["Theorem"] * 3)
        self.assertEqual(self.read_calls()[3:], ["prover c.p"])

    def test_commands_alternate_on_each_problem(self):
        commands = [[self.write_prover(f"echo SZS status {name}", name)] for name in ["old", "new"]]
        old, new = run_alternately(self.environment, "test", self.problem_list, commands)
        self.assertEqual(self.read_calls(), ["old a.p", "new a.p", "new b.p", "old b.p", "old c.p", "new c.p"])
        self.assertEqual({attempt.status for attempt in old.values()}, {"old"})
        self.assertEqual({attempt.status for attempt in new.values()}, {"new"})


class PageTest(BenchmarkTest):
    def test_replace_table_changes_only_the_marked_section(self):
        page_path = self.directory / "page.md"
        other_section = "<!-- table: ab -->\nold\n<!-- end: ab -->\n"
        page_path.write_text(f"{other_section}<!-- table: a -->\nold\n<!-- end: a -->\nsuffix\n")
        replace_table(page_path, "a", Table(["x", "y"], [["p|q", 1234]], ["Note."]))
        section = "<!-- table: a -->\n\n| x | y |\n|---|---|\n| p\\|q | 1,234 |\n\nNote.\n\n<!-- end: a -->\n"
        self.assertEqual(page_path.read_text(), f"{other_section}{section}suffix\n")

    def test_split_page_rejects_a_missing_marker(self):
        with self.assertRaisesRegex(ValueError, "no line `<!-- table: a -->`"):
            split_page("<!-- table: a -->\n", "a")

    def test_documentation_has_a_section_for_each_group(self):
        text = (REPOSITORY / "docs/benchmarks.md").read_text(encoding="utf-8")
        for name in GROUPS:
            with self.subTest(name):
                split_page(text, name)


class RegressionTest(BenchmarkTest):
    def test_table_counts_proofs_crashes_errors_and_wrong_statuses(self):
        problems = ["easy.p", "crash.p", "error.p", "theorem.p", "model.p"]
        for list_name in PROBE_LISTS:
            self.write_list(f"{list_name}.list", problems)
        (self.directory / "tptp/status.tsv").write_text("easy.p\tSatisfiable\t0.0\nmodel.p\tTheorem\t0.0\n")
        baseline = self.write_prover(
            "case $problem in model.p) echo SZS status Satisfiable;; *) echo SZS status Theorem;; esac", "old"
        )
        current = self.write_prover(
            """case $problem in
              easy.p) echo SZS status Theorem;;
              crash.p) exit 101;;
              error.p) echo SZS status Error; echo this is a bug;;
              *) echo SZS status Satisfiable;;
            esac""",
            "new",
        )
        page_path = self.directory / "page.md"
        page_path.write_text("<!-- table: regression -->\n<!-- end: regression -->\n")
        options = ["--binary", current, "--baseline", baseline, "--page", page_path, "--time", "60"]
        command = [sys.executable, BENCHMARK, self.directory, "regression", "--out", self.directory / "out", *options]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        for text in [output, page_path.read_text()]:
            self.assertIn("| mizar-bushy/probe | 5 | 4 | 1 | 0 | 1 | 0 | 1 | 0 | 1 |", text)
            self.assertIn("| tptp/fo-probe | 5 | 3 | 0 | 0 | 1 | 0 | 1 | 2 | 3 |", text)
            self.assertIn("| Total | 35 | 26 | 5 | 0 | 7 | 0 | 7 | 4 | 11 |", text)
            self.assertIn("Crashes of the current binary on hol4-th0/probe: crash.p (Crash).", text)
        self.assertIn("Internal errors: 1", output)
