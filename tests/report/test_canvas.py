import matplotlib as mpl
from hypothesis import given
from hypothesis import strategies as st

from tumorboard.report.canvas import shortened

COLUMN = {"figure.figsize": (3.5, 1), "font.size": 8}


def test_the_bagging_studys_names_stay_apart_in_one_column_of_a_journal():
    names = [
        f"bagged-{learner}-{size} on {backbone}"
        for learner in ("mlp", "svm", "knn")
        for size in (3, 5, 7, 9)
        for backbone in ("densenet201", "inception_v3", "mobilenet_v2")
    ]
    with mpl.rc_context(COLUMN):
        assert len({shortened(name) for name in names}) == len(names)


@given(st.text(max_size=80), st.integers(8, 40))
def test_a_name_is_cut_to_fit_and_no_sooner(name, most):
    with mpl.rc_context(COLUMN):
        short = shortened(name, 2 * most)
    assert len(short) <= most
    assert (short == name) == (len(name) <= most)
