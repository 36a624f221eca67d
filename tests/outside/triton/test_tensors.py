"""gfx1250's tensor loads and stores, which Triton reaches only through Gluon."""

import numpy as np
import pytest
import triton
from hip_device import Tensor, to_device
from triton.experimental import gluon
from triton.experimental.gluon import language as gl

pytestmark = pytest.mark.skipif(
    triton.runtime.driver.active.get_current_target().arch != "gfx1250", reason="the instructions are gfx1250's"
)


@gluon.jit
def places(ROWS: gl.constexpr, COLUMNS: gl.constexpr, width, LANES: gl.constexpr):
    rows = gl.program_id(0) * ROWS + gl.arange(0, ROWS, gl.SliceLayout(1, LANES))
    columns = gl.program_id(1) * COLUMNS + gl.arange(0, COLUMNS, gl.SliceLayout(0, LANES))
    return rows[:, None] * width + columns[None, :]


@gluon.jit
def load_tiles(x, padded, rows, columns):
    LANES: gl.constexpr = gl.BlockedLayout([1, 8], [4, 8], [4, 1], [1, 0])
    SHARED: gl.constexpr = gl.PaddedSharedLayout.with_identity_for([[64, 8]], [16, 64], [1, 0])
    tensor = gl.amd.gfx1250.tdm.make_tensor_descriptor(x, (rows, columns), (columns, 1), (16, 64), SHARED)
    tile = gl.allocate_shared_memory(tensor.dtype, tensor.block_shape, tensor.layout)
    gl.amd.gfx1250.tdm.async_load(tensor, [gl.program_id(0) * 16, gl.program_id(1) * 64], tile)
    gl.amd.gfx1250.tdm.async_wait(0)
    gl.thread_barrier()
    gl.store(padded + places(16, 64, 128, LANES), tile.load(LANES))


@gluon.jit
def store_tiles(padded, y, rows, columns):
    LANES: gl.constexpr = gl.BlockedLayout([1, 8], [4, 8], [4, 1], [1, 0])
    SHARED: gl.constexpr = gl.SwizzledSharedLayout(1, 1, 1, [1, 0])
    tensor = gl.amd.gfx1250.tdm.make_tensor_descriptor(y, (rows, columns), (columns, 1), (16, 64), SHARED)
    tile = gl.allocate_shared_memory(tensor.dtype, tensor.block_shape, tensor.layout)
    tile.store(gl.load(padded + places(16, 64, 128, LANES)))
    gl.thread_barrier()
    gl.amd.gfx1250.tdm.async_store(tensor, [gl.program_id(0) * 16, gl.program_id(1) * 64], tile)
    gl.amd.gfx1250.tdm.async_wait(0)


def test_a_load_gives_zeros_outside_the_tensor():
    x = np.arange(1, 27 * 72 + 1).reshape(27, 72).astype(np.float16)
    padded = Tensor((32, 128), np.float16)
    assert "tensor_load_to_lds" in load_tiles[(2, 2)](to_device(x), padded, 27, 72).asm["amdgcn"]
    np.testing.assert_array_equal(padded.numpy(), np.pad(x, ((0, 5), (0, 56))))


def test_a_store_drops_what_is_outside_the_tensor():
    padded = np.arange(32 * 128, dtype=np.int16).reshape(32, 128)
    y = Tensor((27, 72), np.int16)
    assert "tensor_store_from_lds" in store_tiles[(2, 2)](to_device(padded), y, 27, 72).asm["amdgcn"]
    np.testing.assert_array_equal(y.numpy(), padded[:27, :72])
