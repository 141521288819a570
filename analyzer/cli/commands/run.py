from pathlib import Path
from typing import Annotated

from typer import Argument

from analyzer.cli import options, service_options


def command(
    meeting_file: Annotated[
        Path | None,
        Argument(metavar="[MEETING.toml]", help="With none, the default camera and microphone."),
    ] = None,
    scores: options.Scores = None,
    meeting_id: options.MeetingId = None,
    seconds: options.Seconds = None,
    model: options.ModelFile = None,
    deceivers: options.Deceivers = None,
    window: options.Window = None,
    fps: options.Fps = None,
    tracker: options.Tracker = None,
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
      meeting-analyzer run
      meeting-analyzer run meeting.toml
      meeting-analyzer run meeting.toml --broker mqtt://localhost:1883 --no-record
    """
    import logging

    from analyzer.cli.hosting import play
    from analyzer.meeting import Meeting, Participant
    from analyzer.replay.sources import meeting_source, open_source
    from analyzer.scoring.load import load_model

    scorer = load_model(model)
    settings = {
        "id": meeting_id,
        "deceivers": deceivers,
        "window_s": window,
        "fps": fps,
        "tracker": tracker,
    }
    if meeting_file:
        source = open_source([meeting_file], **settings)
    else:
        logging.getLogger(__name__).info(
            "No meeting file: trying the default camera and microphone. "
            "Suspicion needs three people; `init` writes a meeting file."
        )
        meeting = Meeting(
            id="meeting",
            participants=[Participant(id="P1", video="camera:default", audio="mic:default")],
        )
        for name, value in settings.items():
            if value is not None:
                setattr(meeting, name, value)
        source = meeting_source(meeting, "the default devices")
    play(
        source,
        scorer,
        broker=broker,
        broker_port=broker_port,
        seconds=seconds,
        scores=scores,
        record=None if no_record else record,
        dashboard=not no_dashboard,
        port=port,
    )
