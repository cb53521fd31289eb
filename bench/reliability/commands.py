"""`python -m bench sweep`, `claims`, `soak` and `load`. Each exits 1 when it finds a fault."""

from argparse import Namespace
from collections import Counter, defaultdict

from rich.console import Console

from bench.datasets.corpus import SPLITS
from bench.reliability.claims import check_claims
from bench.reliability.footprint import early_and_late
from bench.reliability.load import diagnose_all, wrong_answers
from bench.reliability.soak import soak
from bench.reliability.sweep import PREFIXES, Tried, samples, sweep, sweep_ways
from bench.reliability.ways import WAYS
from bench.terminal import plain, show_figures
from causeline import Document, Settings, Stage

_EXAMPLES_SHOWN = 3


def run_sweep(arguments: Namespace, console: Console) -> int:
    chosen = samples(arguments.folder, arguments.prefixes, arguments.split or SPLITS, arguments.limit)
    whole = [each for each in chosen if each.group != PREFIXES]
    settings = Settings(python=arguments.python, trial_seconds=0)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    by_way: dict[str, Counter[str]] = {name: Counter(programs=0) for name in arguments.way or WAYS}
    kinds: dict[str, list[str]] = defaultdict(list)
    with Console(stderr=True).status("Checking") as status:
        for done, (sample, errors) in enumerate(sweep(() if arguments.way else chosen, settings), 1):
            counts[sample.group].update({"programs": 1, "with an internal error": int(bool(errors))})
            for error in errors:
                kinds[error].append(f"{sample.group} {sample.id}")
            status.update(f"Checked {done:,} of {len(chosen):,}. Kinds of internal error: {len(kinds)}")
        tries = sweep_ways(whole, settings, list(by_way), arguments.seed)
        for done, (sample, tried, is_portable) in enumerate(tries, 1):
            for row in (tried.way, "portable") if is_portable else (tried.way,):
                by_way.setdefault(row, Counter()).update(_figures_of(tried))
            for error in tried.errors:
                kinds[error].append(f"{sample.group} {sample.id} ({tried.way}{', portable' * is_portable})")
            status.update(f"Ran {done:,} of {len(whole):,} anew. Kinds of internal error: {len(kinds)}")
    if counts:
        show_figures("Internal errors", counts, console)
    show_figures("In the other ways of running", by_way, console)
    for error, names in kinds.items():
        console.print(plain(f"{len(names):,} × {error}", "bold red"), soft_wrap=True)
        console.print(plain(f"  As in {'; '.join(names[:_EXAMPLES_SHOWN])}"), soft_wrap=True)
    return 1 if kinds else 0


def _figures_of(tried: Tried) -> dict[str, int]:
    return {
        "programs": 1,
        "run": int(tried.was_run),
        "with test results": int(tried.has_test_results),
        "with findings": int(tried.has_findings),
        "with an internal error": int(bool(tried.errors)),
    }


def run_claims(arguments: Namespace, console: Console) -> int:
    chosen = samples(arguments.folder, 0, arguments.split or ("dev", "test"), arguments.limit)
    # The model's findings quote nothing.
    settings = Settings(python=arguments.python, trial_seconds=0, stages=frozenset(Stage) - {Stage.MODEL})
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    kinds: dict[str, list[str]] = defaultdict(list)
    with Console(stderr=True).status("Checking") as status:
        for done, sample in enumerate(chosen, 1):
            own = settings.model_copy(update={"assignment": sample.assignment})
            claims = check_claims(Document(sample.code), own)
            verdicts = [claim.is_true for claim in claims]
            counts[sample.group].update(
                {"programs": 1, "true claims": verdicts.count(True), "false claims": verdicts.count(False)}
                | {"not checkable": verdicts.count(None)}
            )
            for claim in (each for each in claims if each.is_true is False):
                kinds[f"{claim.rule}: {claim.about}"].append(f"{sample.group} {sample.id}: {claim.text}")
            status.update(f"Checked {done:,} of {len(chosen):,}. Kinds of false claim: {len(kinds)}")
    show_figures("Claims", counts, console)
    for kind, examples in kinds.items():
        console.print(plain(f"{len(examples):,} × {kind}", "bold red"), soft_wrap=True)
        for example in examples[:_EXAMPLES_SHOWN]:
            console.print(plain(f"  {example}"), soft_wrap=True)
    return 1 if kinds else 0


def run_soak(arguments: Namespace, console: Console) -> int:
    with Console(stderr=True).status("Editing"):
        soaked = soak(arguments.edits, arguments.files)
    if soaked.footprints:
        rows = {
            name: {part.replace("_", " "): figure for part, figure in vars(most).items()}
            for name, most in zip(
                ("first quarter", "the rest"), early_and_late(soaked.footprints), strict=True
            )
        }
        show_figures("The most that the server held at rest", rows, console)
    console.print(
        f"{soaked.edits:,} edits to {arguments.files:,} files. Checked {soaked.publications:,} sets of "
        f"diagnostics and {soaked.verdicts:,} final verdicts. Sent {_tally(soaked.requests)}. "
        f"Killed {_tally(soaked.kills)}."
    )
    for problem in soaked.problems:
        console.print(plain(problem, "bold red"), soft_wrap=True)
    if not soaked.problems:
        console.print("Nothing was stale, grew or was left behind.")
    return 1 if soaked.problems else 0


def run_load(arguments: Namespace, console: Console) -> int:
    programs = wrong_answers(arguments.folder, arguments.split or ("dev", "test"), arguments.limit)
    with Console(stderr=True).status("Checking, first idle and then under load"):
        idle, busy = (diagnose_all(programs, count) for count in (0, arguments.busy))
    changed = [name for name in programs if idle.diagnoses[name] != busy.diagnoses[name]]
    console.print(
        f"{len(changed):,} of {len(programs):,} diagnoses changed. They took {idle.seconds:.0f} s idle, "
        f"and {busy.seconds:.0f} s beside {arguments.busy} busy processes."
    )
    for name in changed:
        for each in (idle, busy):
            said = [f"line {found.cause.line}: {found.message}" for found in each.diagnoses[name].findings]
            console.print(plain(f"{name}: {' '.join(said)}", "bold red"), soft_wrap=True)
    return 1 if changed else 0


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} × {name}" for name, count in counts.most_common()) or "nothing"
