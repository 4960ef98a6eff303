"""Tests of tools/slurm/prentice-slurm, with mocks of sbatch, scontrol and prentice."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[1] / "slurm/prentice-slurm"

# A shard logs its argument. A merge succeeds once $SHARD_COUNT distinct shards have run.
MOCK_PRENTICE = """
for last_argument; do :; done
if [ "$last_argument" != --merge ]; then
  if [ "$last_argument" = "${FAILING_SHARD:-}" ] && mkdir has-failed; then exit 1; fi
  echo "$last_argument" >>shards.log
  exit
fi
remaining=$((SHARD_COUNT - $(sort -u shards.log | wc -l)))
echo "$remaining remaining"
[ "$remaining" = 0 ] || exit 3
"""

MOCK_SCONTROL = """
echo "MaxArraySize            = $MAX_ARRAY_SIZE"
echo "SchedulerParameters     = ${SCHEDULER_PARAMETERS:-(null)}"
"""

# Like Slurm, it rejects an index that is not below MaxArraySize, and fails if a task fails.
MOCK_SBATCH = """
while [ "$1" != --array ]; do shift; done
range=$2
script=$(cat "$3")
shift 3
echo "$range" >>arrays.log
if [ "${range#*-}" -ge "$MAX_ARRAY_SIZE" ]; then REJECTION="Invalid job array specification"; fi
if [ -n "${REJECTION:-}" ]; then
  echo "sbatch: error: Batch job submission failed: $REJECTION" >&2
  exit 1
fi
echo 42
exit_code=0
for index in $(seq "${range%-*}" "${range#*-}"); do
  [ -n "${SKIP_TASKS:-}" ] || SLURM_ARRAY_TASK_ID=$index sh -c "$script" job "$@" || exit_code=1
done
exit "$exit_code"
"""


class SlurmScriptTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, script in {"prentice": MOCK_PRENTICE, "scontrol": MOCK_SCONTROL, "sbatch": MOCK_SBATCH}.items():
            (self.directory / name).write_text(f"#!/bin/sh\n{script}")
            (self.directory / name).chmod(0o755)
        (self.directory / "shards.log").touch()
        (self.directory / "arrays.log").touch()

    def run_script(self, shard_count, **variables):
        environment = {
            "PATH": f"{self.directory}{os.pathsep}{os.environ['PATH']}",
            "SHARD_COUNT": str(shard_count),
            "MAX_ARRAY_SIZE": "1001",
            **variables,
        }
        command = [SCRIPT, str(shard_count), "--time", "1:00", "--", "learn", "list", "--offline"]
        return subprocess.run(command, cwd=self.directory, env=environment, capture_output=True, text=True)

    def read_log(self, name):
        return sorted((self.directory / f"{name}.log").read_text().split())

    def test_runs_each_shard_once_in_one_array(self):
        result = self.run_script(3)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(self.read_log("arrays"), ["0-2"])
        self.assertEqual(self.read_log("shards"), ["1/3", "2/3", "3/3"])

    def test_splits_shards_that_exceed_max_array_size(self):
        result = self.run_script(7, MAX_ARRAY_SIZE="3")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(self.read_log("arrays"), ["0-0", "0-2", "0-2"])
        self.assertEqual(self.read_log("shards"), [f"{number}/7" for number in range(1, 8)])

    def test_respects_max_array_tasks(self):
        result = self.run_script(4, SCHEDULER_PARAMETERS="bf_continue,max_array_tasks=2")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(self.read_log("arrays"), ["0-1", "0-1"])

    def test_stops_at_a_rejected_submission_and_prints_the_cause(self):
        result = self.run_script(3, REJECTION="Invalid partition name specified")
        self.assertEqual(result.returncode, 1)
        self.assertIn("Invalid partition name specified", result.stderr)
        self.assertIn("sbatch rejected the submission", result.stderr)
        self.assertEqual(self.read_log("arrays"), ["0-2"])

    def test_resubmits_after_a_failed_shard(self):
        result = self.run_script(3, FAILING_SHARD="2/3")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(self.read_log("arrays"), ["0-2", "0-2"])

    def test_stops_after_three_submissions_without_progress(self):
        result = self.run_script(2, SKIP_TASKS="yes")
        self.assertEqual(result.returncode, 1)
        self.assertIn("3 consecutive submissions made no progress", result.stderr)
        self.assertEqual(self.read_log("arrays"), ["0-1"] * 3)

    def test_stops_if_the_cluster_accepts_no_arrays(self):
        result = self.run_script(2, MAX_ARRAY_SIZE="0")
        self.assertEqual(result.returncode, 1)
        self.assertIn("MaxArraySize is 0", result.stderr)
