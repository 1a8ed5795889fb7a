import gzip
import random

from django.test import RequestFactory
from hypothesis import given
from hypothesis import strategies as st

from lessons.pieces import Piece, joined


@given(st.lists(st.sampled_from([0, 1, 199, 200, 70_000]), max_size=6), st.integers())
def test_pieces_of_any_size_join_into_one_sound_gzip_stream(sizes, seed):
    dice = random.Random(seed)
    texts = ["".join(dice.choices("ab <>", k=size)) for size in sizes]
    request = RequestFactory().get("/", headers={"Accept-Encoding": "gzip"})
    response = joined(request, [Piece.of(text) for text in texts])
    assert gzip.decompress(response.content).decode() == "".join(texts)
