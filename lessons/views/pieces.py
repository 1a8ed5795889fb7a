"""A page joined from pieces, of which those that all readers share are compressed only once.

Compressing a whole lesson takes longer than everything else that serving it involves.
"""

import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.middleware.gzip import re_accepts_gzip

_GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
_LAST_BLOCK = b"\x03\0"


@dataclass(frozen=True)
class Piece:
    plain: bytes
    #: Whole deflate blocks that refer to nothing before them, so they can follow any others.
    deflated: bytes

    @classmethod
    def of(cls, html: str) -> "Piece":
        plain, deflater = html.encode(), zlib.compressobj(wbits=-zlib.MAX_WBITS)
        return cls(plain, deflater.compress(plain) + deflater.flush(zlib.Z_SYNC_FLUSH))


def joined(request: HttpRequest, pieces: Sequence[Piece]) -> HttpResponse:
    plain, headers = b"".join(piece.plain for piece in pieces), {"Vary": "Accept-Encoding"}
    if not re_accepts_gzip.search(request.headers.get("Accept-Encoding", "")):
        return HttpResponse(plain, headers=headers)
    blocks = b"".join(piece.deflated for piece in pieces)
    trailer = struct.pack("<II", zlib.crc32(plain), len(plain))
    content = _GZIP_HEADER + blocks + _LAST_BLOCK + trailer
    return HttpResponse(content, headers=headers | {"Content-Encoding": "gzip"})
