"""Plotly's script, cut down to the kinds of trace that the charts use.

The whole of it has some fifty kinds, and takes a browser seconds to read and start. It is a row of modules of two
sorts, `var a=K((e,t)=>{…})` and `b=La(()=>{…})`. Each calls those that it needs by name, and the last one
registers the kinds.
"""

import re
from collections import Counter

KINDS = ("box",)  # besides scatter, which is part of Plotly's core
_NAME = r"[\w$]+"
_LAST = re.compile(rf"var {_NAME}=({_NAME})\(\([\w$,]*\)=>\{{var [^;]*;{_NAME}\.register\(\[([\w$(),]+)\]\)")


def trimmed(script: str) -> str:
    """A script that is laid out otherwise stays as it is."""
    last = _LAST.search(script, max(0, len(script) - 20_000))
    other_sort = Counter(re.findall(rf"=({_NAME})\(\(\)=>\{{", script)).most_common(1)
    if not last or not other_sort:
        return script
    head, *rest = re.split(rf"var ({_NAME})(?=={re.escape(last[1])}\()", script)
    pieces = dict(zip(rest[::2], rest[1::2], strict=True))  # each is a module, and those of the other sort after it
    kinds = [name for kind in KINDS for name in pieces if f'moduleType:"trace",name:"{kind}"' in pieces[name]]
    if len(kinds) != len(KINDS):
        return script
    pieces[rest[-2]] = rest[-1].replace(last[2], ",".join(f"{name}()" for name in kinds))
    homes = {each: name for name in pieces for each in (name, *_names_before(f"={other_sort[0][0]}(", pieces[name]))}
    needed, waiting = set(), {rest[-2]}
    while waiting:  # a local name that looks like a module's only keeps a piece too many
        needed.add(name := waiting.pop())
        waiting |= {homes[called] for called in _names_before("()", pieces[name]) if called in homes} - needed
    return head + "".join(f"var {name}{piece}" for name, piece in pieces.items() if name in needed)


def _names_before(mark: str, text: str) -> list[str]:
    """The text is searched from its end, which is ten times as quick: a match then starts with a fixed sign."""
    return [name[::-1] for name in re.findall(rf"{re.escape(mark[::-1])}({_NAME})", text[::-1])]
