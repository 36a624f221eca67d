"""Rows reduced, scanned and sorted, and atomics: the kernels that go through LDS and lane exchanges."""

import numpy as np
import pytest
import triton
import triton.language as tl
from hip_device import Tensor, to_device

random = np.random.default_rng(7)


@triton.jit
def normalise(x, weight, softmax, layer_norm, columns, BLOCK: tl.constexpr):
    inside = tl.arange(0, BLOCK) < columns
    places = tl.program_id(0) * columns + tl.arange(0, BLOCK)
    values = tl.load(x + places, mask=inside, other=0).to(tl.float32)
    powers = tl.where(inside, tl.exp(values - tl.max(values)), 0)
    tl.store(softmax + places, powers / tl.sum(powers), mask=inside)
    centred = tl.where(inside, values - tl.sum(values) / columns, 0)
    scale = tl.rsqrt(tl.sum(centred * centred) / columns + 1e-5)
    tl.store(layer_norm + places, centred * scale * tl.load(weight + tl.arange(0, BLOCK), mask=inside), mask=inside)


def test_softmax_and_layer_norm():
    x = random.normal(size=(5, 777)).astype(np.float16)
    weight = random.normal(size=777).astype(np.float32)
    softmax, layer_norm = Tensor(x.shape, np.float32), Tensor(x.shape, np.float32)
    normalise[(5,)](to_device(x), to_device(weight), softmax, layer_norm, 777, BLOCK=1024)
    exact = x.astype(np.float64)
    np.testing.assert_allclose(softmax.numpy(), np.exp(exact) / np.exp(exact).sum(1, keepdims=True), rtol=1e-5)
    centred = exact - exact.mean(1, keepdims=True)
    expected = centred / np.sqrt(centred.var(1, keepdims=True) + 1e-5) * weight
    np.testing.assert_allclose(layer_norm.numpy(), expected, rtol=1e-4, atol=1e-5)


@triton.jit
def scan_and_sort(x, sums, ordered, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(x + places)
    tl.store(sums + places, tl.cumsum(values))
    tl.store(ordered + places, tl.sort(values))


def test_scan_and_sort():
    x = random.integers(-1000, 1000, size=(3, 256), dtype=np.int32)
    sums, ordered = Tensor(x.shape, np.int32), Tensor(x.shape, np.int32)
    scan_and_sort[(3,)](to_device(x), sums, ordered, BLOCK=256, num_warps=2)
    np.testing.assert_array_equal(sums.numpy(), x.cumsum(1))
    np.testing.assert_array_equal(ordered.numpy(), np.sort(x))


@triton.jit
def tally(x, counts, totals, largest, BLOCK: tl.constexpr):
    values = tl.load(x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK))
    tl.atomic_add(counts + values % 16, 1)
    tl.atomic_add(totals + values % 16, values.to(tl.float32))
    tl.atomic_max(largest, tl.max(values))


def test_atomics():
    x = random.integers(0, 1000, size=(9, 256), dtype=np.int32)
    counts, largest = (to_device(np.zeros(size, np.int32)) for size in (16, 1))
    totals = to_device(np.zeros(16, np.float32))
    tally[(9,)](to_device(x), counts, totals, largest, BLOCK=256)
    np.testing.assert_array_equal(counts.numpy(), np.bincount(x.ravel() % 16))
    np.testing.assert_array_equal(totals.numpy(), np.bincount(x.ravel() % 16, x.ravel()))
    np.testing.assert_array_equal(largest.numpy(), [x.max()])


@triton.jit
def add_under_lock(x, lock, guarded, BLOCK: tl.constexpr):
    values = tl.load(x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK))
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(guarded + tl.arange(0, BLOCK), tl.load(guarded + tl.arange(0, BLOCK)) + values)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


def test_a_lock():
    if triton.runtime.driver.active.get_current_target().arch == "gfx1250":
        pytest.skip("Triton 3.6 follows a compare-and-swap with an s_waitcnt, which gfx1250 lacks")
    x = random.integers(0, 1000, size=(9, 256), dtype=np.int32)
    lock, guarded = (to_device(np.zeros(size, np.int32)) for size in (1, 256))
    add_under_lock[(9,)](to_device(x), lock, guarded, BLOCK=256)
    np.testing.assert_array_equal(guarded.numpy(), x.sum(0))
