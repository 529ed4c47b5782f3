import pytest

import grudgelab as gl
from grudgelab.shrinking import Search, cut_items, drop_items

ITEMS = [f"entry number {index}" for index in range(300)]


def has_three(items):
    return {ITEMS[5], ITEMS[120], ITEMS[250]} <= set(items)


@pytest.mark.parametrize("wrong", [[], [[5, 6]], [[5, 6], [1, 999]]])
def test_a_right_hint_costs_about_a_call_an_item_and_a_wrong_one_a_call(wrong):
    shrunk = gl.shrink_items(ITEMS, has_three, content=False, hints=[*wrong, [5, 120, 250]])
    assert shrunk.indexes == [5, 120, 250]
    assert shrunk.calls <= 8 + len(wrong)


def test_a_wrong_hint_changes_nothing_but_the_cost():
    assert gl.shrink_items(ITEMS, has_three, hints=[[5, 120]]).indexes == [5, 120, 250]


def test_groups_go_whole_and_items_in_none_stay():
    def fails(world):
        assert all((index in world) == (index + 100 in world) for index in range(100))
        return 107 in world

    groups = [[index, index + 100] for index in range(100)]
    shrunk = Search(ITEMS[:201], fails).run(lambda search: drop_items(search, groups))
    assert shrunk.indexes == [7, 107, 200]


def test_an_item_shared_by_groups_stays_while_any_does():
    groups = [[0, index] for index in range(1, 50)]
    search = Search(ITEMS[:50], lambda world: 33 in world)
    assert search.run(lambda search: drop_items(search, groups)).indexes == [0, 33]


def test_only_the_items_named_are_cut():
    search = Search(
        ITEMS[:2], lambda world: ["number" in text for text in world.values()] == [1, 1]
    )
    assert search.run(lambda search: cut_items(search, [1])).items == [ITEMS[0], "number"]


def test_progress_outlives_an_error_in_the_test():
    def fails(world):
        if len(world) < 20:
            raise TimeoutError
        return 3 in world

    search = Search(ITEMS, fails)
    with pytest.raises(TimeoutError):
        search.run(drop_items)
    assert 3 in search.best
    assert len(search.best) < len(ITEMS)
