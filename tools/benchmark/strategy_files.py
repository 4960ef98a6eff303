"""Generate strategy files from those of the repository."""

import re
from pathlib import Path

from environment import STRATEGIES, Environment


def read_strategy(name: str) -> str:
    """Return the text of `strategies/NAME.toml`."""
    return (STRATEGIES / f"{name}.toml").read_text()


def split_built_in_strategy() -> list[str]:
    """Return the text of each TOML table of the built-in strategy, together with its queues if it is a mode."""
    return re.split(r"(?m)^(?=\[(?!\[saturation\.queues))", read_strategy("built-in"))


def extract_built_in_mode(mode_name: str) -> str:
    """Return the text of one mode of the built-in strategy."""
    return next(text for text in split_built_in_strategy() if f'name = "{mode_name}"' in text)


def write_strategy(environment: Environment, name: str, text: str) -> Path:
    """Write a strategy file, and return its path."""
    return environment.write_input(f"{name}.toml", text)


def write_variant(environment: Environment, name: str, engine: str, options: str) -> Path:
    """Write the starting modes of `engine`, with the TOML lines `options` added to each mode."""
    return write_strategy(environment, name, read_strategy(engine).replace("]]\n", f"]]\n{options}\n"))
