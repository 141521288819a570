from typing import Annotated

from typer import Option

from analyzer.cli import options


def command(
    broker: options.Broker = None,
    host: Annotated[
        str, Option(help="The address to listen on; 0.0.0.0 lets other devices in, with a token.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None, Option(min=0, max=65535, help="[default: 8765, or the next free one]")
    ] = None,
    token: Annotated[
        str | None,
        Option(
            help="The secret in the host's link "
            "[default: MEETING_ANALYZER_DASHBOARD_TOKEN, or else a random one]."
        ),
    ] = None,
) -> None:
    """Serve the web dashboard for the meetings on a broker, until Ctrl-C.

    It prints three links: the host's, an audience's and the players'. With no --broker, it finds
    the `run`, `replay` or `demo` that you started on this machine, and follows it if it restarts.

    \b
    Examples:
      meeting-analyzer dashboard --broker mqtt://hub.local:1883
      meeting-analyzer dashboard --host 0.0.0.0
    """
    import asyncio

    from bridge.dashboard.server import serve_dashboard
    from bridge.local import local_broker
    from bridge.loop import run

    async def serve() -> None:
        async with serve_dashboard(
            broker or local_broker(),
            host=host,
            port=port,
            token=token,
            find_broker=None if broker else local_broker,
        ) as links:
            links.announce()
            await asyncio.Event().wait()

    run(serve())
