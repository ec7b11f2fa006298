"""Whether it pays to choose among several MT systems segment by segment."""

from collections.abc import Collection, Iterator
from functools import partial

from qedash.exhibits.kinds import Exhibit, Figure, Table
from qedash.plots.system_choice import plot_system_accuracy, plot_system_effort
from qedash.study import Study
from qedash.study.planning import compare_choices, split_afresh, system_outputs
from qedash.study.planning.systems import BEST_SINGLE, BETTER, CHOICE, UNCLEAR, WORSE

_VERDICTS = {BETTER: "beats", WORSE: "does worse than", UNCLEAR: "cannot be told apart from"}


def system_choice(
    study: Study, language: str | None, systems: Collection[str] = (), afresh: bool = False
) -> Iterator[Exhibit]:
    label = study.label
    table = compare_choices(
        system_outputs(split_afresh(study) if afresh else study, language), label, systems
    )
    choice, single = (table[table["choice"] == way].iloc[0] for way in (CHOICE, BEST_SINGLE))
    yield Figure(
        "Does choosing by QE beat the best single system?",
        partial(plot_system_effort, label=label),
        table,
        f"Choosing an output for each segment {_VERDICTS[choice['verdict']]} always using "
        f"{single['system']}, "
        f"the best single system: {label.in_words(choice['effort'])} against "
        f"{label.in_words(single['effort'])}. "
        f"It found the best output for {choice['accuracy']:.0%} of {choice['sources']:,} held-out sources, "
        f"against {single['accuracy']:.0%}.",
    )
    yield Figure(
        "How often is the best output found?",
        plot_system_accuracy,
        table,
        "The best single system was picked on the training sources, and all bars are measured on "
        "held-out ones. Where outputs tie for best, any of them counts.",
    )
    yield Table(
        "Every way of choosing",
        table.rename(columns=lambda name: name.replace("_", " ").capitalize()),
        "Gain is the effort saved over the best single system, on the same sources.",
        columns=["Choice", "System", "Sources", "Effort", "Accuracy", "Gain", "Gain lower", "Gain upper"],
        formats={"Accuracy": ".0%"},
    )
