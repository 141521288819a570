from analyzer.cli import options


def command(broker: options.Broker = None, meeting_id: options.MeetingId = None) -> None:
    """Show a meeting's scores as a live table, or as one line a second when piped.

    With no --broker, it finds the `run`, `replay` or `demo` that you started on this machine.
    With no --id, it follows the first meeting that it hears. It ends when the meeting does.

    \b
    Examples:
      meeting-analyzer watch
      meeting-analyzer watch --broker mqtt://hub.local:1883 --id game-night
      meeting-analyzer watch | tee scores.txt
    """
    from analyzer.cli.watching import watch
    from bridge.local import local_broker
    from bridge.loop import run

    run(watch(broker or local_broker(), meeting_id))
