"""What Triton needs of torch, and no more: arrays on a HIP device, and a few answers about that device.

Import this before the first launch. It works on a card as it does under `wavecheck exec`.
"""

import ctypes
import os
import sys
import types
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

# Triton uses the runtime that is already loaded.
_hip = ctypes.CDLL("libamdhip64.so")
_hip.hipGetErrorString.restype = ctypes.c_char_p
_HOST_TO_DEVICE, _DEVICE_TO_HOST = 1, 2


def _check(status: int) -> None:
    if status != 0:
        raise RuntimeError(f"HIP: {_hip.hipGetErrorString(status).decode()}")


class _TypeName(str):
    """Triton caches by a type's hash, which most of ml_dtypes' types share. Their names differ."""

    __slots__ = ()

    @property
    def itemsize(self) -> int:
        return np.dtype(self).itemsize


class Tensor:
    """A dense array in device memory. `small=False` keeps Triton from using buffer instructions on it."""

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike, small: bool = True) -> None:
        self.shape = shape
        self.dtype = _TypeName(np.dtype(dtype).name)
        self._bytes = int(np.prod(shape)) * self.dtype.itemsize
        self._small = small
        self._pointer = ctypes.c_void_p()
        _check(_hip.hipMalloc(ctypes.byref(self._pointer), ctypes.c_size_t(self._bytes)))

    def __del__(self) -> None:
        _hip.hipFree(self._pointer)

    def data_ptr(self) -> int:
        return self._pointer.value or 0

    def ptr_range(self) -> int:
        return self._bytes if self._small else 1 << 32

    def stride(self) -> tuple[int, ...]:
        return tuple(int(np.prod(self.shape[axis + 1 :])) for axis in range(len(self.shape)))

    def numpy(self) -> NDArray[Any]:
        array = np.empty(self.shape, self.dtype)
        host = ctypes.c_void_p(array.ctypes.data)
        _check(_hip.hipMemcpy(host, self._pointer, ctypes.c_size_t(self._bytes), _DEVICE_TO_HOST))
        return array


def to_device(array: NDArray[Any], small: bool = True) -> Tensor:
    array = np.ascontiguousarray(array)
    tensor = Tensor(array.shape, array.dtype, small)
    device, host = ctypes.c_void_p(tensor.data_ptr()), ctypes.c_void_p(array.ctypes.data)
    _check(_hip.hipMemcpy(device, host, ctypes.c_size_t(array.nbytes), _HOST_TO_DEVICE))
    return tensor


class _Settings(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32),
        ("arch", ctypes.c_char_p),
        ("arch_row", ctypes.c_char_p),
        ("seed", ctypes.c_uint64),
        ("checks_off", ctypes.c_bool),
        ("threads", ctypes.c_uint),
        ("mutation", ctypes.c_char_p),
        ("checks", ctypes.c_char_p),
    )


class _Finding(ctypes.Structure):
    _fields_ = (("kind", ctypes.c_char_p), ("kernel", ctypes.c_char_p), ("message", ctypes.c_char_p))


_Receiver = ctypes.CFUNCTYPE(None, ctypes.POINTER(_Finding), ctypes.c_void_p)


class _Emulator(ctypes.Structure):
    """The start of the table that the emulator's library exports. It only ever grows at its end."""

    _fields_ = (
        ("version", ctypes.c_uint32),
        ("configure", ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.POINTER(_Settings), ctypes.c_void_p)),
        ("arch_name", ctypes.CFUNCTYPE(ctypes.c_char_p)),
        ("take_findings", ctypes.CFUNCTYPE(ctypes.c_size_t, _Receiver, ctypes.c_void_p)),
    )


_SYMBOL = "wavecheck_emulator_extension"
_emulator = _Emulator.in_dll(_hip, _SYMBOL) if hasattr(_hip, _SYMBOL) else None


def hold_findings() -> None:
    """From now on findings wait for `take_findings`, where they would have been printed."""
    seed = int(os.environ.get("WAVECHECK_EMULATOR_SEED", "0"))
    checks = os.environ.get("WAVECHECK_EMULATOR_CHECKS", "all").encode()
    if _emulator and not _emulator.configure(_Settings(version=2, seed=seed, checks=checks), None):
        raise RuntimeError("the emulator refuses its settings; run this under `wavecheck exec`")


def take_findings() -> list[str]:
    """Waits for the device, and returns the findings since the last call. A card has none."""
    status = _hip.hipDeviceSynchronize()
    findings: list[str] = []
    if _emulator:
        _emulator.take_findings(_Receiver(lambda found, _: findings.append(found[0].message.decode())), None)
    if not findings:
        _check(status)
    return findings


_torch = types.ModuleType("torch")
vars(_torch).update(
    Tensor=Tensor,
    version=types.SimpleNamespace(hip="any"),
    cuda=types.SimpleNamespace(
        is_available=lambda: True,
        current_device=lambda: 0,
        set_device=lambda _: None,
        get_device_capability=lambda _=0: (0, 0),
        current_stream=lambda _=0: types.SimpleNamespace(cuda_stream=0),
    ),
)
sys.modules.setdefault("torch", _torch)
