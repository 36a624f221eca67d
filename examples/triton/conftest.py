"""Makes each of the emulator's findings fail the test that caused it."""

from collections.abc import Generator

import hip_device
import pytest


def pytest_configure() -> None:
    hip_device.hold_findings()


def _fail_on_findings() -> Generator[None, None, None]:
    # A finding is the likelier cause of a wrong number, so it is reported even after a failed assertion.
    try:
        yield
    finally:
        if findings := hip_device.take_findings():
            pytest.fail("\n".join(findings), pytrace=False)


# Fixtures launch kernels too.
@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup() -> Generator[None, None, None]:
    yield from _fail_on_findings()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call() -> Generator[None, None, None]:
    yield from _fail_on_findings()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown() -> Generator[None, None, None]:
    yield from _fail_on_findings()
