"""What a minute of typing costs, in the CPU time of a server and of all that it starts."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from bench.speed.client import Client
from bench.speed.figure import Figure
from bench.speed.programs import read_programs
from bench.speed.tools import Tool
from causeline import Label

_KEYS_A_SECOND = 5
_SECONDS_OF_QUIET = 0.2
_RUNNERS = {"usual runner": "0", "portable runner": "1"}
_ENDLESS_LOOP = "left = 3\nwhile left > 0:\n    print(left)\n"
_TYPED = """\
prices = [4, 12, 7, 30]
def discount(price, share):
    if price > 10:
        return price * (1 - share)
    return price
paid = 0
for price in prices:
    paid = paid + discount(price, 0.25)
print("You pay", round(paid, 2))
cheap = [each for each in prices if each < 10]
print(len(cheap), "are cheap")
"""


def measure_typing(ours: Tool, others: Sequence[Tool], folder: Path, seconds: int) -> Iterator[Figure]:
    code = read_programs()[0].code
    theirs = {tool.name: _type(tool, folder, code, seconds) for tool in others if tool.serve}
    for runner, is_portable in _RUNNERS.items():
        tool = replace(ours, environment={"CAUSELINE_PORTABLE_RUNNER": is_portable})
        name = f"A minute of typing, {runner}"
        yield Figure(name, _type(tool, folder, code, seconds, Label.NO_ERROR), "CPU s", 3, others=theirs)
        endless = _type(tool, folder, _ENDLESS_LOOP + code, seconds, Label.LOGIC_ERROR)
        yield Figure(f"{name}, with an endless loop", endless, "CPU s", 3)


def _type(tool: Tool, folder: Path, text: str, seconds: int, label: Label | None = None) -> float:
    """Type on at the end of a text, which Causeline must give the `label` before and after."""
    keys = "".join(islice(cycle(_TYPED), _KEYS_A_SECOND * seconds))
    # The last line is finished at once, so that there is a program to judge.
    rest = _TYPED[len(keys) % len(_TYPED) :]
    with Client(tool, folder) as client:
        client.open("typed", text)
        _settle(client, label)
        before, began = client.cpu_seconds(), time.monotonic()
        for count in range(1, len(keys) + 1):
            client.change(text + keys[:count], is_finished=False)
            time.sleep(max(began + count / _KEYS_A_SECOND - time.monotonic(), 0))
        client.change(text + keys + rest)
        _settle(client, label)
        return (client.cpu_seconds() - before) * 60 / seconds


def _settle(client: Client, label: Label | None) -> None:
    """Wait for the answer, and then until the server is idle."""
    client.verdict(label) if label else client.diagnostics()
    used = 0.0
    while used < (used := client.cpu_seconds()):
        time.sleep(_SECONDS_OF_QUIET)
