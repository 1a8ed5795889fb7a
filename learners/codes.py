"""Codes that people read aloud, copy from a projector or write on paper."""

import re
import unicodedata

from django.utils.crypto import constant_time_compare, get_random_string, salted_hmac

#: Without the characters that are mistaken for others: 0, 1, I, L, O and U.
ALPHABET = "23456789ABCDEFGHJKMNPQRSTVWXYZ"
LENGTH = 8


def new() -> str:
    return get_random_string(LENGTH, ALPHABET)


def sealed(code: str, purpose: str) -> str:
    """The code, and as much again that only the site's secret can add: too long to guess."""
    proof = salted_hmac(purpose, code, algorithm="sha256").digest()[:LENGTH]
    return code + "".join(ALPHABET[byte % len(ALPHABET)] for byte in proof)


def is_sealed(code: str, purpose: str) -> bool:
    return constant_time_compare(sealed(code[:LENGTH], purpose), code)


def shown(code: str) -> str:
    return "-".join(re.findall("....", code))


def read(typed: str) -> str:
    """Whatever its case, spaces and dashes."""
    return re.sub("[^A-Z0-9]", "", unicodedata.normalize("NFKC", typed).upper())
