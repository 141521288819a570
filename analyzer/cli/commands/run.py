from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from analyzer.cli import options, service_options
from analyzer.cli.phones import PhoneOptions


def command(
    given: options.SourceOptions,
    joining: PhoneOptions,
    meeting_file: Annotated[
        Path | None,
        Argument(
            metavar="[MEETING.toml]",
            help="With none, only phones, or else the default camera and microphone.",
        ),
    ] = None,
    scores: options.Scores = None,
    meeting_id: options.MeetingId = None,
    seconds: options.Seconds = None,
    model: options.ModelFile = None,
    record: service_options.Record = service_options.RECORDINGS,
    no_record: service_options.NoRecord = False,
    broker: options.Broker = None,
    broker_port: service_options.BrokerPort = 0,
    no_dashboard: service_options.NoDashboard = False,
    port: service_options.DashboardPort = None,
) -> None:
    """Score a live meeting on this machine, until Ctrl-C.

    It records the measurements, with no pictures or sound, unless told not to.

    \b
    Examples:
      meeting-analyzer run --phones --game resistance
      meeting-analyzer run meeting.toml
      meeting-analyzer run meeting.toml --broker mqtt://localhost:1883 --no-record
    """
    import logging

    from msgspec.structs import replace

    from analyzer.cli.hosting import play
    from analyzer.evidence.load import load_model
    from analyzer.live.calibration import KeptAttention
    from analyzer.setup.meeting import Meeting, Participant
    from analyzer.sources.opening import meeting_source, open_source

    scorer = load_model(model)
    settings: dict[str, Any] = given.settings | ({"id": meeting_id} if meeting_id else {})
    if joining.phones:
        settings["phones"] = True
    if meeting_file:
        source = open_source([meeting_file], **settings)
    elif joining.phones:
        source = meeting_source(replace(Meeting(id="meeting", participants=[]), **settings), "run")
    else:
        logging.getLogger(__name__).info(
            "No meeting file: trying the default camera and microphone. Suspicion needs three "
            "people: --phones lets them join, and `init` writes a meeting file."
        )
        alone = Participant(id="P1", video="camera:default", audio="mic:default")
        meeting = replace(Meeting(id="meeting", participants=[alone]), **settings)
        source = meeting_source(meeting, "the default devices")
    play(
        source,
        scorer,
        broker=broker,
        broker_port=broker_port,
        seconds=seconds,
        scores=scores,
        record=None if no_record else record,
        attention=KeptAttention(source),
        dashboard=not no_dashboard,
        port=port,
        phones=joining.table(source, scorer, kept=not no_record or scores is not None),
    )
