import json
import pickle
from itertools import islice

import numpy as np
import pytest
import torch
from torch.utils.data import DataLoader, DistributedSampler, random_split

import tsv2h5

ROWS = 70_001
METHODS = ["fork", "spawn"]


@pytest.fixture
def table(numbered_parts):
    table = tsv2h5.open(numbered_parts)
    # Workers then inherit, or are sent, a table whose files are open.
    table[0], table[-1]
    return table


def ids_of(batches):
    """The row numbers in each batch, once its text has been found to be theirs."""
    found = []
    for batch in batches:
        found.append(batch["id"].tolist())
        assert list(batch["text"]) == [f"row {row}" for row in found[-1]]
    return found


def flat(batches):
    return [row for batch in batches for row in batch]


@pytest.mark.parametrize("method", METHODS)
def test_two_ranks_of_two_workers_see_all_but_the_odd_row_once_through_batches(table, method):
    def epoch_of(rank):
        batches = table.batches(256, shuffle=True, seed=1, rank=rank, world_size=2, workers=2)
        loader = DataLoader(batches, batch_size=None, num_workers=2, multiprocessing_context=method)
        got = ids_of(loader)
        assert got == ids_of(batches)
        assert len(got) == len(loader) == 137
        return flat(got)

    first, second = epoch_of(0), epoch_of(1)
    assert len(first) == len(second) == 35_000
    assert len({*first, *second}) == ROWS - 1


@pytest.mark.parametrize("method", METHODS)
def test_two_ranks_of_two_workers_see_all_but_the_odd_row_once_through_a_distributed_sampler(numbered_parts, method):
    table, seen = tsv2h5.open(numbered_parts.replace("*", "[12].h5")), []
    table[0]
    for rank in range(2):
        sampler = DistributedSampler(table, num_replicas=2, rank=rank, drop_last=True)
        seen += flat(ids_of(DataLoader(table, 500, sampler=sampler, num_workers=2, multiprocessing_context=method)))
    assert len(seen) == len(set(seen)) == len(table) - 1 == 40_000


def test_random_split_and_a_shuffling_loader_give_tensors_of_the_stored_types(sample_in):
    train, held_out = random_split(tsv2h5.open(sample_in("--matrix x=6-8:float32 --compress gzip")), [8900, 100])
    (batch,) = DataLoader(held_out, batch_size=100, shuffle=True)
    assert set(batch["name"]) == {f"gene-{row}" for row in set(range(9000)) - set(train.indices)}
    assert (batch["x"].dtype, batch["x"].shape, batch["passed"].dtype) == (torch.float32, (100, 3), torch.bool)


def test_a_tensor_of_one_row_number_is_a_list(table):
    assert table[torch.tensor([7])]["text"] == ["row 7"]
    assert table[torch.tensor(7)]["text"] == "row 7"


@pytest.mark.parametrize("workers", [1, 3])
def test_batches_keep_the_tables_order_unless_shuffled(table, workers):
    assert flat(ids_of(table.batches(300, workers=workers))) == list(range(ROWS))


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("drop_last", [False, True])
@pytest.mark.parametrize(("size", "world_size", "workers"), [(256, 1, 1), (1000, 3, 4), (77, 8, 2), (100_000, 2, 3)])
def test_ranks_get_equal_shares_that_do_not_overlap(table, size, world_size, workers, shuffle, drop_last):
    options = {"shuffle": shuffle, "world_size": world_size, "drop_last": drop_last, "workers": workers}
    ranks = [ids_of(table.batches(size, rank=rank, **options)) for rank in range(world_size)]
    full, rest = divmod(ROWS // world_size, size)
    sizes = [size] * full + ([] if drop_last or not rest else [rest])
    assert all(list(map(len, batches)) == list(map(len, ranks[0])) for batches in ranks)
    assert sorted(map(len, ranks[0]), reverse=True) == sizes
    assert len(set(flat(flat(ranks)))) == world_size * sum(sizes)


def test_the_seed_and_the_epoch_fix_the_order_and_a_batch_mixes_many_blocks(table):
    def first(**options):
        return table.batches(256, shuffle=True, **options)[0]["id"].tolist()

    assert first(seed=1) == first(seed=1)
    assert len({tuple(first(seed=seed, epoch=epoch)) for seed in range(2) for epoch in range(2)}) == 4
    assert len(set(np.array(first()) // 1024)) > 50


@pytest.mark.parametrize("workers", [1, 3])
def test_start_resumes_an_epoch(table, workers):
    whole = ids_of(table.batches(256, shuffle=True, workers=workers))
    for start in (1, 257, len(whole)):
        resumed = table.batches(256, shuffle=True, workers=workers, start=start)
        assert len(resumed) == len(whole) - start
        assert ids_of(resumed) == whole[start:]


def test_batches_that_are_being_read_pickle_small(table):
    batches = table.batches(256, shuffle=True)
    expected = batches[3]["text"]
    pickled = pickle.dumps(batches)
    assert len(pickled) < 2000
    assert pickle.loads(pickled)[3]["text"] == expected


@pytest.mark.parametrize("wrong", [{"batch_size": 0}, {"rank": 1}, {"start": 9}, {"seed": -1}, {"workers": 0}])
def test_a_wrong_argument_is_named_at_once(table, wrong):
    with pytest.raises(ValueError, match=f"^{next(iter(wrong))} .*must be"):
        table.batches(**{"batch_size": 10_000, "shuffle": True, **wrong})


@pytest.mark.parametrize("method", METHODS)
def test_set_epoch_reaches_workers_that_persist(table, method):
    options = {"shuffle": True, "workers": 2}
    batches = table.batches(5000, start=3, **options)
    loader = DataLoader(batches, None, num_workers=2, multiprocessing_context=method, persistent_workers=True)
    for epoch, start in ((0, 3), (1, 0)):
        batches.set_epoch(epoch)
        assert ids_of(loader) == ids_of(table.batches(5000, epoch=epoch, start=start, **options))


def test_a_state_resumes_after_the_last_batch_that_was_taken(table):
    def make(**options):
        return table.batches(1000, shuffle=True, **{"seed": 1, **options})

    whole, first, second = ids_of(make(epoch=4)), make(epoch=4), make()
    assert ids_of(islice(first, 5)) == whole[:5]
    second.load_state_dict(json.loads(json.dumps(first.state_dict())))
    second.set_epoch(4)
    assert ids_of(islice(DataLoader(second, None), 2)) == whole[5:7]
    first.load_state_dict(second.state_dict(done=2))
    assert ids_of(first) == whole[7:]
    with pytest.raises(ValueError, match="seed is 1, and here it is 2"):
        make(seed=2).load_state_dict(first.state_dict())


@pytest.mark.parametrize("workers", [1, 3])
def test_long_blocks_give_each_row_once_and_resume(table, workers):
    options = {"shuffle": True, "workers": workers, "block_rows": 5000}
    whole = ids_of(table.batches(256, **options))
    assert sorted(flat(whole)) == list(range(ROWS))
    assert ids_of(table.batches(256, start=100, **options)) == whole[100:]


def test_the_order_of_an_epoch_is_that_of_earlier_releases(table):
    batches = table.batches(256, shuffle=True, seed=1, epoch=2, workers=2)
    assert [batches[number]["id"][0] for number in (0, 1, 270)] == [67578, 31279, 33211]
