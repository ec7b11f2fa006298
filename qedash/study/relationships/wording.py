"""The camps in plain sentences."""

import numpy as np
import pandas as pd

from qedash.phrases import listed
from qedash.stats.sizes import FEWEST_TO_COMPARE
from qedash.study.relationships.camps import UNMEASURED, Camps

_MOST_CAMPS_DESCRIBED = 4


def noun_for(team: Camps) -> str:
    return "language pair" if (team.names == team.languages).all() else "editor"


def camp_findings(cells: pd.DataFrame, *, figures: bool = True) -> list[str]:
    """Sentences on who behaves alike, who does not, and about whom the data cannot tell.

    Parameters
    ----------
    cells : DataFrame
        What `correlations` returns.
    figures : bool
        Whether to quote the correlations.
    """
    team, findings = Camps(cells), []
    if team.verdict == UNMEASURED:
        return [
            "The stock GPy engine gives no uncertainty, so no relationship is claimed. The fast engine does."
        ]

    def names(positions: np.ndarray) -> str:
        return listed(list(team.names[positions]))

    def claim(text: str, some: np.ndarray, others: np.ndarray) -> None:
        mean, lower, upper = team.between(some, others)
        figure = f" (mean correlation {mean:z.2f}, likely {lower:z.2f} to {upper:z.2f})"
        findings.append(f"{text}{figure if figures else ''}.")

    camps = team.camps
    for number, camp in enumerate(camps[:_MOST_CAMPS_DESCRIBED], 1):
        heading = f"Camp {number}: " if len(camps) > 1 else ""
        claim(f"{heading}{names(camp)} find the same segments hard", camp, camp)
    if len(camps) > _MOST_CAMPS_DESCRIBED:
        findings.append(f"There are {len(camps)} camps in all.")
    if len(camps) > 1:
        claim(
            f"Camps 1 and 2 {'agree much less' if team.differ(*camps[:2]) else 'may yet be one camp'}",
            *camps[:2],
        )
    if not camps:
        claim(f"No group of {noun_for(team)}s is surely alike", team.known, team.known)
    if camps and len(team.apart):
        claim(f"Like nobody else: {names(team.apart)}", team.apart, team.known)
    if camps and len(team.unplaced):
        findings.append(f"The data cannot place {names(team.unplaced)} in a camp.")
    if len(team.scarce):
        findings.append(
            f"Too little data (under {FEWEST_TO_COMPARE} training segments): {names(team.scarce)}."
        )
    return findings
