import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandbox.wire import jsontext

values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{,}", "column 2"),
        ("NaN", "NaN"),
        ("[" * 101 + "]" * 101, "nested"),
        ("[" * 10**5, "nested"),
        ("1" * 5000, "digits"),
    ],
    ids=range(5),
)
def test_what_is_not_json_is_refused_with_its_cause(text, cause):
    with pytest.raises(jsontext.NotJson, match=cause):
        jsontext.loads(text)


def test_the_deepest_nesting_allowed_is_read():
    assert jsontext.loads("[" * 100 + "]" * 100)


def test_half_a_surrogate_pair_is_replaced_and_a_whole_one_kept():
    assert jsontext.loads(r'["\ud800", "\ud83d\ude00"]') == ["\ufffd", "😀"]


@given(values)
def test_indenting_agrees_with_the_standard_library(value):
    assert jsontext.pretty(jsontext.dumps(value)) == json.dumps(value, indent=2, ensure_ascii=False)


def test_indenting_changes_no_token():
    assert jsontext.pretty('{"a":1.50,"a":"\\u00e9"}') == '{\n  "a": 1.50,\n  "a": "\\u00e9"\n}'
    assert jsontext.pretty("{oops") == "{oops"


def test_paths_leave_out_array_positions():
    found = {t.text: t.path for t in jsontext.tokens('{"a":[{"b":1},2],"c":3}')}
    assert (found["1"], found["2"], found['"c"']) == (("a", "b"), ("a",), ("c",))
