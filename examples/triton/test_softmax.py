"""wavecheck exec --arch gfx950 -- python -m pytest examples/triton"""

import os

import numpy as np
import pytest
import triton
import triton.language as tl
from hip_device import Tensor, to_device

# With FAULT=1 the load has no mask, so a short last row reads past its array. A card would give right numbers.
FAULTY = os.environ.get("FAULT") == "1"


@triton.jit
def softmax(x, y, columns, BLOCK: tl.constexpr, FAULT: tl.constexpr):
    places = tl.program_id(0) * columns + tl.arange(0, BLOCK)
    inside = tl.arange(0, BLOCK) < columns
    values = tl.where(inside, tl.load(x + places, mask=inside | FAULT), -float("inf"))
    powers = tl.exp(values - tl.max(values))
    tl.store(y + places, powers / tl.sum(powers), mask=inside)


@pytest.mark.parametrize("columns", [256, 200])
def test_softmax(columns):
    x = np.random.default_rng(1).normal(size=(4, columns)).astype(np.float32)
    y = Tensor(x.shape, x.dtype)
    softmax[(len(x),)](to_device(x, small=False), y, columns, BLOCK=256, FAULT=FAULTY)
    np.testing.assert_allclose(y.numpy(), np.exp(x) / np.exp(x).sum(1, keepdims=True), rtol=1e-5)
