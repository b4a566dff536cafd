"""Text made safe for a terminal, and our own symbols in ASCII."""

import re

# Control characters, and the marks that reverse the direction of a line.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

_WORDS = {
    **{"α": "alpha", "β": "b", "γ": "gamma", "δ": "delta", "ε": "eps", "η": "eta", "θ": "theta"},
    **{"λ": "lambda", "μ": "mu", "ν": "nu", "π": "pi", "ρ": "rho", "σ": "sigma", "φ": "phi"},
    **{"Σ": "sum", "∑": "sum", "Π": "prod", "∏": "prod", "Δ": "d", "∂": "d", "∇": "grad "},
    **{"ŷ": "y^", "ȳ": "ybar", "\u0304": "bar", "\u0302": "^", "√": "sqrt", "∞": "inf"},
    **{"≤": "<=", "≥": ">=", "≠": "!=", "±": "+/-", "→": "->", "←": "<-", "…": "...", "‖": "||"},
    **{
        "∝": "~",
        "⏎": "Enter",
        "½": "1/2",
        "¼": "1/4",
        "¾": "3/4",
        "⅓": "1/3",
        "⅔": "2/3",
        "∈": "in",
        "ℓ": "l",
    },
}
_SCRIPTS = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ⁿⁱᵈᵏᵀᵖˣᶻᵐ", "0123456789-+nidkTpxzm", strict=True))
_SUBSCRIPTS = dict(zip("₀₁₂₃₄₅₆₇₈₉₋₊ₙᵢⱼₖₘₚₜₓₗᵣ", "0123456789-+nijkmptxlr", strict=True))
_LOOKALIKES = {
    "-": "─━═╌╍┄┅–—−▔╴╶╸╺▬",
    "|": "│┃║╎╏┆┇▏▕▎▊▐▌",
    "+": "┌┐└┘├┤┬┴┼╭╮╯╰┏┓┗┛┣┫┳┻╋╔╗╚╝✚",
    "#": "█▉▋▍▇▆▓▒■▀",
    "_": "▁▂",
    "=": "▃▄▅",
    ".": "·░∙▔▪",
    "*": "•●★×◆⋅",
    "o": "○◯◉◎⭘",
    "<": "◂◀←‹≤",
    ">": "▸▶→›❯≥",
    "^": "▲▴↑",
    "v": "▼▾↓✓✔",
    "x": "✖✗",
    "~": "≈…",
    "/": "÷╱",
    "'": "‘’′",
    '"': "“”",
    " ": "\u00a0\u2800",
}

_CELLS = {symbol: plain for plain, symbols in _LOOKALIKES.items() for symbol in symbols}
_CELLS |= dict.fromkeys(map(chr, range(0x2801, 0x2900)), ".")  # Braille.
_ONE_FOR_ONE = str.maketrans({s: w[0] for s, w in _WORDS.items()} | _SCRIPTS | _SUBSCRIPTS | _CELLS)
_IN_FULL = str.maketrans(_CELLS | _SUBSCRIPTS | _SCRIPTS | _WORDS)
_GLOSS = re.compile(r"\b(\w+) \(\1\)")  # Such as "λ (lambda)", once spelt out.
_POWER = re.compile(f"[{''.join(_SCRIPTS)}]+")


def printable(text: str) -> str:
    return _CONTROLS.sub("", text.replace("\t", " "))


def spelled_in_ascii(text: str) -> str:
    """Our symbols written out: λ is lambda, and x² is x^2. Users' letters stay as they are."""
    if text.isascii():
        return text
    return _GLOSS.sub(r"\1", _POWER.sub(r"^\g<0>", text).translate(_IN_FULL))


def ascii_cells(text: str) -> str:
    """The same for text that has been laid out, so one character for one."""
    return text.translate(_ONE_FOR_ONE)
