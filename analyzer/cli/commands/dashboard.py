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
            envvar="MEETING_ANALYZER_DASHBOARD_TOKEN",
            help="What browsers must give [default: a new one, if --host is not loopback].",
        ),
    ] = None,
) -> None:
    """Serve the web dashboard for the meetings on a broker, until Ctrl-C.

    With no --broker, it finds the `run`, `replay` or `demo` that you started on this machine.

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
        address = broker or local_broker()
        async with serve_dashboard(address, host=host, port=port, token=token) as url:
            print(f"Dashboard: {url}", flush=True)
            await asyncio.Event().wait()

    run(serve())
