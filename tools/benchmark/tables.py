"""Markdown tables, and their marked sections in docs/benchmarks.md."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Table:
    """The figures of one group."""

    header: list[str]
    rows: list[list[object]] = field(default_factory=list)
    # Sentences with further figures, which follow the table as one paragraph.
    notes: list[str] = field(default_factory=list)

    def add_row(self, *cells: object) -> None:
        """Append a row, which must have one cell for each column."""
        if len(cells) != len(self.header):
            raise ValueError(f"the row {cells} has {len(cells)} cells; expected {len(self.header)}")
        self.rows.append(list(cells))

    def format_markdown(self) -> str:
        """Return the table and its notes, with a final newline."""
        lines = [format_row(list(self.header)), "|---" * len(self.header) + "|", *map(format_row, self.rows)]
        if self.notes:
            lines += ["", *self.notes]
        return "".join(f"{line}\n" for line in lines)


def format_row(cells: list[object]) -> str:
    """Return one line of a table. Integers get thousands separators."""
    texts = [f"{cell:,}" if isinstance(cell, int) else str(cell).replace("|", r"\|") for cell in cells]
    return f"| {' | '.join(texts)} |"


def split_page(text: str, group_name: str) -> tuple[str, str]:
    """Return the parts of `text` before and after the section of a group. Both keep their marker."""
    start_marker = f"<!-- table: {group_name} -->\n"
    end_marker = f"<!-- end: {group_name} -->\n"
    prefix, _, remainder = text.partition(start_marker)
    _, found_marker, suffix = remainder.partition(end_marker)
    if not found_marker:
        raise ValueError(f"the page has no line `{start_marker.strip()}` that is followed by `{end_marker.strip()}`")
    return prefix + start_marker, end_marker + suffix


def replace_table(page_path: Path, group_name: str, table: Table) -> None:
    """Replace the section of a group in the page at `page_path` by `table`."""
    prefix, suffix = split_page(page_path.read_text(encoding="utf-8"), group_name)
    partial_path = page_path.with_suffix(".partial")
    partial_path.write_text(f"{prefix}\n{table.format_markdown()}\n{suffix}", encoding="utf-8")
    partial_path.rename(page_path)
