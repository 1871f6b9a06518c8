"""Claims as pytest tests."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from bowsim.core.errors import ArgumentError
from bowsim.testing.checker import check, claims_in
from bowsim.testing.suite import Suite


def claim_tests(*targets: ModuleType | Suite | Callable[..., Any], **options: Any) -> Any:
    """One pytest test for each claim: ``test_claims = claim_tests(my_module)``.

    Give it modules, claims or contract suites. The options are those of ``check``. A test fails
    with the claim's report, unless the claim held or was refuted as expected.
    """
    import pytest

    claims = [claim for target in targets for claim in _claims(target)]
    if not claims:
        raise ArgumentError("claim_tests found no claim; pass it the modules that define them")

    def test(claim: Callable[..., Any]) -> None:
        report = check(claim, **options)
        if not report.passed:
            pytest.fail(f"{report}\n(seed {report.seed})", pytrace=False)

    return pytest.mark.parametrize("claim", claims, ids=lambda claim: claim.__name__)(test)


def _claims(target: ModuleType | Suite | Callable[..., Any]) -> list[Callable[..., Any]]:
    if isinstance(target, ModuleType):
        return claims_in(target)
    return list(target.claims) if isinstance(target, Suite) else [target]
