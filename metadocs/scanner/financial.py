"""Card numbers and IBANs, confirmed by their check digits."""

import re
import string
from collections.abc import Iterator

from metadocs.scanner.finding import Finding
from metadocs.scanner.runs import Runs

_NUMBERS = Runs(string.digits, at_least=4)
_CARD = re.compile(
    r"(?<![A-Za-z0-9_/])(?<![0-9A-Fa-f][.-])"
    r"(?=([2-6][0-9]{12,18}"
    r"|[2-6][0-9]{3}([ -])(?:[0-9]{4}\2[0-9]{4}\2[0-9]{4}|[0-9]{6}\2[0-9]{4,5}))"
    r"(?![A-Za-z0-9_]|[.-][0-9A-Fa-f]))"
)
_ISSUED = re.compile(
    r"4[0-9]{15}(?:[0-9]{3})?"
    r"|(?:5[1-5]|2[2-7]|35|62|65)[0-9]{14}|(?:6011|64[4-9][0-9])[0-9]{12}"
    r"|3[47][0-9]{13}|3[068][0-9]{12}"
)
# The sum of the digits of twice each digit.
_DOUBLED = str.maketrans("0123456789", "0246813579")
# One long id in ten passes the Luhn check.
_OTHER_NUMBER = re.compile(r"(?:order|id|seed|trace|run|job|build|offset|ticket)\W{0,4}$", re.I)

_IBAN_LENGTHS = {
    country: length
    for length, countries in {
        15: "NO",
        16: "BE",
        18: "DK FI FO GL NL SD",
        19: "MK SI",
        20: "AT BA EE KZ LT LU XK",
        21: "CH HR LI LV",
        22: "BG BH CR DE GB GE IE ME RS VA",
        23: "AE GI IL IQ TL",
        24: "AD CZ ES MD PK RO SA SE SK TN VG",
        25: "LY PT ST",
        26: "IS TR",
        27: "FR GR IT MC MR SM",
        28: "AL AZ BY CY DO GT HU LB PL SV",
        29: "BR EG PS QA UA",
        30: "JO KW MU",
        31: "MT SC",
        32: "LC",
    }.items()
    for country in countries.split()
}
_IBAN = re.compile(r"\b(?=(([A-Za-z]{2})[0-9]{2}(?:[ \u00a0-]?[A-Za-z0-9]){11,30}))")


def find(text: str) -> Iterator[Finding]:
    if not any(_NUMBERS.spans(text)):
        return
    for match in _CARD.finditer(text):
        digits = re.sub("[ -]", "", match[1])
        other = _OTHER_NUMBER.search(text, max(match.start() - 12, 0), match.start())
        if _ISSUED.fullmatch(digits) and _passes_luhn(digits) and (match[2] or not other):
            yield Finding(*match.span(1), "card")
    for match in _IBAN.finditer(text):
        if end := _iban_end(text, match):
            yield Finding(match.start(), end, "iban")


def _passes_luhn(digits: str) -> bool:
    return sum(map(int, digits[::-2] + digits[-2::-2].translate(_DOUBLED))) % 10 == 0


def _iban_end(text: str, match: re.Match[str]) -> int | None:
    length = _IBAN_LENGTHS.get(match[2].upper())
    if not length:
        return None
    places = [place for place in range(*match.span(1)) if text[place].isalnum()][:length]
    end = places[-1] + 1
    if len(places) < length or re.match("[A-Za-z0-9]", text[end : end + 1]):
        return None
    compact = "".join(text[place] for place in places)
    number = int("".join(str(int(symbol, 36)) for symbol in compact[4:] + compact[:4]))
    return end if number % 97 == 1 else None
