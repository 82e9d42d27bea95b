"""Messages on a pipe, each preceded by its length."""

from collections.abc import Iterator
from struct import Struct
from typing import BinaryIO

_LENGTH = Struct("<I")


def framed(message: bytes) -> bytes:
    return _LENGTH.pack(len(message)) + message


def messages_in(stream: BinaryIO) -> Iterator[bytes]:
    """Waits for each, and ends with the stream."""
    while len(head := stream.read(_LENGTH.size)) == _LENGTH.size:
        (length,) = _LENGTH.unpack(head)
        if len(message := stream.read(length)) == length:
            yield message


def take_messages(buffer: bytearray) -> Iterator[bytes]:
    """Takes those that are whole out of the buffer."""
    while len(buffer) >= _LENGTH.size and len(buffer) >= (end := _LENGTH.size + _LENGTH.unpack_from(buffer)[0]):
        message = bytes(buffer[_LENGTH.size : end])
        del buffer[:end]
        yield message
