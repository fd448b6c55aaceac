import _thread
import pickle
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import physweep
import polars as pl
import pyarrow as pa
import pytest
from physweep import InputError, Regressor
from sklearn.base import clone
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator

POWER = {"prior": "a * speed^b", "parameters": {"a": 1, "b": 1.5}}
NOT_APPLICABLE = {
    "check_sample_weight_equivalence_on_dense_data": "a weight is a row's precision, and not a number of copies",
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("method", ["auto", "linear"])
def test_scikit_learns_checks(method):
    checks = check_estimator(Regressor(method=method), expected_failed_checks=NOT_APPLICABLE, on_fail=None)
    assert {it["check_name"]: repr(it["exception"]) for it in checks if it["status"] == "failed"} == {}
    assert sum(it["status"] == "passed" for it in checks) > 50


def test_import_needs_only_numpy():
    code = "import physweep, sys; print({'pandas', 'polars', 'sklearn', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_parameters_intervals_and_explanation(tank):
    model = Regressor(**POWER).fit(tank, "drag")
    new = {"speed": [2.0, 50.0], "hull": ["keel", "keel"]}
    lower, upper = model.predict_interval(new, 0.99)
    assert lower[0] < 14 < upper[0] < lower[0] + 2
    assert list(model.outside(new)) == [False, True]
    assert model.explanation_[0]["inputs"][0]["name"] in model.explain()
    assert model.score(tank, tank.drag) == pytest.approx(r2_score(tank.drag, model.predict(tank)))
    b = Regressor(**POWER, method="calibrated").fit(tank[tank.hull == "flat"], "drag").parameters_["b"]
    assert abs(b.value - 2) < 4 * b.standard_error < 0.05


def test_every_kind_of_table_gives_the_same_bits(tank):
    x, y = tank[["speed", "hull"]], tank.drag
    tank.to_parquet("tank.parquet")
    expected = Regressor(**POWER, method="linear").fit(x, y).predict(x)
    arrow = pa.table(x)
    chunked = pa.concat_tables([arrow[:7], arrow[7:]])
    for table in [chunked, pl.from_arrow(arrow), x.to_dict("list"), x.astype({"hull": "category"})]:
        assert np.array_equal(
            Regressor(**POWER, method="linear").fit(table, list(y)).predict(table), expected
        )
    of_file = Regressor(**POWER, method="linear", inputs="speed", categories="hull").fit(
        "tank.parquet", "drag"
    )
    assert np.array_equal(of_file.predict(x[["hull", "speed"]]), expected)
    assert np.array_equal(Regressor(**POWER, method="linear").fit(x, y).predict(x.to_numpy()), expected)


def test_an_output_that_is_also_in_x_is_no_input(tank):
    model = Regressor(method="linear").fit(tank, tank.drag)
    assert np.array_equal(model.predict(tank.drop(columns="drag")), model.predict(tank))


def test_data_options(tank):
    tank = tank.assign(
        depth=np.where(tank.index % 5, 1.0 + tank.index % 3, -9999), error=0.1, run=tank.index // 3
    )
    model = Regressor(
        "a * square",
        {"a": {"value": 1, "by": "hull"}},
        "calibrated",
        columns={"square": "speed^2"},
        may_be_empty="depth",
        missing=[-9999],
        sigma="error",
        group="run",
        metric="log_rmse",
    ).fit(tank, "drag")
    assert model.parameters_["a[keel]"].value > model.parameters_["a[flat]"].value == pytest.approx(3, 0.02)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(tank), model.predict(tank))


def test_weights_and_groups(tank):
    x, y, weights = np.ones((4, 1)), [1.0, 2.0, 4.0, 100.0], [1, 1, 2, 0]
    mean = Regressor("a * x0", {"a": 1}, "calibrated").fit(x, y, sample_weight=weights).predict(x)
    assert mean == pytest.approx([2.75] * 4)
    runs = tank.index // 10
    by_argument = Regressor(**POWER).fit(tank, "drag", groups=runs).predict_interval(tank)
    by_column = Regressor(**POWER, group="run").fit(tank.assign(run=runs), "drag").predict_interval(tank)
    assert np.array_equal(by_argument, by_column)
    assert not np.array_equal(by_argument, Regressor(**POWER).fit(tank, "drag").predict_interval(tank))


