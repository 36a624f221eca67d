"""Conversions to and from fp8, and products of block-scaled operands. ml_dtypes is the reference."""

import hip_device
import ml_dtypes
import numpy as np
import pytest
import triton
import triton.language as tl
from hip_device import Tensor, to_device

random = np.random.default_rng(7)
ARCH = triton.runtime.driver.active.get_current_target().arch


@triton.jit
def convert(x, narrow, back, BLOCK: tl.constexpr):
    places = tl.arange(0, BLOCK)
    rounded = tl.load(x + places).to(narrow.dtype.element_ty)
    tl.store(narrow + places, rounded)
    tl.store(back + places, rounded.to(tl.float32))


@pytest.mark.parametrize("name", ["e4m3fnuz", "e5m2fnuz"] if ARCH == "gfx942" else ["e4m3fn", "e5m2"])
def test_fp8(name):
    """Every finite value, the ties between them and their neighbours; past the largest, Triton saturates."""
    fp8 = getattr(ml_dtypes, "float8_" + name)
    values = np.arange(256, dtype=np.uint8).view(fp8).astype(np.float32)
    values = np.unique(values[np.isfinite(values)])
    ties = (values[:-1] + values[1:]) / 2
    x = np.resize(np.concatenate([values, ties, ties * 1.01, ties * 0.99, values[[0, -1]] * 1.1]), 1024)
    x = x.astype(np.float32)
    narrow, back = Tensor(x.shape, fp8), Tensor(x.shape, np.float32)
    convert[(1,)](to_device(x), narrow, back, BLOCK=1024)
    expected = np.clip(x, values[0], values[-1]).astype(fp8).astype(np.float32)
    np.testing.assert_array_equal(narrow.numpy().astype(np.float32), expected)
    np.testing.assert_array_equal(back.numpy(), expected)


@triton.jit
def tile(pointer, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    return pointer + tl.arange(0, ROWS)[:, None] * COLUMNS + tl.arange(0, COLUMNS)


@triton.jit
def scaled_product(a, a_scales, b, b_scales, c, A: tl.constexpr, B: tl.constexpr, SIZE: tl.constexpr, K: tl.constexpr):
    a_codes = tl.load(tile(a, SIZE, K // 2 if A == "e2m1" else K))
    b_codes = tl.load(tile(b, K // 2 if B == "e2m1" else K, SIZE))
    a_scale, b_scale = tl.load(tile(a_scales, SIZE, K // 32)), tl.load(tile(b_scales, SIZE, K // 32))
    tl.store(tile(c, SIZE, SIZE), tl.dot_scaled(a_codes, a_scale, A, b_codes, b_scale, B))


def scaled_operand(name, size, k):
    """Its codes along K, its E8M0 scales, and its values. They are few, so that every sum is exact."""
    values = random.choice([-3, -1.5, -1, -0.5, 0, 0.5, 1, 2, 6], size=(size, k))
    exponents = random.integers(-2, 3, size=(size, k // 32))
    types = {"e2m1": ml_dtypes.float4_e2m1fn, "e4m3": ml_dtypes.float8_e4m3fn, "e5m2": ml_dtypes.float8_e5m2}
    codes = values.astype(types[name]).view(np.uint8)
    if name == "e2m1":
        codes = codes[:, 0::2] | codes[:, 1::2] << 4
    return codes, (exponents + 127).astype(np.uint8), values * np.repeat(2.0**exponents, 32, axis=1)


@pytest.mark.skipif(ARCH not in ("gfx950", "gfx1250"), reason="it has no block-scaled matrix instruction")
@pytest.mark.parametrize(
    ("a_name", "b_name", "size"), [("e2m1", "e2m1", 64), ("e4m3", "e2m1", 32), ("e5m2", "e4m3", 64)]
)
def test_dot_scaled(a_name, b_name, size):
    a_codes, a_scales, a = scaled_operand(a_name, size, 128)
    b_codes, b_scales, b = scaled_operand(b_name, size, 128)
    c = Tensor((size, size), np.float32)
    operands = map(to_device, (a_codes, a_scales, b_codes.T, b_scales))
    kernel = scaled_product[(1,)](*operands, c, A=a_name, B=b_name, SIZE=size, K=128)
    assert "_scale_f32_" in kernel.asm["amdgcn"]
    np.testing.assert_array_equal(c.numpy(), a @ b.T)
    if (ARCH, a_name) == ("gfx1250", "e5m2"):  # LLVM overlooks the hazards of dual issue; see docs/findings.md.
        (finding,) = hip_device.take_findings()
        assert "v_dual_" in finding
        assert "overwrites a WMMA's A or B" in finding
