from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from analyzer.cli import options

if TYPE_CHECKING:
    from analyzer.analysis.agreement.comparison import Agreement

JSON_START = b'{\n  "looks":'


def command(
    sources: options.Sources,
    given: options.SourceOptions,
    coding: Annotated[
        Path, Option(metavar="FILE", help="Your coding of looks and turns: ELAN or a spreadsheet.")
    ],
    warm_up: Annotated[
        int, Option(min=0, metavar="SECONDS", help="Leave out the first seconds.")
    ] = 0,
    json: Annotated[Path | None, Option(metavar="FILE", help="Write the figures too.")] = None,
    seconds: options.Seconds = None,
    two_pass: Annotated[
        bool,
        Option(
            "--two-pass/--one-pass",
            help="Calibrate look-at on the whole recording first, or as a live meeting does.",
        ),
    ] = True,
) -> None:
    """Check our looks and speech against your own coding.

    \b
    Examples:
      meeting-analyzer agreement meeting.toml --coding coder1.eaf
      meeting-analyzer agreement game.jsonl --coding looks.csv --json agreement.json
    """
    import msgspec

    from analyzer.analysis.agreement.coding import read_coding
    from analyzer.analysis.agreement.comparison import compare
    from analyzer.analysis.reading import read_timeline
    from analyzer.common.outputs import check_output, write_whole

    source = given.open(sources, limit_s=seconds, progress=True)
    notes = read_coding(coding, source.roster)
    if json:
        check_output(json, [coding, *source.files], ours=JSON_START)
    timeline = read_timeline(source, limit_s=seconds, two_pass=two_pass, progress=True)
    result = compare(timeline, notes, warm_up, source.seconds)
    _print("Looks", result.looks, "on looks at people", result.looks_at_people)
    _print("Speech", result.speech, "speaker F1", result.speaker_f1)
    if json:
        write_whole(json, msgspec.json.format(msgspec.json.encode(result)) + b"\n")


def _print(title: str, result: Agreement | None, extra: str, value: float | None) -> None:
    from rich.console import Console
    from rich.table import Table

    def shown(share: float | None) -> str:
        return "-" if share is None else f"{share:.3f}"

    if result is None:
        return
    table = Table("coded \\ ours", box=None)
    for label in next(iter(result.confusion.values())):
        table.add_column(label, justify="right")
    for label, counts in result.confusion.items():
        table.add_row(label, *map(str, counts.values()))
    people = ", ".join(f"{id_} {shown(share)}" for id_, share in result.by_participant.items())
    # A table squeezed into a narrow terminal would lose digits.
    console = Console(highlight=False, markup=False, emoji=False, width=10_000)
    console.print(
        f"{title}: {result.seconds} coded person-seconds, {result.measured_share:.0%} measured",
        f"Agreement {shown(result.agreement)}, kappa {shown(result.kappa)}, {extra} {shown(value)}",
        f"Agreement by person: {people}",
        table,
        "",
        sep="\n",
    )
