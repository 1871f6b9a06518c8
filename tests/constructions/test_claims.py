import pytest

from bowsim import PremiseError
from bowsim.constructions import claims, layer_claims, lemmas
from bowsim.core.claim import ClaimMark
from bowsim.core.marks import mark_of

CLAIMS = {
    name: each
    for module in (lemmas, layer_claims, claims)
    for name, each in vars(module).items()
    if isinstance(mark_of(each), ClaimMark)
}


@pytest.mark.parametrize("name", CLAIMS)
def test_the_claim_holds_on_its_own_cases(draw, name):
    met, mark = 0, mark_of(CLAIMS[name])
    for _ in range(60 if mark.export else 8):
        case = mark.cases(draw)
        try:
            assert CLAIMS[name](**case), case
        except PremiseError:
            continue
        met += 1
    assert met >= 5
