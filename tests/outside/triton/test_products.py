"""Pipelined matmuls, tensor descriptors and flash attention."""

import hip_device
import ml_dtypes
import numpy as np
import pytest
import triton
import triton.language as tl
from hip_device import Tensor, to_device
from triton.tools.tensor_descriptor import TensorDescriptor

random = np.random.default_rng(7)
ARCH = triton.runtime.driver.active.get_current_target().arch


def small_integers(shape, dtype):
    return random.integers(-3, 4, size=shape).astype(dtype)


@triton.jit
def matmul(a, b, c, m, n, k, TILE: tl.constexpr, STEP: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    steps = tl.arange(0, STEP)
    total = tl.zeros((TILE, TILE), c.dtype.element_ty)
    for first in range(0, k, STEP):
        left = tl.load(a + rows * k + first + steps[None, :], mask=rows < m, other=0)
        right = tl.load(b + (first + steps[:, None]) * n + columns, mask=columns < n, other=0)
        total = tl.dot(left, right, total, out_dtype=c.dtype.element_ty)
    tl.store(c + rows * n + columns, total, mask=(rows < m) & (columns < n))


def check_matmul(dtype, m, n, k, tile, stages, small=True):
    a, b = small_integers((m, k), dtype), small_integers((k, n), dtype)
    c = Tensor((m, n), np.int32 if dtype == np.int8 else np.float32, small)
    grid = (triton.cdiv(m, tile), triton.cdiv(n, tile))
    kernel = matmul[grid](to_device(a, small), to_device(b, small), c, m, n, k, TILE=tile, STEP=64, num_stages=stages)
    np.testing.assert_array_equal(c.numpy(), a.astype(np.float64) @ b.astype(np.float64))
    return kernel.asm["amdgcn"]


@pytest.mark.parametrize(
    ("dtype", "tile", "stages", "small"), [(np.float16, 128, 2, True), (ml_dtypes.bfloat16, 64, 3, False)]
)
def test_matmul(dtype, tile, stages, small):
    code = check_matmul(dtype, 150, 144, 320, tile, stages, small)
    # For gfx1250, Triton 3.6 uses matrix instructions only in tl.dot_scaled.
    assert ("s_set_vgpr_msb" in code or tile < 128) if ARCH == "gfx1250" else ("v_mfma" in code or "v_wmma" in code)


@pytest.mark.skipif(ARCH != "gfx950", reason="the copies are gfx950's")
def test_asynchronous_copies(monkeypatch):
    """Triton 3.6 skips a masked load to LDS that its wait still counts; see docs/findings.md."""
    monkeypatch.setenv("TRITON_HIP_USE_ASYNC_COPY", "1")
    assert "global_load_lds" in check_matmul(np.float16, 64, 64, 320, 64, 3, small=False)
    assert hip_device.take_findings() == []
    check_matmul(np.float16, 16, 64, 320, 64, 3, small=False)
    assert any("global_load_lds" in finding for finding in hip_device.take_findings())


@triton.jit
def matmul_by_descriptors(a, b, c, k, TILE: tl.constexpr):
    row, column = tl.program_id(0) * TILE, tl.program_id(1) * TILE
    total = tl.zeros((TILE, TILE), tl.float32)
    for first in range(0, k, TILE):
        total = tl.dot(a.load([row, first]), b.load([first, column]), total)
    c.store([row, column], total)


@triton.jit
def describe_and_multiply(a, b, c, m, n, k, TILE: tl.constexpr):
    left = tl.make_tensor_descriptor(a, [m, k], [k, 1], [TILE, TILE])
    right = tl.make_tensor_descriptor(b, [k, n], [n, 1], [TILE, TILE])
    matmul_by_descriptors(left, right, tl.make_tensor_descriptor(c, [m, n], [n, 1], [TILE, TILE]), k, TILE)


@pytest.mark.parametrize("made_by", ["kernel", "host"])
def test_tensor_descriptors(made_by):
    if made_by == "host" and ARCH == "gfx1250":
        pytest.skip("Triton 3.6 cannot assemble a kernel with so many preloaded arguments")
    a, b = small_integers((72, 136), np.float16), small_integers((136, 40), np.float16)
    c = Tensor((72, 40), np.float32)
    tensors = to_device(a), to_device(b), c
    if made_by == "host":
        matmul_by_descriptors[(3, 2)](*(TensorDescriptor.from_tensor(t, [32, 32]) for t in tensors), 136, TILE=32)
    else:
        describe_and_multiply[(3, 2)](*tensors, 72, 40, 136, TILE=32)
    np.testing.assert_array_equal(c.numpy(), a.astype(np.float64) @ b.astype(np.float64))


@triton.jit
def causal_attention(q, k, v, out, length, WIDTH: tl.constexpr, BLOCK: tl.constexpr):
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    across = tl.program_id(1) * length * WIDTH + tl.arange(0, WIDTH)
    queries = tl.load(q + rows[:, None] * WIDTH + across[None, :])
    largest = tl.full((BLOCK,), -float("inf"), tl.float32)
    weight = tl.zeros((BLOCK,), tl.float32)
    total = tl.zeros((BLOCK, WIDTH), tl.float32)
    for first in range(0, (tl.program_id(0) + 1) * BLOCK, BLOCK):
        columns = first + tl.arange(0, BLOCK)
        scores = tl.dot(queries, tl.load(k + columns[None, :] * WIDTH + across[:, None])) * WIDTH**-0.5
        scores = tl.where(columns[None, :] <= rows[:, None], scores, -float("inf"))
        new_largest = tl.maximum(largest, tl.max(scores, 1))
        powers, fade = tl.exp(scores - new_largest[:, None]), tl.exp(largest - new_largest)
        values = tl.load(v + columns[:, None] * WIDTH + across[None, :])
        total = tl.dot(powers.to(tl.float16), values, total * fade[:, None])
        weight, largest = weight * fade + tl.sum(powers, 1), new_largest
    tl.store(out + rows[:, None] * WIDTH + across[None, :], total / weight[:, None])


def test_flash_attention():
    q, k, v = random.normal(size=(3, 2, 192, 64)).astype(np.float16)
    out = Tensor(q.shape, np.float32)
    causal_attention[(3, 2)](to_device(q), to_device(k), to_device(v), out, 192, WIDTH=64, BLOCK=64, num_stages=2)
    powers = np.tril(np.exp(q.astype(np.float64) @ k.astype(np.float64).transpose(0, 2, 1) / 8))
    # The weights are rounded to f16, by at most 2^-11 each, and no value is above 5.
    np.testing.assert_allclose(out.numpy(), powers / powers.sum(2, keepdims=True) @ v, atol=5 * 2.0**-11)
    if ARCH == "gfx1250":  # LLVM overlooks the hazards of dual issue; see docs/findings.md.
        (finding,) = hip_device.take_findings()
        assert "v_dual_" in finding
        assert "overwrites a transcendental's source" in finding
