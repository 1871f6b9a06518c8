import json

import pytest

import bowsim as bs


@pytest.fixture(scope="module")
def report():
    return bs.precision("msd", 3, 3, "0.7")


def test_a_small_size_is_exhausted(report):
    assert (report.exhaustive, report.tried) == (True, 7**3)
    survived = {trial.format.name for trial in report.formats if trial.survived}
    assert "float64" in survived and "float8_e4m3" not in survived


def test_each_failure_is_one_by_the_definitions(report):
    failed = [trial for trial in report.formats if trial.failure]
    assert failed
    for trial in failed:
        for failure in filter(None, (trial.failure, trial.small_failure)):
            E = bs.matrix(failure.rows)
            sizes = E.rows, E.columns, report.threshold
            assert bs.msd(*sizes, E.numbers).classify(E) == failure.exact
            output = bs.msd_solver(*sizes, trial.format).answer(E.to(trial.format))
            assert output == failure.output != int(failure.exact)


def test_the_least_mantissa_is_the_first_that_survives(report):
    narrower = [trial for trial in report.widths if trial.format.p < report.least_mantissa]
    assert narrower and all(trial.failure for trial in narrower)


def test_a_large_size_is_sampled_on_both_sides_of_the_threshold_and_by_the_seed():
    first, again = (bs.precision("lsd", 4, 12, "1/3", instances=40, seed=1) for _ in range(2))
    assert first == again and not first.exhaustive
    assert min(first.yes_instances, first.no_instances) >= 10


def test_the_command_prints_a_table_or_json_and_draws_a_plot(cli, tmp_path):
    options = "precision", "--problem", "ov", "--rows", 3, "--columns", 2
    done = cli(*options, "--plot", tmp_path / "ov.svg")
    assert done.returncode == 0 and "bfloat16" in done.stdout
    assert "<svg" in (tmp_path / "ov.svg").read_text("utf-8")
    assert json.loads(cli(*options, "--json").stdout)["exhaustive"]


@pytest.mark.parametrize(
    ("rows", "columns", "error"), [(1, 3, bs.InputError), (3, 10**6, bs.LimitError)]
)
def test_a_size_out_of_range_is_refused(rows, columns, error):
    with pytest.raises(error):
        bs.precision("ov", rows, columns)
