"""Random programs of the exportable subset have the same values in Python and in Lean."""

import hypothesis
import pytest

from bowsim.files.python import load_modules
from bowsim.testing.sources import Finished
from bowsim.translate.program import translate
from support.agreement import Case, disagreements
from support.programs import HEADER, programs

pytestmark = pytest.mark.lean


def some_programs(seed, count):
    """Hypothesis often varies a part of an earlier program, so these share no long line."""
    found, seen = [], set()

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=100 * count,
        derandomize=False,
        phases=["generate"],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(programs())
    def collect(program):
        lines = {line.strip() for line in program[0].split("\n")[2:] if len(line) > 50}
        if lines and not lines & seen:
            found.append(program)
            seen.update(lines)
        if len(found) == count:
            raise Finished

    with pytest.raises(Finished):
        collect()
    return found


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.sweep) for seed in range(1, 21))]
)
def test_a_hundred_programs_agree(seed, lean_library, tmp_path):
    drawn = some_programs(seed, 100)
    sources = [source.replace("{name}", f"f{k}") for k, (source, _, _) in enumerate(drawn)]
    file = tmp_path / f"drawn_{seed}.py"
    file.write_text("\n\n\n".join([HEADER, *sources]) + "\n", "utf-8")
    (module,) = load_modules([file])
    program, cases = translate([module]), []
    for k, (_, kinds, calls) in enumerate(drawn):
        function = getattr(module, f"f{k}")
        for call in calls:
            call |= {name: module.Span(*call[name]) for name in kinds if kinds[name] == "span"}
            try:
                cases.append(Case(program.find(function), call, function(**call)))
            except (ZeroDivisionError, IndexError, ValueError):
                continue  # Lean is promised to agree only where Python returns
    assert len({case.function for case in cases}) >= 50
    assert disagreements(lean_library, program, cases) == []
