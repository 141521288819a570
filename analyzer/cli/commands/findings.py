from pathlib import Path
from typing import Annotated

from typer import Option

from analyzer.cli import dataset_options


def command(
    dataset: dataset_options.DatasetPath,
    out: Annotated[
        Path, Option(metavar="FOLDER", help="Where to write findings.csv and findings.svg.")
    ] = Path("findings"),
    labels: dataset_options.Labels = None,
    deceiving: dataset_options.Deceiving = None,
    weighted: dataset_options.Weighted = False,
    jobs: dataset_options.Jobs = None,
) -> None:
    """Test the DeceptionRank paper's findings F1 to F6 on labelled games.

    \b
    Examples:
      meeting-analyzer findings comm-f2f-Resistance/
      meeting-analyzer findings games/ --deceiving werewolf --out results/
    """
    from analyzer.analysis.dataset.folder import open_dataset
    from analyzer.analysis.evaluation.training import labelled_games
    from analyzer.analysis.findings import output
    from analyzer.analysis.findings.verdicts import findings
    from analyzer.cli.evaluation import print_table
    from analyzer.common.outputs import check_output

    opened = open_dataset(dataset, labels=labels, deceiving=deceiving or (), weighted=weighted)
    table, figure = out / "findings.csv", out / "findings.svg"
    check_output(table, opened.files, ours=output.TABLE_START)
    check_output(figure, opened.files, ours=output.FIGURE_START)
    found = findings(labelled_games(opened, jobs=jobs))
    output.write_table(table, found)
    output.write_figure(figure, found)
    rows = [
        (
            f"{f.claim.finding} {f.claim.measure}",
            output.statement(f.claim),
            f.verdict,
            f.basis,
            "{:+.3f} ({:+.3f} to {:+.3f})".format(f.difference, *f.ci95) * (f.p_value > 0),
            f"{f.p_value:.3f}" * (f.p_value > 0),
        )
        for f in found
    ]
    print_table(("Finding", "Paper", "Here", "Measured on", "Difference (95%)", "p"), rows)
    print(
        "The difference is deceivers less others; for F6, how much more deceivers favour "
        f"deceivers than others do.\nWrote {table} and {figure}."
    )
