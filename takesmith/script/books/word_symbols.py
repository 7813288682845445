"""The characters that Word's Insert Symbol stores as a font and a code (ECMA-376, 17.3.3.30)."""

import re
from string import ascii_letters, digits

_GREEK = "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ"
# The font Symbol has Greek in place of the Latin letters, and signs in its upper half.
_SYMBOL = {
    **{ord(same): same for same in f"{digits} !#%&()+,./:;<=>?[]"},
    **dict(zip(map(ord, ascii_letters), _GREEK, strict=True)),
    0x2A: "*", 0x2D: "−", 0x7E: "~", 0xA2: "′", 0xA3: "≤", 0xA4: "⁄", 0xA5: "∞", 0xAC: "←",
    0xAE: "→", 0xB0: "°", 0xB1: "±", 0xB2: "″", 0xB3: "≥", 0xB4: "×", 0xB7: "•", 0xB8: "÷",
    0xB9: "≠", 0xBB: "≈", 0xBC: "…", 0xBE: "—", 0xD2: "®", 0xD3: "©", 0xD4: "™", 0xD6: "√",
    0xD7: "⋅", 0xE2: "®", 0xE3: "©", 0xE4: "™",
}  # fmt: skip
_PICTURE_FONT = re.compile(r"(?i)ding|symbol|^WP |^MT ")


def symbol(font: str | None, code: str | None) -> str | None:
    """None is for a picture, such as one of Wingdings."""
    if not re.fullmatch(r"[\dA-Fa-f]{1,4}", code or ""):
        return None
    number = int(code or "", 16)
    if font == "Symbol" and number >> 8 in (0, 0xF0):  # Word may add F000 to the font's own code
        return _SYMBOL.get(number & 0xFF)
    is_picture = _PICTURE_FONT.search(font or "") or not chr(number).isprintable()
    return None if is_picture else chr(number)
