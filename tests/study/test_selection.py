import pytest

from qedash.errors import QedashError
from qedash.study import Selection


@pytest.mark.parametrize(
    "options",
    [
        {"models": ["forest"]},
        {"models": []},
        {"models": "oracle-hter"},
        {"label": None},
        {"features": "neural"},
        {"engine": "torch"},
        {"inducing": 2.5},
        {"inducing": "300"},
        {"inducing": 0},
        {"rank": 21},
        {"rank": "full"},
        {"seed": -1},
        {"editors": [7]},
        {"languages": None},
        {"parallel": "one file"},
        {"parallel": ("no such source", "no such target")},
    ],
    ids=str,
)
def test_a_bad_value_is_refused_when_the_selection_is_made(options):
    with pytest.raises(QedashError):
        Selection(**options)


def test_lists_names_and_paths_come_in_any_usual_form(tmp_path):
    (file := tmp_path / "text").touch()
    loose = Selection(models=["svr"], languages="en-de", parallel=[str(file), file])
    assert {loose} == {Selection(models=("svr",), languages=("en-de",), parallel=(file, file))}
