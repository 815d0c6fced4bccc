from dataclasses import FrozenInstanceError, field

import numpy as np
import pytest

import lib
from lib._results import Result


class Example(Result):
    name: str
    value: float
    sample: np.ndarray = field(repr=False)


def test_a_result_is_frozen_but_its_arrays_are_the_users():
    result = Example("a", 1.0, np.array([2.0, 1.0]))
    result.sample.sort()
    assert result.sample.tolist() == [1, 2]
    with pytest.raises(FrozenInstanceError):
        result.value = 2


def test_the_table_rounds_numbers_keeps_text_as_text_and_hides_long_fields():
    table = Example("<b>", 1 / 3, np.zeros(5))._repr_html_()
    assert "<td>&lt;b&gt;</td>" in table
    assert "<td>0.33333</td>" in table
    assert "sample" not in table


PUBLIC = """AcceptRejectResult Belt BetaPrior BootstrapResult ChiSquare CramerVonMises
DoubleBootstrapResult FileError FileWarning GlobalPValue Interval JackknifeResult
LeaveOneOutResult ResamplingWarning SourceFit SourceSearch TemplateDiscovery
TemplateLimit TemplateSearch ToyPValue ToyPower accept_reject binomial_coverage
binomial_interval binomial_log_tail bootstrap chance_better chi_square chi_square_counts
cramer_von_mises cramer_von_mises_limit critical_value double_bootstrap fit_prior
gaussian_coverage gaussian_interval global_pvalue gross_vitells inverse_cdf jackknife
leave_one_out neyman_belt parametric_bootstrap poisson_coverage poisson_interval
poisson_sensitivity polynomial_loocv profile_coverage profile_interval
pvalue_to_significance r_values rank rank_intervals rate_intervals read_counts
read_table significance_to_pvalue toy_power toy_pvalue transform_sample wilks_pvalue"""


def test_every_public_name_is_listed_once():
    assert lib.__all__ == PUBLIC.split()


def test_a_result_holds_python_numbers():
    assert type(Example("a", np.float64(1), np.zeros(1)).value) is float
