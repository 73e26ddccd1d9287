"""Length-prefixed messages on a pipe."""

from typing import IO


class MessageTooLongError(Exception):
    pass


def send_message(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(4, "big") + message)
    pipe.flush()


def receive_message(pipe: IO[bytes], max_bytes: int = 2**32) -> bytes:
    """Return the next message. Raises EOFError if the other end of `pipe` is closed."""
    header = pipe.read(4)
    size = int.from_bytes(header, "big")
    if size > max_bytes:
        raise MessageTooLongError
    message = pipe.read(size)
    if len(header) < 4 or len(message) < size:
        raise EOFError
    return message
