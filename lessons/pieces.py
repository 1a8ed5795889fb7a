"""A page joined from pieces, of which those that readers share are rendered and compressed once.

Rendering a lesson, or compressing it, takes many times longer than the rest of serving it.
"""

import secrets
import struct
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.middleware.gzip import re_accepts_gzip
from django.template.loader import render_to_string
from django.utils.html import format_html

#: Where a template is cut. It is never sent, so no lesson and no learner can write it.
GAP = secrets.token_hex()

_GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
_LAST_BLOCK = b"\x03\0"
#: Setting up a compressor isn't worth it for less than this many bytes.
_SHORT = 200


@dataclass(frozen=True, slots=True)
class Piece:
    plain: bytes
    #: Whole deflate blocks that refer to nothing before them, so they can follow any others.
    deflated: bytes

    @classmethod
    def of(cls, html: str) -> "Piece":
        plain = html.encode()
        if (size := len(plain)) < _SHORT:
            return cls(plain, struct.pack("<BHh", 0, size, ~size) + plain)
        deflater = zlib.compressobj(wbits=-zlib.MAX_WBITS)
        return cls(plain, deflater.compress(plain) + deflater.flush(zlib.Z_SYNC_FLUSH))


def cut(template: str, context: Mapping[str, object]) -> list[Piece]:
    """What stands around each `{{ gap }}`. With no request, it can hold nothing of one reader's."""
    return [
        Piece.of(html) for html in render_to_string(template, {**context, "gap": GAP}).split(GAP)
    ]


def joined(request: HttpRequest, pieces: Sequence[Piece]) -> HttpResponse:
    plain, headers = b"".join([piece.plain for piece in pieces]), {"Vary": "Accept-Encoding"}
    if not re_accepts_gzip.search(request.META.get("HTTP_ACCEPT_ENCODING", "")):
        return HttpResponse(plain, headers=headers)
    trailer = struct.pack("<II", zlib.crc32(plain), len(plain))
    content = b"".join([_GZIP_HEADER, *[piece.deflated for piece in pieces], _LAST_BLOCK, trailer])
    return HttpResponse(content, headers=headers | {"Content-Encoding": "gzip"})


def csrf_input(request: HttpRequest) -> Piece:
    """Unmasked, which Django accepts. A mask costs as much as the rest of the view, and guards
    against guessing from a compressed page's size, whereas this piece is not compressed.
    """
    if "CSRF_COOKIE" not in request.META:
        get_token(request)
    field = '<input type="hidden" name="csrfmiddlewaretoken" value="{}">'
    return Piece.of(format_html(field, request.META["CSRF_COOKIE"]))
