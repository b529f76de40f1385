"""Fortran namelists."""

from __future__ import annotations

import math
import re
from pathlib import Path
from typing import Any

from . import Refusal

MOST_BYTES, MOST_VALUES = 2**20, 10**5
GROUP = re.compile(r"!.*|[&$](?!end\b)([a-z]\w*)", re.I)
TOKEN = re.compile(r"""
    (?P<blank>\s+|!.*) | (?P<end>/|[&$]end\b|\$) | (?P<comma>,)
  | (?P<name>[a-z]\w*) \s* (?:\( \s* (?:(?P<first>\d{1,9})\s*)? (?::[\d\s]*)? \) \s*)? =
  | (?P<nulls>\d{1,9}) \* (?=[\s,/])
  | (?:(?P<repeat>\d{1,9})\*)? (?P<value>(?:'[^']*')+|(?:"[^"]*")+|[^\s,/!=&$'"*]+)
""", re.I | re.X)

# Each name has its values by place, from 0. Places that the file passes over are absent.
Group = dict[str, dict[int, Any]]


def parse_value(text: str) -> Any:
    if text[0] in "'\"":
        return text[1:-1].replace(2 * text[0], text[0]).strip()
    if re.fullmatch(r"\.?(t|true|f|false)\.?", text, re.I):
        return "t" in text.lower()
    if re.fullmatch(r"[+-]?\d{1,18}", text):
        return int(text)
    # Fortran takes 1.5d-3, and also 1.5-3.
    number = re.fullmatch(r"([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:(?:[edq]|(?=[+-]))([+-]?\d+))?",
                          text, re.I)
    if not number or not math.isfinite(value := float(f"{number[1]}e{number[2] or 0}")):
        raise ValueError(f"{text} is not a number, a logical or a quoted string")
    return value


def read_group(text: str, at: int, room: int, path: Path) -> tuple[Group, int, int]:
    """Also returns where it ends, and how many values the file has room for after it."""
    group: Group = {}
    name, place, filled = "", 0, False
    try:
        while token := TOKEN.match(text, at):
            if token["end"]:
                # A slash ends the group, so the rest of "ek=1/1000, ra=1e5" would be lost.
                if re.match(r"[ \t]*[\d.]", text[token.end():token.end() + 80]):
                    raise ValueError("a namelist cannot divide, since / ends its group")
                return group, token.end(), room
            if token["name"]:
                name, place, filled = token["name"].lower(), int(token["first"] or 1) - 1, False
                group.setdefault(name, {})
            elif token["comma"]:
                place, filled = place + (not filled), False
            elif not token["blank"]:
                count = int(token["repeat"] or token["nulls"] or 1)
                if not name or place < 0 or (room := room - count) < 0:
                    raise ValueError(f"there is no place for {token[0]}")
                if token["value"]:
                    group[name].update(dict.fromkeys(range(place, place + count),
                                                     parse_value(token["value"])))
                place, filled = place + count, True
            at = token.end()
        raise ValueError(f"expected NAME=VALUE or the group's closing /, not {text[at:at + 12]!r}")
    except ValueError as error:
        line = text.count("\n", 0, at) + 1
        raise Refusal(f"{path}:{line}: {name}{': ' if name else ''}{error}") from None


def read_namelists(path: Path) -> dict[str, Group]:
    """Names are in lower case. As in Fortran, the first of two groups with one name counts."""
    with path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    wide = content[:2] in (b"\xff\xfe", b"\xfe\xff")
    text = content.decode("utf-16" if wide else "utf-8-sig", errors="replace")
    if len(content) > MOST_BYTES or "\0" in text:
        raise Refusal(f"{path} is not a namelist, which is text of at most 1 MiB")
    text = re.sub(r"\r\n?", "\n", text)
    groups: dict[str, Group] = {}
    at, room = 0, MOST_VALUES
    while start := GROUP.search(text, at):
        at = start.end()
        if start[1]:
            group, at, room = read_group(text, at, room, path)
            groups.setdefault(start[1].lower(), group)
    return groups
