"""The format of a saved model, and the migrations from earlier formats."""

import re
import zipfile
from pathlib import Path

from qedash.corpus.names import UNKNOWN
from qedash.corpus.pseudonyms import EDITOR
from qedash.errors import QedashError
from qedash.storage import INDEX, DamagedFile, State, load_state, save_state

FORMAT = "qedash model"
FORMAT_VERSION = 2
SUFFIX = ".qedash"


def write_model(state: State, path: Path) -> None:
    save_state({"format": FORMAT, "version": FORMAT_VERSION} | state, path)


def read_model(path: Path, *, companions: bool) -> State:
    """The model's state in today's format."""
    try:
        state: State = {"companions": {}} | load_state(path, without="" if companions else "companions")
    except DamagedFile:
        state = {}
    if state.get("format") != FORMAT:
        raise QedashError(f"{path.name} is not a qedash model, or it is damaged.")
    if state["version"] > FORMAT_VERSION:
        raise QedashError(f"{path.name} was saved by a newer qedash, so upgrade to open it.")
    return state if state["version"] > 1 else _from_version_1(state)


def is_model_file(path: Path) -> bool:
    """Whether it is meant as a model, whatever its name and even if it is damaged."""
    return path.suffix == SUFFIX or (zipfile.is_zipfile(path) and zipfile.Path(path, INDEX).exists())


def _from_version_1(state: State) -> State:
    for model in state["languages"].values():
        calibration = model["predictor"]["calibration"]
        calibration["limit_knots"], model["experience"] = calibration["mean_knots"], None
    return state | {"pseudonyms": _pseudonyms_of_version_1(state)}


def _pseudonyms_of_version_1(state: State) -> State | None:
    """Numbered editors show that names were hidden. The file does not say whom they stand for."""
    editors = {name for model in state["languages"].values() for name in model["editors"]} - {UNKNOWN}
    if not editors or not all(re.fullmatch(r"Editor \d+", name) for name in editors):
        return None
    numbers = {int(name.removeprefix(EDITOR)): name for name in editors}
    return {
        "given": {
            str(number): numbers.get(number, f"{EDITOR}{number}") for number in range(1, max(numbers) + 1)
        }
    }
