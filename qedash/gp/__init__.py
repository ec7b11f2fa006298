"""Sparse multitask Gaussian processes: arrays in, arrays out.

`MultitaskGP` and `StockGP` are the two engines made into scikit-learn estimators. qedash itself uses
the engines, because scikit-learn is slow to import.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from qedash.gp.engine import Prediction
from qedash.gp.fast import FastEngine
from qedash.gp.stock import StockEngine

if TYPE_CHECKING:
    from qedash.gp.estimators import MultitaskGP, StockGP, restore

__all__ = ["FastEngine", "MultitaskGP", "Prediction", "StockEngine", "StockGP", "restore", "restore_engine"]


def restore_engine(state: dict[str, Any]) -> FastEngine | StockEngine:
    """Rebuild a trained model without importing scikit-learn or GPy.

    Parameters
    ----------
    state : dict
        What the `state` method of an engine or an estimator returned.

    Returns
    -------
    FastEngine or StockEngine
    """
    return (StockEngine if state["engine"] == StockEngine.engine else FastEngine)._from_state(state)


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'qedash.gp' has no attribute '{name}'")
    return getattr(import_module("qedash.gp.estimators"), name)
