import time
from concurrent.futures import ThreadPoolExecutor

from investigations import turns


def test_threads_take_turns(monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE_SECONDS", 60)
    steps = []

    @turns.in_turn()
    def draw(number):
        steps.append(number)
        time.sleep(0.01)
        steps.append(number)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(draw, range(4)))
    assert steps[::2] == steps[1::2]


def test_a_slow_turn_is_not_waited_for_and_stays_its_owners(monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE_SECONDS", 0.01)
    with turns.in_turn():
        with turns.in_turn():
            pass
        assert turns._turn.locked()
    assert not turns._turn.locked()
