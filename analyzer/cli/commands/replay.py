from typer import Exit

from analyzer.cli import options, service_options


def command(
    sources: options.Sources,
    given: options.SourceOptions,
    speed: service_options.Speed = "1",
    scores: options.Scores = None,
    meeting_id: options.MeetingId = None,
    seconds: options.Seconds = None,
    model: options.ModelFile = None,
    two_pass: options.TwoPass = False,
    broker: options.Broker = None,
    broker_port: service_options.BrokerPort = 0,
    no_dashboard: service_options.NoDashboard = False,
    port: service_options.DashboardPort = None,
) -> None:
    """Play a recording as a live stream, through a broker.

    \b
    Examples:
      meeting-analyzer replay a.mp4 b.mp4 c.mp4 d.mp4
      meeting-analyzer replay network7.csv.gz --speed 10
      meeting-analyzer replay meeting.toml --speed max --broker mqtt://localhost:1883
    """
    times = service_options.parse_speed(speed)

    from analyzer.analysis import offline
    from analyzer.cli.hosting import play
    from analyzer.common.progress import track
    from analyzer.engine.attention.table import TableAttention
    from analyzer.evidence.load import load_model
    from bridge.errors import UserError

    scorer = load_model(model)
    source = given.open(sources, id=meeting_id, limit_s=seconds, progress=True)
    if source.meeting.live:
        raise UserError(f'meeting "{source.meeting.id}" has live sources; use `run` for those')
    attention = TableAttention(source.roster)
    if two_pass:
        batches = track(offline.events(source, limit_s=seconds), "Calibrating", source.seconds)
        offline.first_pass(source, batches, attention)
    if not play(
        source,
        scorer,
        broker=broker,
        broker_port=broker_port,
        speed=times,
        seconds=seconds,
        scores=scores,
        attention=attention,
        dashboard=not no_dashboard,
        port=port,
    ):
        raise Exit(service_options.INTERRUPTED)
