"""Whom FFmpeg may believe to be the camera. A stream's password goes to nobody else."""

import os
from pathlib import Path

import certifi

from analyzer.setup.meeting import Media
from bridge.errors import UserError

SECURE = ("rtsps://", "https://", "rtmps://")


def tls_options(media: Media) -> dict[str, str]:
    """Trust the camera's own certificate if it is given, and else the public authorities."""
    if media.certificate is None:
        return {"tls_verify": "1", "ca_file": os.environ.get("SSL_CERT_FILE") or certifi.where()}
    # A camera seldom names its address in its certificate, and holding the key is proof enough.
    return {"tls_verify": "1", "ca_file": media.certificate, "verifyhost": _name(media.certificate)}


def _name(path: str) -> str:
    from cryptography import x509

    try:
        certificate = x509.load_pem_x509_certificate(Path(path).read_bytes())
    except OSError, ValueError:
        raise UserError(
            f"{path}: `certificate` must name the camera's certificate, in PEM"
        ) from None
    others = (
        e.value for e in certificate.extensions if isinstance(e.value, x509.SubjectAlternativeName)
    )
    kinds = x509.DNSName | x509.IPAddress
    names = [name.value for listed in others for name in listed if isinstance(name, kinds)]
    common = certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    return str(next(iter([*names, *(name.value for name in common)]), ""))
