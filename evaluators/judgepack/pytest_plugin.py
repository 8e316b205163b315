"""Lets `deepeval test run -r N` reach the judge, which would otherwise answer from the store."""

import pytest


# Early, because a conftest.py may already build metrics.
@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if getattr(early_config.known_args_namespace, "count", 1) > 1:
        environment = pytest.MonkeyPatch()
        environment.setenv("JUDGEPACK_REFRESH", "1")
        early_config.add_cleanup(environment.undo)
