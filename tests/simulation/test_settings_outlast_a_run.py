import math

import pytest

from greenroom.simulation.saves import Saves


@pytest.mark.parametrize("odd", [math.inf, math.nan, [1], None])
def test_a_value_that_cannot_be_kept_costs_no_other_setting(tmp_path, odd):
    (first := Saves()).open({}, str(tmp_path))
    first.write_settings({"volume": 0.25, "setting_best_time": odd})
    Saves().open(state := {}, str(tmp_path))
    assert state == {"volume": 0.25}
