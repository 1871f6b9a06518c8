"""Claims as pytest tests."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from bowsim.core.errors import ArgumentError
from bowsim.testing.checker import check, claims_in


def claim_tests(*targets: ModuleType | Callable[..., Any], **options: Any) -> Any:
    """One pytest test for each claim: ``test_claims = claim_tests(my_module)``.

    Give it modules, claims, or both. The options are those of ``check``. A test fails with the
    claim's report, unless the claim held or was refuted as expected.
    """
    import pytest

    claims = [c for t in targets for c in (claims_in(t) if isinstance(t, ModuleType) else [t])]
    if not claims:
        raise ArgumentError("claim_tests found no claim; pass it the modules that define them")

    def test(claim: Callable[..., Any]) -> None:
        report = check(claim, **options)
        if not report.passed:
            pytest.fail(f"{report}\n(seed {report.seed})", pytrace=False)

    return pytest.mark.parametrize("claim", claims, ids=lambda claim: claim.__name__)(test)
