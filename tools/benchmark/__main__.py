"""Measure Prentice, print each group's table, and rewrite that table in docs/benchmarks.md.

    python3 tools/benchmark CORPORA [GROUP ...]

Other provers that are on PATH run beside Prentice. Results are cached in the output directory by
the content of the binary, the command and the list, so an interrupted benchmark resumes.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from environment import REPOSITORY, Environment, copy_binary
from groups import EXAMPLES_BY_GROUP, GROUPS
from tables import replace_table, split_page

# The settings under which the figures of the documentation are measured.
DEFAULT_SECONDS = 1.0
DEFAULT_JOB_COUNT = 2
DEFAULT_PAGE = REPOSITORY / "docs/benchmarks.md"


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of the command line."""
    parser = argparse.ArgumentParser(
        prog="tools/benchmark", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", type=Path, help="the directory that docs/benchmarks.md describes")
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)} (default: all)")
    parser.add_argument("--out", type=Path, default=REPOSITORY / "target/benchmark", help="the cache directory")
    parser.add_argument("--time", type=float, default=DEFAULT_SECONDS, help="seconds for each problem (default: 1)")
    parser.add_argument("--jobs", type=int, default=DEFAULT_JOB_COUNT, help="problems in parallel (default: 2)")
    parser.add_argument("--binary", type=Path, help="the binary to measure (default: a release build of this tree)")
    parser.add_argument("--baseline", type=Path, help="the binary that the group `regression` compares with")
    parser.add_argument(
        "--page",
        type=Path,
        help="the page to rewrite (default: docs/benchmarks.md, unless --time or --jobs is changed)",
    )
    return parser


def parse_arguments() -> argparse.Namespace:
    """Return the validated arguments, with the defaults of `groups` and `page` filled in."""
    parser = build_parser()
    arguments = parser.parse_intermixed_args()
    if not arguments.groups:
        arguments.groups = [name for name in GROUPS if name != "regression" or arguments.baseline]
    if not arguments.page and arguments.time == DEFAULT_SECONDS and arguments.jobs == DEFAULT_JOB_COUNT:
        arguments.page = DEFAULT_PAGE
    if not arguments.corpora.is_dir():
        parser.error(f"{arguments.corpora} is not a directory")
    if not (arguments.time > 0 and arguments.jobs > 0):
        parser.error(f"--time is {arguments.time} and --jobs is {arguments.jobs}; both must be positive")
    for path in [arguments.binary, arguments.baseline, arguments.page]:
        if path and not path.is_file():
            parser.error(f"{path} is not a file")
    for name in arguments.groups:
        if name not in GROUPS:
            parser.error(f"there is no group called {name}")
        if name == "regression" and not arguments.baseline:
            parser.error("the group regression needs --baseline")
        if arguments.page:
            try:
                split_page(arguments.page.read_text(encoding="utf-8"), name)
            except ValueError as error:
                parser.error(f"{arguments.page}: {error}")
    return arguments


def create_environment(arguments: argparse.Namespace) -> Environment:
    """Build the programs that the groups need, and return the settings of this run."""
    targets = [f"--example={example}" for name, example in EXAMPLES_BY_GROUP.items() if name in arguments.groups]
    if not arguments.binary:
        targets.append("--bins")
    if targets:
        build_options = ["--quiet", "--release", "--target-dir", "target"]
        subprocess.run(["cargo", "build", *build_options, *targets], cwd=REPOSITORY, check=True)
    output_directory = arguments.out.resolve()
    return Environment(
        corpora=arguments.corpora.resolve(),
        output_directory=output_directory,
        prentice=copy_binary(arguments.binary or REPOSITORY / "target/release/prentice", output_directory),
        seconds=arguments.time,
        job_count=arguments.jobs,
        baseline=copy_binary(arguments.baseline, output_directory) if arguments.baseline else None,
    )


def main() -> None:
    """Measure the groups that the command line names."""
    arguments = parse_arguments()
    environment = create_environment(arguments)
    os.environ["TPTP"] = str(environment.corpora / "tptp")
    for name in arguments.groups:
        table = GROUPS[name](environment)
        if not table.rows:
            print(f"The group {name} is skipped, since a program that it needs is not on PATH.", file=sys.stderr)
            continue
        print(f"## {name}\n\n{table.format_markdown()}", flush=True)
        if arguments.page:
            replace_table(arguments.page, name, table)
    print(f"Internal errors: {len(environment.internal_errors)}")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.stderr or ''}error: {error}")
