"""Each editor alone: how much they edit, how predictably, and what they gain from colleagues' data."""

from collections.abc import Iterator

import pandas as pd

from qedash.exhibits.kinds import Exhibit, Figure
from qedash.phrases import listed, rounded
from qedash.plots.estimates import plot_levels, plot_noise, plot_sharing
from qedash.stats.sizes import TOO_FEW
from qedash.study import Study
from qedash.study.relationships import editor_profiles, sharing_gains
from qedash.study.relationships.sharing import GAINS, LOSES


def levels(study: Study, language: str) -> Iterator[Exhibit]:
    """How much each editor of `study` would need on the same segments of the pair `language`."""
    profiles = editor_profiles(study, language)
    where = (
        "On the same segments" if profiles["language"].nunique() == 1 else "Each in their own language pair"
    )
    ends = _clear_extremes(profiles, "level")
    yield Figure(
        "{}, {highest} is highest and {lowest} lowest".format(where, **ends)
        if ends
        else "No clear difference in the level of effort",
        plot_levels,
        profiles,
        "A dot is the average to expect if everyone in a language pair took the same segments, and its line "
        f"the 90% interval. {_range(profiles, 'level')} High or low, a level says nothing "
        f"of the quality of anyone's work.{_caveats(profiles, 'level')}",
    )


def noise(study: Study, language: str) -> Iterator[Exhibit]:
    profiles = editor_profiles(study, language)
    ends = _clear_extremes(profiles, "noise")
    yield Figure(
        "{lowest} is the most predictable and {highest} the least".format(**ends)
        if ends
        else "No clear difference in predictability",
        plot_noise,
        profiles,
        "A dot is how far a single segment typically falls from the prediction, and its line the 90% "
        f"interval. {_range(profiles, 'noise')}{_caveats(profiles, 'noise')}",
    )


def sharing(study: Study, language: str) -> Iterator[Exhibit]:
    gains = sharing_gains(study, language)
    title, finding = (
        "Nobody clearly gains from sharing",
        "No gain is larger than chance could give one of this many.",
    )
    if len(sure := gains[gains["verdict"] == GAINS]):
        best = sure.iloc[0]
        title = (
            f"{best['name']} {'gains most' if sure.index[0] == 0 else 'has the largest clear gain'} from "
            "sharing"
        )
        finding = (
            f"The gain is clear for {len(sure)} of {gains['gain'].count()}, and of those it is largest for "
            f"{best['name']} ({best['segments']:,} training segments): from {best['alone']:z.2f} to "
            f"{best['shared']:z.2f}."
        )
    yield Figure(
        title,
        plot_sharing,
        gains,
        "Right of the line, predictions are better when the model also learns from colleagues than from the "
        f"person's own work alone. Lines are 90% intervals. {finding}"
        f"{_named(gains, LOSES, 'Better predicted alone')}{_named(gains, TOO_FEW, 'Too little data')}",
    )


def _clear_extremes(profiles: pd.DataFrame, column: str) -> dict[str, str]:
    return {end: name for end, name in profiles[[f"{column}_extreme", "name"]].to_numpy() if end}


def _range(profiles: pd.DataFrame, column: str) -> str:
    top, bottom = profiles.loc[profiles[column].idxmax()], profiles.loc[profiles[column].idxmin()]
    return (
        f"It runs from {rounded(bottom[column])} {top[f'{column}_unit']} for {bottom['name']} to "
        f"{rounded(top[column])} for {top['name']}."
    )


def _caveats(profiles: pd.DataFrame, column: str) -> str:
    unsure = "" if _clear_extremes(profiles, column) else " The data does not rule out chance."
    return unsure + _named(profiles, TOO_FEW, "Too little data")


def _named(editors: pd.DataFrame, verdict: str, opening: str) -> str:
    names = list(editors["name"][editors["verdict"] == verdict])
    return f" {opening}: {listed(names)}." if names else ""