def test_several_outputs(tank):
    y = pd.DataFrame({"lift": 5 * tank.speed, "drag": 3 * tank.speed**2})
    model = Regressor({"drag": "a * speed^2", "lift": "b * speed"}, {"a": 1, "b": 1}, "calibrated")
    assert model.fit(tank[["speed"]], y).predict({"speed": [2.0]})[0] == pytest.approx([10, 12])


def test_pipeline_and_grid_search_over_a_setting(tank):
    pipeline = make_pipeline(FunctionTransformer(), Regressor(**POWER, method="naive", protocol="paper"))
    search = GridSearchCV(pipeline, {"regressor__epochs": [1, 100]}, cv=2).fit(tank[["speed"]], tank.drag)
    assert search.best_params_ == {"regressor__epochs": 100}
    assert clone(search.best_estimator_[-1]).get_params()["epochs"] == 100


def test_model_files_are_those_of_the_command_line(tank, command):
    model = Regressor(**POWER).fit(tank, "drag")
    model.save("drag.model")
    tank.to_parquet("tank.parquet")
    command("predict", "drag.model", "tank.parquet", "--out", "predicted.parquet")
    assert np.array_equal(pd.read_parquet("predicted.parquet").predicted_drag, model.predict(tank))
    loaded = physweep.load("drag.model")
    assert np.array_equal(loaded.predict(tank), model.predict(tank))
    loaded.save("again.model")
    assert Path("again.model").read_bytes() == Path("drag.model").read_bytes()
    with pytest.raises(InputError):
        model.save("tank.parquet")


@pytest.mark.parametrize(
    "options", [{}, {"metric": "log_rmse"}, {"parameters": {"a": {"value": 1, "by": "hull"}, "b": 2}}]
)
def test_a_function_fits_as_its_formula_does(tank, options):
    options = POWER | options | {"method": "calibrated"}
    formula = Regressor(**options).fit(tank, "drag")
    function = Regressor(**options | {"prior": lambda speed, a, b: a * speed**b}).fit(tank, "drag")
    assert list(function.parameters_) == list(formula.parameters_)
    for name, expected in formula.parameters_.items():
        assert function.parameters_[name][:2] == pytest.approx(expected[:2], rel=1e-4)


def test_a_network_estimates_a_functions_parameters(tank):
    model = Regressor(
        lambda speed, a: a * speed, {"a": 5}, "embedded", hidden=8, protocol="paper", epochs=300
    )
    assert model.fit(tank, "drag").score(tank, tank.drag) > 0.95


def test_a_function_pickles_and_is_not_saved(tank):
    model = Regressor(lambda speed, a: np.interp(speed, [0, 2, 5], [0, 4 * a, 25 * a]), {"a": 1}).fit(
        tank, "drag"
    )
    assert model.score(tank, tank.drag) > 0.99
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(tank), model.predict(tank))
    with pytest.raises(InputError, match="holds no code"):
        model.save("drag.model")
    with pytest.raises(ZeroDivisionError):
        Regressor(lambda speed: 1 // 0).fit(tank, "drag")
    with pytest.raises(InputError, match="shape"):
        Regressor(lambda speed: speed[1:]).fit(tank, "drag")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "atuo"}, "auto"),
        ({"epocs": 3}, "epochs"),
        ({"prior": "a * sped", "parameters": {"a": 1}}, "sped"),
        ({"prior": "a *"}, "end of the formula"),
        ({"metric": "rsme"}, "rmse"),
        ({"parameters": {"a": {"valeu": 1}}}, "value"),
    ],
)
def test_bad_input_is_named(tank, options, message):
    with pytest.raises(InputError, match=message):
        Regressor(**options).fit(tank, "drag")


def test_ctrl_c_stops_a_fit_that_holds_no_gil(tank):
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        Regressor(method="naive", protocol="paper", epochs=10**6, min_learning_rate=0).fit(tank, "drag")
    used = time.process_time()
    time.sleep(0.3)
    assert time.process_time() - used < 0.05, "the fit went on in the background"
