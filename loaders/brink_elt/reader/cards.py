"""Find card data by its value or by the name in front of it, and take it out of a text.

Every pattern here does bounded work at each position, so a hostile text costs linear time.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

GONE = "***"

_MAY_HOLD_ANY = re.compile(r"[0-9:=>]").search
_DIGITS = re.compile(r"(?<![0-9])(?<![0-9]\.)[0-9](?:[ \u00a0-]{0,2}[0-9]){12,}")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
# Mastercard's 2-series and Mir; then Amex, Diners and JCB, Visa, Mastercard, Discover and UnionPay.
_ISSUER = re.compile(r"2[2-7]|[3-6]")
_TRACK = re.compile(
    r"%?B?(?<![0-9])[0-9]{12,19}\^[^^]{0,40}\^(?:[^?\n\"]{0,80}\?|[0-9A-Za-z]*)"
    r"|;[0-9]{12,19}=[0-9]*\??"
    r"|(?<![0-9])(?P<number>[0-9]{13,19})[=Dd][0-9]{4,}[Ff]?\??"
)

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|#")
_SECRET_NAME = re.compile(
    r"token|cv[vc]|expir|\btrack(\b|data)|\b(card)?pin(\b|block|code|number)"
    r"|\bexp ?(date|month|year|mm|yy|$)|(card|\bcc|account|acct) ?(num|no\b|nb?r\b|#)|\bpan$"
)
_SECOND_WORDS = {
    "number",
    "num",
    "no",
    "#",
    "code",
    "block",
    "data",
    "date",
    "month",
    "year",
    "1",
    "2",
}

# A label is the name before a colon, an equals sign or the end of a tag, or before a typed number.
_LABEL_END = re.compile(
    r"""(?P<quote>\\{0,7}["']|)\s{0,3}[:=>]\s{0,40}|(?<=[A-Za-z#2])(?: is |\.? |#)(?=[0-9]{2})"""
)
_LAST_WORDS = re.compile(r"(?:(?<![\w/-])([\w-]+) )?(?<![\w/-])([\w#-]+)\.?\Z")
_BARE_VALUE = re.compile(r"""[0-9](?:[ /-]?[0-9])*(?![^\s,;&<}\])"'])|[^\s,;&<}\])"']+""")
_OPENING_QUOTE = re.compile(r"""\\{0,7}["']""")
_BRACKETS = re.compile(r"[\[\]{}]")
_OBJECT = re.compile(r"\{[^{}]*\}")
_PAIR_NAME = re.compile(r"""\b(?:name|key)\\*["']\s*:\s*\\*["']([^"']*)""", re.IGNORECASE)


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """Whether a name labels card data. Short words must stand alone: Topping is not a PIN."""
    return (
        bool(_SECRET_NAME.search(" ".join(_WORDS.findall(name)).lower())) or "token" in name.lower()
    )


def without_card_data(text: str) -> str:
    """A card number keeps its last four digits. Track data and the values of secret names go."""
    if not _MAY_HOLD_ANY(text):
        return text
    if len(text) > 12:
        text = mask_numbers(_TRACK.sub(_without_track, text))
    if "{" in text:
        text = _OBJECT.sub(_without_pair_value, text)
    return _without_named_values(text)


def mask_numbers(text: str) -> str:
    def mask(run: re.Match[str]) -> str:
        around = _UUID.finditer(text, max(run.start() - 35, 0), run.end() + 35)
        if any(one.start() <= run.start() and run.end() <= one.end() for one in around):
            return run[0]
        return "".join(_masked_groups(run[0]))

    return _DIGITS.sub(mask, text)


def _masked_groups(run: str) -> Iterator[str]:
    """A run such as "12 4111 1111 1111 1111 05" has other numbers beside the card's."""
    groups = list(re.finditer("[0-9]+", run))
    # Each card's last four digits stay. Where two readings overlap, both are hidden.
    spans: list[list[int]] = []
    for place, first in enumerate(groups):
        digits = ""
        for last in groups[place : place + 19]:
            if len(digits := digits + last[0]) > 19:
                break
            if _is_card(digits):
                if not spans or spans[-1][1] <= first.start():
                    spans.append([first.start(), last.end()])
                spans[-1][1] = max(spans[-1][1], last.end())
    at = 0
    for start, end in spans:
        yield f"{run[at:start]}****{re.sub('[^0-9]', '', run[start:end])[-4:]}"
        at = end
    yield run[at:]


def _is_card(digits: str) -> bool:
    if len(digits) < 13 or not _ISSUER.match(digits):
        return False
    doubled = (sum(divmod(int(digit) << place % 2, 10)) for place, digit in enumerate(digits[::-1]))
    return sum(doubled) % 10 == 0


def _without_track(found: re.Match[str]) -> str:
    return GONE if not found["number"] or _is_card(found["number"]) else found[0]


def _without_pair_value(found: re.Match[str]) -> str:
    """In {"Name": "CVV", "Value": "737"} the name is itself a value."""
    is_secret = any(map(is_secret_name, _PAIR_NAME.findall(found[0])))
    return _without_named_values(found[0], also="value") if is_secret else found[0]


def _without_named_values(text: str, also: str | None = None) -> str:
    pieces, at = [], 0
    for label in _LABEL_END.finditer(text):
        if label.start() < at:
            continue
        name = _name(text[max(label.start() - 60, 0) : label.start()], label)
        if not (is_secret_name(name) or name.lower() == also):
            continue
        start, end, quote = _value(text, label.end())
        if start < end and not text.startswith(GONE, start):
            # A number or an object in JSON becomes a text, so that the JSON stays valid.
            around = "" if quote else label["quote"] or ""
            pieces += [text[at:start], around, GONE, around]
            at = end
    return "".join([*pieces, text[at:]]) if pieces else text


def _name(before: str, label: re.Match[str]) -> str:
    if label["quote"]:
        return before[max(before.rfind(quote) for quote in "\"'") + 1 :]
    words = _LAST_WORDS.search(before)
    # Too few digits for a card number: "Pan 12" is a pizza.
    if not words or (label[0] == " " and words[2].lower() == "pan"):
        return ""
    return words[0] if words[2].lower() in _SECOND_WORDS else words[2]


def _value(text: str, start: int) -> tuple[int, int, str]:
    """Where the value that starts here lies, inside its quotes if it has any."""
    if opening := _OPENING_QUOTE.match(text, start):
        closing = re.compile(r"(?<!\\)" + re.escape(opening[0])).search(text, opening.end())
        return opening.end(), closing.start() if closing else len(text), opening[0]
    if text.startswith(("{", "["), start):
        depth = 0
        for bracket in _BRACKETS.finditer(text, start):
            if not (depth := depth + (1 if bracket[0] in "{[" else -1)):
                return start, bracket.end(), ""
        return start, len(text), ""
    bare = None if text.startswith(GONE, start) else _BARE_VALUE.match(text, start)
    return start, bare.end() if bare else start, ""
