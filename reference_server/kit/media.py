"""A small picture and a short sound, for the content types that need bytes."""

import io
import math
import struct
import wave
import zlib


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def sunset_png() -> bytes:
    """The sun going down over the sea, in three colours."""
    width, height, horizon = 120, 80, 52
    sky, sun, sea = 0, 1, 2

    def colour(x: int, y: int) -> int:
        if y >= horizon:
            return sea
        return sun if math.hypot(x - width / 2, y - horizon + 6) < 20 else sky

    rows = b"".join(bytes([0, *(colour(x, y) for x in range(width))]) for y in range(height))
    return (
        b"\x89PNG\r\n\x1a\n"
        + _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0))
        + _chunk(b"PLTE", bytes.fromhex("ffd9a8 f2803a 27629c"))
        + _chunk(b"IDAT", zlib.compress(rows))
        + _chunk(b"IEND", b"")
    )


def bell_wav() -> bytes:
    """One ding of a tram's bell."""
    rate, length = 8000, 1200
    samples = (
        math.sin(2 * math.pi * 1320 * step / rate) * (1 - step / length) for step in range(length)
    )
    with io.BytesIO() as file:
        with wave.open(file, "wb") as sound:
            sound.setparams((1, 1, rate, length, "NONE", ""))
            sound.writeframes(bytes(round(128 + 60 * sample) for sample in samples))
        return file.getvalue()
