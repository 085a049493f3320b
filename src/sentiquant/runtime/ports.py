"""Ports for this program's servers, which listen on this machine only."""

import socket

from sentiquant.errors import InputError

LOOPBACK = "127.0.0.1"


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Port {port} can't be used. Choose another with --port.") from error


def require_free(port: int) -> None:
    listen(port).close()
