"""Segments become a named numeric matrix."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from qedash.features.descriptions import describe_feature
from qedash.features.sets import FEATURE_SETS

if TYPE_CHECKING:
    from qedash.features.featurizer import Features, Featurizer

__all__ = ["FEATURE_SETS", "Features", "Featurizer", "describe_feature"]


def __getattr__(name: str) -> Any:
    """Import pandas and Numba on first use, so that listing the feature sets stays instant."""
    if name in ("Features", "Featurizer"):
        return getattr(import_module("qedash.features.featurizer"), name)
    raise AttributeError(name)
