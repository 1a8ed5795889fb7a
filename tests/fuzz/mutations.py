"""Changes that flipping bytes would seldom make: to whole lines, to JSON values, and to size."""

import json
from contextlib import suppress

from tests.sandbox.wire.test_any_input import mutated, slots

MARKS = [
    *(b"> ", b"- ", b"1. ", b"  ", b"\t", b"# ", b"### ", b"```", b"`", b"*", b"_", b"~~", b"\\"),
    *(
        b"[x] ",
        b"[",
        b"](",
        b"![",
        b"[^a]",
        b"[a]: ",
        b"|",
        b"<!--",
        b"-->",
        b"<div>",
        b"<a ",
        b"&",
    ),
    *(b"{", b"}", b'"', b": ", b",", b";", b"#", b"%%", b"->>", b"<br/>", b"---", b"\n", b"\r"),
    *(b"data: ", b"\\ud800", b"\xef\xbb\xbf", b"\xc2\xa0", b"\xe2\x80\xa8", b"\xc2\xb2", b"9" * 30),
]


def _within_json(text, chance):
    """A HAR file keeps its messages as strings, so this goes into those too."""
    document = json.loads(text)
    texts = ((held, key) for held, key in slots(document) if isinstance(held[key], str))
    inner = [(held, key) for held, key in texts if held[key].startswith("{")]
    if not inner or chance.random() < 0.4:
        return mutated(text, chance)
    holder, key = chance.choice(inner)
    holder[key] = mutated(holder[key], chance).decode()
    return json.dumps(document).encode()


def reshaped(data, chance):
    lines = data.split(b"\n")
    at = chance.randrange(len(lines))
    line, roll = lines[at], chance.random()
    if roll < 0.7 and b"{" in line:
        with suppress(ValueError, RecursionError):
            start = line.index(b"{")
            lines[at] = line[:start] + _within_json(line[start:], chance)
            return b"\n".join(lines)
    if roll < 0.15:
        del lines[at]
    elif roll < 0.3:
        lines.insert(at, chance.choice(lines))
    else:
        column = chance.choice([0, len(line), chance.randint(0, len(line))])
        lines[at] = line[:column] + chance.choice(MARKS) + line[column:]
    return b"\n".join(lines)


def pumped(data, chance, *sizes):
    """The data at each size, with the same part of it repeated."""
    start = chance.randint(0, len(data))
    part = data[start : start + chance.choice([1, 1, 2, 3, 6, 20, 100, 500])]
    part = chance.choice(MARKS) if not part or chance.random() < 0.3 else part
    return [data[:start] + part * (size // len(part)) + data[start:] for size in sizes]
