"""Run a command as a child process, and measure its time and memory."""

import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

# The status of a prover that ended without an answer, and not because the benchmark killed it.
CRASH = "Crash"
TIMEOUT = "Timeout"
MEMORY_SAMPLE_INTERVAL_SECONDS = 0.1

Command = Sequence[str | Path]


@dataclass(frozen=True)
class ProcessResult:
    """The outcome of one process."""

    # A negative value is the number of the signal that ended the process.
    exit_code: int
    is_timed_out: bool
    cpu_seconds: float
    wall_seconds: float
    peak_mebibytes: float
    # Standard output and standard error, interleaved.
    output: str

    @property
    def status(self) -> str:
        """The SZS status that the process printed, or TIMEOUT, or CRASH."""
        match = re.search(r"SZS status (\w+)", self.output)
        if self.is_timed_out:
            return match[1] if match else TIMEOUT
        return match[1] if match and self.exit_code >= 0 else CRASH


def run_process(command: Command, directory: Path, timeout_seconds: float) -> ProcessResult:
    """Run `command` in `directory`, which is also its $TPTP. Kill its process group after `timeout_seconds`."""
    with tempfile.TemporaryFile() as output_file:
        start_time = time.perf_counter()
        child = subprocess.Popen(
            command,
            cwd=directory,
            env={**os.environ, "TPTP": str(directory)},
            stdin=subprocess.DEVNULL,
            stdout=output_file,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        was_killed = threading.Event()

        def kill_process_group() -> None:
            was_killed.set()
            os.killpg(child.pid, signal.SIGKILL)

        timer = threading.Timer(timeout_seconds, kill_process_group)
        timer.start()
        try:
            # The child is reaped only after the timer has stopped, so its id cannot be reused before a kill.
            os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
            wall_seconds = time.perf_counter() - start_time
        except KeyboardInterrupt:
            kill_process_group()
            raise
        finally:
            timer.cancel()
            timer.join()
        _, wait_status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(wait_status)
        output_file.seek(0)
        return ProcessResult(
            exit_code=child.returncode,
            is_timed_out=was_killed.is_set() and child.returncode == -signal.SIGKILL,
            cpu_seconds=usage.ru_utime + usage.ru_stime,
            wall_seconds=wall_seconds,
            peak_mebibytes=usage.ru_maxrss / 1024,
            output=output_file.read().decode(errors="replace"),
        )


def capture_output(
    command: Command,
    *,
    directory: Path | None = None,
    variables: Mapping[str, str] | None = None,
    standard_input: str = "",
) -> str:
    """Return the standard output of `command`. Raise CalledProcessError if it fails."""
    return subprocess.run(
        command, cwd=directory, env=variables, input=standard_input, check=True, capture_output=True, text=True
    ).stdout


def run_sampling_memory(command: Command) -> tuple[str, list[int]]:
    """Return all output of `command`, and samples of its resident MiB. Raise CalledProcessError if it fails."""
    samples = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as child:
        while True:
            try:
                output, _ = child.communicate(timeout=MEMORY_SAMPLE_INTERVAL_SECONDS)
                break
            except subprocess.TimeoutExpired:
                page_count = int(Path(f"/proc/{child.pid}/statm").read_text().split()[1])
                samples.append(page_count * os.sysconf("SC_PAGESIZE") // 2**20)
    if child.returncode != 0:
        raise subprocess.CalledProcessError(child.returncode, command, stderr=output)
    return output, samples
