"""Browsers open a camera only on HTTPS, so the host needs a certificate."""

import ssl
import tempfile
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import quote

import platformdirs
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from bridge.errors import UserError

LIFETIME = timedelta(days=800)  # Apple's devices refuse more than 825
MARGIN = timedelta(days=2)  # for a phone's wrong clock, and for the evening to end


def server_tls(certificate: Path, key: Path | None = None) -> ssl.SSLContext:
    """With no `key`, the certificate's file holds the key too."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    for file in filter(None, (certificate, key)):
        if not file.is_file():
            raise UserError(f"{file}: no such file")
    try:
        context.load_cert_chain(certificate, key)
    except ssl.SSLError:
        raise UserError(
            f"{certificate}: not a PEM certificate that matches the private key in "
            f"{key or 'the same file'}; give the certificate with --cert and its key with --key"
        ) from None
    return context


def kept_certificate(host: str) -> Path:
    """Return the file with this host's self-signed certificate and key, made if there is none.

    It is kept, since a browser asks again about each new one.
    """
    folder = platformdirs.user_data_path("meeting-analyzer", appauthor=False) / "certificates"
    path = folder / f"{quote(host, safe='')}.pem"
    if not _still_good(path):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:  # only we can read it
            file.write(_self_signed(host))
        Path(file.name).replace(path)
    return path


def _still_good(path: Path) -> bool:
    try:
        certificate = x509.load_pem_x509_certificate(path.read_bytes())
    except FileNotFoundError, ValueError:
        return False
    return certificate.not_valid_after_utc > datetime.now(UTC) + MARGIN


def _self_signed(host: str) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Meeting Analyzer")])
    try:
        subject: x509.GeneralName = x509.IPAddress(ip_address(host))
    except ValueError:
        subject = x509.DNSName(host.encode("idna").decode())
    start = datetime.now(UTC) - MARGIN
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(start + LIFETIME)
        .add_extension(x509.SubjectAlternativeName([subject]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return private + certificate.public_bytes(pem)
