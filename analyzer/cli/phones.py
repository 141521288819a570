"""The options of `run --phones`, and what the host's terminal shows."""

import io
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from bridge.errors import UserError

if TYPE_CHECKING:
    from analyzer.engine.scoring import Model
    from analyzer.live.phones import PhoneTable
    from analyzer.sources.opening import Source

QUIET_ZONE = 2  # modules of white round the code


@dataclass
class PhoneOptions:
    phones: Annotated[
        bool, Option("--phones", help="Let players join by QR code, with their phones as cameras.")
    ] = False
    host: Annotated[
        str | None,
        Option(
            metavar="ADDRESS", help="Where phones reach this machine [default: its LAN address]."
        ),
    ] = None
    phone_port: Annotated[
        int | None,
        Option(
            min=0,
            max=65535,
            metavar="PORT",
            help="The phones' HTTPS port [default: 8443, or the next free one].",
        ),
    ] = None
    cert: Annotated[
        Path | None, Option(metavar="FILE", help="Your own certificate for the phones, as PEM.")
    ] = None
    key: Annotated[
        Path | None, Option(metavar="FILE", help="Its private key, if that is in another file.")
    ] = None

    def table(self, source: Source, model: Model, *, kept: bool) -> PhoneTable | None:
        """Return the table, if the meeting takes phones. `kept`: measurements go to a file."""
        if not source.meeting.phones:
            if self != PhoneOptions():
                raise UserError("--host, --phone-port, --cert and --key need --phones")
            return None
        if self.key and not self.cert:
            raise UserError("--key needs --cert, the certificate that goes with it")
        from analyzer.live.phone_views import terms
        from analyzer.live.phones import PhoneTable

        return PhoneTable(
            source,
            terms(kept=kept, channels={*source.roster.channels, *model.channels}),
            host=self.host,
            port=self.phone_port,
            certificate=self.cert,
            key=self.key,
            on_listening=print_invitation,
        )


def print_invitation(table: PhoneTable) -> None:
    import segno

    from analyzer.sources.phones.address import lan_addresses

    segno.make_qr(table.link).terminal(code := io.StringIO(), border=QUIET_ZONE, compact=True)
    blocks = code.getvalue()
    if sys.stdout.isatty():  # white on black, since on a light terminal it would be a negative
        blocks = "".join(f"\x1b[97;40m{line}\x1b[0m\n" for line in blocks.splitlines())
    lines = [f"{blocks}Phones on this Wi-Fi join at: {table.link}", table.advice]
    found = lan_addresses()
    if found[:1] == [table.address] and found[1:]:
        lines.append(f"If the link does not open, try --host with {' or '.join(found[1:])}.")
    print("\n".join(filter(None, lines)), flush=True)
