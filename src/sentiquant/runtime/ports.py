"""Ports for this program's servers, which listen on this machine only unless told otherwise."""

import errno
import socket
from contextlib import suppress
from ipaddress import ip_address

from sentiquant.errors import InputError

LOOPBACK = "127.0.0.1"


def listen(port: int, host: str = LOOPBACK) -> socket.socket:
    wrong_host = InputError(
        f"--host is a name or an address of this machine, such as 192.168.1.20, not {host!r}."
    )
    if not host:  # which a socket takes for every address
        raise wrong_host
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # the latter for letters that no name can have
        if getattr(error, "errno", None) not in (errno.EADDRINUSE, errno.EACCES):
            raise wrong_host from error
        raise InputError(f"Port {port} can't be used. Choose another with --port.") from error


def require_free(port: int, host: str = LOOPBACK) -> None:
    listen(port, host).close()


def name_to_open(host: str) -> str:
    """What a browser calls a server that listens on `host`. 0.0.0.0 stands for every address."""
    if not (is_an_address(host) and ip_address(host).is_unspecified):
        return host
    name = socket.gethostname()
    with suppress(OSError):
        if not ip_address(address := socket.gethostbyname(name)).is_loopback:
            return address
    return name


def is_an_address(host: str) -> bool:
    """Whether it is an IP address, and not a name."""
    with suppress(ValueError):
        return bool(ip_address(host))
    return False
