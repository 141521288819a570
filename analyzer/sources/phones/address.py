"""The address at which phones reach this machine. Finding it sends nothing."""

import re
import socket
from ipaddress import IPv4Address, ip_address

import ifaddr

from bridge.errors import UserError

# Containers, virtual machines and VPNs, which a phone on the Wi-Fi cannot reach.
VIRTUAL = re.compile(
    r"docker|br-|veth|virbr|lx[cd]br|cni|podman|bridge|vmnet|vbox|u?tun|tap|wg|zt|tailscale"
    r"|.*(virtual|vpn|wireguard)",
    re.IGNORECASE,
)


def lan_addresses() -> list[str]:
    """Return this machine's IPv4 addresses, with the one likeliest to be on the Wi-Fi first."""
    found = [
        (bool(VIRTUAL.match(adapter.nice_name)), IPv4Address(each.ip))
        for adapter in ifaddr.get_adapters()
        for each in adapter.ips
        if each.is_IPv4
    ]
    # Home routers hand out 192.168.x.x.
    found.sort(key=lambda each: (each[0], not each[1].is_private, each[1].packed[0] != 192))
    return [str(ip) for _, ip in found if not (ip.is_loopback or ip.is_link_local)]


def choose_address(host: str | None) -> tuple[str, str]:
    """Return the host for the link, and the one IP address to listen on."""
    if host is not None:
        try:
            found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        except OSError, UnicodeError:
            raise UserError(f"--host {host}: not an address or a name of this machine") from None
        address = str(min(found, key=lambda each: each[0] != socket.AF_INET)[4][0])
        if not ip_address(address).is_unspecified:
            return host, address
    if not (addresses := lan_addresses()):
        raise UserError(
            "this machine is on no network, so no phone can reach it; join the phones' Wi-Fi "
            "or a hotspot, or give --host 127.0.0.1 to try it in this machine's browser"
        )
    return addresses[0], addresses[0]
