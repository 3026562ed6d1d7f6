"""Extracts code blocks from the manual's Markdown pages."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def extract_code_blocks(page, language):
    blocks = re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks, f"{page} has no {language} code block"
    return "\n".join(blocks)
