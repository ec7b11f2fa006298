"""How far editors agree in fact, how far the measures of effort agree, and which features matter."""

from collections.abc import Iterator

from qedash.exhibits.kinds import Exhibit, Figure, Table
from qedash.plots.agreement import plot_agreement
from qedash.plots.estimates import plot_importance, plot_label_agreement
from qedash.study import Study, relationships
from qedash.study.relationships.agreement import observed_against_learned
from qedash.study.relationships.labels import CLOSE, UNSURE


def between_editors(study: Study, language: str) -> Iterator[Exhibit]:
    if len(shares := relationships.score_agreement(study, language)):
        yield Table(
            "How often is the same segment given the same score?",
            shares.rename(columns=str.capitalize),
            "Of {segments:,} segments that were scored more than once, everyone gave the same score on "
            "{full:.0%} (full), only some did on {partial:.0%} (partial), and no two did on {null:.0%} "
            "(null). "
            "The other lines split this by a segment's rounded mean score.".format(**shares.iloc[0]),
            formats=dict.fromkeys(["Full", "Partial", "Null"], ".0%"),
        )
    if not relationships.comparable(study, language):
        return
    pairs = relationships.observed_agreement(study, language)
    sentence = (
        f"Each dot is a pair who edited the same segments ({len(pairs):,} in all; the title gives the "
        f"median), with 90% intervals. Their real results correlate from {pairs['observed'].min():z.2f} to "
        f"{pairs['observed'].max():z.2f}. The learned figure covers only the part of effort that can be "
        "predicted, so it is usually higher."
    )
    if (across := observed_against_learned(pairs)) is not None:
        sentence += f" Across pairs, the two figures correlate at {across:z.2f}."
    if not pairs["supported"].all():
        sentence += " Grey dots are pairs whose learned figure the data cannot support."
    title = f"On segments that both edited, two editors correlate at {pairs['observed'].median():z.2f}"
    yield Figure(title, plot_agreement, pairs, sentence)


def between_labels(study: Study, language: str) -> Iterator[Exhibit]:
    pairs = relationships.label_agreement(study, language)
    title = (
        f"The measures of effort agree {'closely' if (pairs['verdict'] == CLOSE).all() else 'only in part'}"
    )
    closest, furthest = (
        "{first} with {second} ({correlation:z.2f})".format(**pairs.iloc[i]) for i in (0, -1)
    )
    found = f"Closest: {closest}. Furthest apart: {furthest}." if len(pairs) > 1 else f"Here: {closest}."
    yield Figure(
        "Some measures of effort show no sure agreement" if (pairs["verdict"] == UNSURE).any() else title,
        plot_label_agreement,
        pairs,
        "At 1, two measures put an editor's segments in the same order from easy to hard; at 0, one says "
        f"nothing of the other. Time and keystrokes are per word. {found} The lower the figure, the more it "
        "matters that you train on the measure that you care about.",
    )


def important_features(study: Study, language: str) -> Iterator[Exhibit]:
    features = relationships.feature_importance(study, language)
    top = features.iloc[0]
    yield Figure(
        f"What matters most: {top['meaning']}" if top["matters"] else "No feature clearly matters",
        plot_importance,
        features,
        "A dot is how much the error on held-out segments grows when the model is given the wrong value of "
        "that feature, and its line the 90% interval. The model clearly leans on "
        f"{features['matters'].sum()} of {len(features)}. Features that say nearly the same are "
        "tried together, and none is shown to be a cause.",
    )
