from sandbox import throttle


def test_each_key_has_its_own_allowance_which_refills(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(throttle, "monotonic", lambda: now[0])
    limit = throttle.Throttle(per_minute=2)
    assert [limit.allow("a") for _ in range(3)] == [True, True, False]
    assert limit.allow("b")
    now[0] = 30
    assert [limit.allow("a") for _ in range(2)] == [True, False]
