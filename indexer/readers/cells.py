"""The cells of our own CSV output: inert in a spreadsheet or a terminal, and still read back exactly."""

import re

# Control codes, and the marks that reorder what is shown or end a line.
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|\t)")
_SPELT = re.compile(r"\\(?:x[0-9a-f]{2}|u[0-9a-f]{4})")
_TO_SPELL = re.compile(rf"(?!\r\n){CONTROL.pattern}|(?={_SPELT.pattern})\\")


def inert_cell(text: str) -> str:
    """With control codes spelt out, and an apostrophe before what a spreadsheet would run."""
    text = _TO_SPELL.sub(lambda code: _spelt(ord(code[0])), text)
    return "'" + text if _FORMULA.match(text) else text


def original_cell(cell: str) -> str:
    if cell.startswith("'") and _FORMULA.match(cell):
        cell = cell[1:]
    return _SPELT.sub(lambda code: chr(int(code[0][2:], 16)), cell)


def _spelt(code: int) -> str:
    return f"\\x{code:02x}" if code < 256 else f"\\u{code:04x}"
