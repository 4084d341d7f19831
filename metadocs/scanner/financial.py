"""Card numbers and IBANs, confirmed by their check digits."""

import re
import string
from collections.abc import Iterator
from functools import cache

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
_DOUBLED = bytes.maketrans(b"0123456789", b"0246813579")
# One long id in ten passes the Luhn check.
_OTHER_NUMBER = re.compile(r"(?:order|id|seed|trace|run|job|build|offset|ticket)\W{0,4}$", re.I)

_IBAN_LENGTHS = {
    country: length
    for length, countries in {
        15: "NO",
        16: "BE",
        18: "DK FI FK FO GL NL SD",
        19: "MK SI",
        20: "AT BA EE KZ LT LU MN XK",
        21: "CH HR LI LV",
        22: "BG BH CR DE GB GE IE ME RS VA",
        23: "AE GI IL IQ OM SO TL",
        24: "AD CZ ES MD PK RO SA SE SK TN VG",
        25: "LY PT ST",
        26: "IS TR",
        27: "BI DJ FR GR IT MC MR SM",
        28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
        29: "BR EG PS QA UA",
        30: "JO KW MU YE",
        31: "MT SC",
        32: "LC",
        33: "RU",
    }.items()
    for country in countries.split()
}
# Of those, the countries whose accounts have no letters.
_ONLY_DIGITS = (
    "AE AT BA BE BI CR CZ DE DJ DK EE EG ES FI FO GL HR HU IL IS LT LY ME MN MR NO PL PT RS SD SE "
    "SI SK SO ST TL TN VA XK"
)
_ACCOUNT_NUMBER = re.compile("[0-9]{5}")
# The check digits after a country. A pattern that starts with a digit is the quicker to seek.
_IBAN = re.compile(r"[0-9](?<=\b([A-Za-z]{2}).)[0-9]")
_UNGROUPED = str.maketrans("", "", " \u00a0-")
_AS_DIGITS = str.maketrans({one: str(int(one, 36)) for one in string.ascii_letters})


def find(text: str) -> Iterator[Finding]:
    if not (numbers := list(_NUMBERS.spans(text))):
        return
    for match in filter(None, (_CARD.match(text, start) for start, _ in numbers)):
        digits = match[1].replace(match[2], "") if match[2] else match[1]
        if not (_ISSUED.fullmatch(digits) and _passes_luhn(digits.encode())):
            continue
        if match[2] or not _OTHER_NUMBER.search(text, max(match.start() - 12, 0), match.start()):
            yield Finding(*match.span(1), "card")
    for match in _IBAN.finditer(text):
        if end := _iban_end(text, match):
            yield Finding(match.start(1), end, "iban")


def _passes_luhn(digits: bytes) -> bool:
    codes = sum(digits[::-2] + digits[-2::-2].translate(_DOUBLED))
    return (codes - ord("0") * len(digits)) % 10 == 0


def _iban_end(text: str, match: re.Match[str]) -> int | None:
    country = match[1].upper()
    if not (length := _IBAN_LENGTHS.get(country)):
        return None
    if not (whole := _symbols(length).match(text, match.start(1))):
        return None
    # One text in 97 passes the check, such as "ES2015" or a hex id with the words after it.
    account = whole[0][4:].translate(_UNGROUPED)
    if not (account.isdigit() if country in _ONLY_DIGITS else _ACCOUNT_NUMBER.search(account)):
        return None
    number = int((account + whole[0][:4]).translate(_AS_DIGITS))
    return whole.end() if number % 97 == 1 else None


@cache
def _symbols(count: int) -> re.Pattern[str]:
    return re.compile(rf"(?:[ \u00a0-]?[A-Za-z0-9]){{{count}}}(?![A-Za-z0-9])")
