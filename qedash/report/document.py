"""Put the findings and exhibits into the template, with everything that they need inlined."""

from collections import Counter
from datetime import date
from pathlib import Path

import jinja2
from bokeh.embed import components
from bokeh.resources import Resources

from qedash import progress
from qedash.exhibits import Figure
from qedash.phrases import listed, with_name
from qedash.plots import theme
from qedash.report.chapters import chapters, findings
from qedash.storage import replacing
from qedash.study import Scope, Study
from qedash.study.testing import tested_on, tested_rows


@progress.reported
def write_report(study: Study, path: str | Path, *, include_text: bool = False) -> None:
    """Write the findings, figures and method as one HTML file, which needs no network.

    Parameters
    ----------
    study : Study
    path : str or Path
        The file to write.
    include_text : bool
        Whether to quote example segments.
    """
    html = report_html(study, include_text=include_text)
    with replacing(Path(path)) as draft:
        draft.write_text(html, encoding="utf-8")


def report_html(study: Study, *, include_text: bool = False) -> str:
    with progress.stage(0.5):
        answers = findings(study)
    with progress.stage(0.35):
        contents = chapters(study, include_text)
    charts = [
        exhibit for exhibits in contents.values() for exhibit in exhibits if isinstance(exhibit, Figure)
    ]
    models = [theme.render(chart.plot, chart.frame) for chart in progress.each(charts, "Drawing the figures")]
    script, drawings = components(models) if models else ("", [])
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    tested: Counter[str] = Counter()
    for language in study.languages:
        tested[tested_on(study, language)] += len(tested_rows(study, Scope((language,))))
    return templates.get_template("report.html").render(
        corpus=study.corpus,
        label=study.label,
        selection=study.selection,
        features=study.feature_set,
        signature=study.signature,
        languages=with_name(" in {}", listed(study.languages)),
        segments=len(study.rows),
        tested=tested,
        date=date.today().isoformat(),
        notes=[*study.corpus.notes, *study.notes],
        findings=answers,
        chapters=contents,
        drawings=dict(zip(charts, drawings, strict=True)),
        script=script,
        # Bokeh's own tags would also link every script that Panel has registered.
        bokeh=Resources(mode="inline", components=["bokeh"], log_level="warn").js_raw if models else [],
        theme=theme,
    )
