"""Rewrites the generated tables of a page of the manual."""

import re
from collections.abc import Iterable
from pathlib import Path


def markdown(header: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in [header, *rows]]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def rewrite(page: Path, sections: dict[str, str]) -> None:
    """Puts each section between `<!-- its name -->` and `<!-- end -->`."""
    text = re.sub(
        r"<!-- (\w+) -->.*?<!-- end -->",
        lambda match: f"<!-- {match[1]} -->\n{sections[match[1]]}\n<!-- end -->",
        page.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    page.write_text(text, encoding="utf-8")
