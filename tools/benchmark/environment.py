"""The settings of a benchmark run, and its cache of measurements."""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from processes import Command

REPOSITORY = Path(__file__).resolve().parents[2]
STRATEGIES = REPOSITORY / "strategies"
EXAMPLES = REPOSITORY / "target/release/examples"
CACHE_KEY_LENGTH = 16


@dataclass(frozen=True)
class Environment:
    """What every group needs for its measurements."""

    corpora: Path
    output_directory: Path
    prentice: Path
    # The time limit for one problem.
    seconds: float
    job_count: int
    # The binary that the group `regression` compares `prentice` with.
    baseline: Path | None = None
    # The reports of bugs in Prentice among all results that have been read, cached or new.
    internal_errors: set[str] = field(default_factory=set)

    def scale_time(self, factor: float) -> Self:
        """Return this environment with its time limit multiplied by `factor`."""
        return replace(self, seconds=self.seconds * factor)

    def build_prove_command(self, *options: str | Path) -> Command:
        """Return the command that attempts one problem on one core, without the problem."""
        return [self.prentice, "prove", "--cores", "1", "--time", f"{self.seconds:g}", *options]

    def build_variables(self) -> dict[str, str]:
        """Return the environment variables for a program that finds `prentice` on PATH."""
        return {**os.environ, "PATH": f"{self.prentice.parent}{os.pathsep}{os.environ['PATH']}"}

    def create_cache_directory(self, name: str, commands: Sequence[Command], input_files: Iterable[Path] = ()) -> Path:
        """Return the directory for the results of `commands` on `input_files`.

        Its name has a hash of the commands, and of the content of their programs, of those arguments
        that are a `Path` to a file, and of `input_files`. A change in any of them gives a new directory.
        """
        key = [[describe_command(command) for command in commands], [hash_file(path) for path in input_files]]
        digest = hashlib.sha256(json.dumps(key).encode()).hexdigest()
        directory = self.output_directory / f"{name.replace('/', '-')}-{digest[:CACHE_KEY_LENGTH]}"
        directory.mkdir(parents=True, exist_ok=True)
        return directory

    def write_input(self, file_name: str, text: str) -> Path:
        """Write a generated input file, and return its path."""
        path = self.output_directory / "inputs" / file_name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def write_list(self, name: str, corpus: Path, problems: Iterable[str]) -> Path:
        """Write a list with the absolute paths of some `problems` of `corpus`, and return its path."""
        return self.write_input(f"{name}.list", "".join(f"{corpus / problem}\n" for problem in problems))

    def record_internal_errors(self, messages: Iterable[str]) -> None:
        """Print each of the `messages` that is new."""
        for message in messages:
            if message not in self.internal_errors:
                self.internal_errors.add(message)
                print(message, file=sys.stderr)


def hash_file(path: Path) -> str:
    """Return the SHA-256 of the file at `path`, or the empty string if there is no such file."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def describe_command(command: Command) -> list[str]:
    """Return the words of `command`, and the hashes of its program and of its `Path` arguments."""
    program = Path(shutil.which(command[0]) or command[0])
    paths = [program, *(argument for argument in command[1:] if isinstance(argument, Path))]
    return [*map(str, command), *map(hash_file, paths)]


def copy_binary(binary: Path, output_directory: Path) -> Path:
    """Return a copy of `binary` that is named `prentice`, and that no build can replace during a measurement."""
    copy = output_directory / "binaries" / hash_file(binary)[:CACHE_KEY_LENGTH] / "prentice"
    if not copy.exists():
        copy.parent.mkdir(parents=True, exist_ok=True)
        partial_path = copy.with_suffix(".partial")
        shutil.copy(binary, partial_path)
        partial_path.rename(copy)
    return copy


def read_list(path: Path) -> list[str]:
    """Return the problems in the list file at `path`."""
    return path.read_text().split()


def list_input_files(problem_list: Path) -> list[Path]:
    """Return a list file with its problems, or the problems in a directory."""
    if problem_list.is_dir():
        return sorted(problem_list.rglob("*.p"))
    return [problem_list, *(problem_list.parent / problem for problem in read_list(problem_list))]
