from pathlib import Path
from typing import Annotated

import typer

from analyzer.cli import options
from bridge.errors import BrokerError, UserError


def command(
    meeting_file: Annotated[Path | None, typer.Argument(metavar="[MEETING.toml]")] = None,
    picture: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save what each camera shows, as .jpg or .png."),
    ] = None,
    broker: options.Broker = None,
    force: options.Force = False,
) -> None:
    """List devices, or test a meeting's sources and broker.

    Each source is tried for a few seconds, so sit down and speak. The status is 1 if a source or
    the broker fails; an empty chair is only reported.

    \b
    Examples:
      meeting-analyzer check
      meeting-analyzer check meeting.toml --picture aim.jpg --force
      meeting-analyzer check meeting.toml --broker mqtt://127.0.0.1:1883
    """
    import logging

    from analyzer.common.outputs import check_output, write_whole
    from analyzer.setup.check import sheet, trial, verdicts
    from analyzer.setup.meeting_file import files_of, load_meeting
    from analyzer.sources.media import cameras

    logging.getLogger("analyzer.sources.media").setLevel(logging.ERROR)  # the report says it all
    meeting = load_meeting(meeting_file) if meeting_file else None
    if picture:
        if picture.suffix.lower() not in (".jpg", ".jpeg", ".png"):
            raise UserError(f"{picture}: a picture's name must end in .jpg or .png")
        inputs = [path for _, path in files_of(meeting)] if meeting else []
        check_output(picture, inputs, force=force)

    if meeting:
        findings = trial.try_sources(meeting)
    else:
        typer.echo("\n".join(verdicts.device_lines()))
        addresses = [camera.address for camera in cameras.list_cameras()] if picture else []
        findings = trial.try_cameras(addresses)
    for finding in findings:
        typer.echo("\n".join(verdicts.finding_lines(finding)))
    failures = sum(finding.trouble is not None for finding in findings)
    if meeting or broker:
        failures += not _broker_answers(broker)

    if picture:
        if not (filmed := [finding for finding in findings if finding.source.seen]):
            raise UserError(f"{picture}: not saved, since there is no camera or video")
        write_whole(picture, sheet.contact_sheet(filmed, picture.suffix))
        typer.echo(f"Saved {picture}")
    if failures:
        raise typer.Exit(1)


def _broker_answers(url: str | None) -> bool:
    from analyzer.live.host import open_broker
    from bridge import loop
    from bridge.client import Client

    async def connect() -> None:
        async with open_broker(url) as broker, Client(broker):
            typer.echo(f"ok     {broker.url if url else 'the embedded broker'} answers")

    try:
        return loop.run(connect())
    except BrokerError as error:
        typer.echo(f"FAILED {error}")
        return False
