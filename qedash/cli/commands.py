"""The subcommands. Each imports its libraries itself, so that `--help` is instant."""

from pathlib import Path
from typing import Any

import click

from qedash.cli import options
from qedash.cli.safeguards import Command
from qedash.cli.terminal import progress_bar, show_table, tell
from qedash.cli.workspace import open_data, open_job, open_model, opened_past, opened_study


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="qedash")
def cli() -> None:
    """Predict machine-translation post-editing effort, and see how editors relate.

    DATA is any mix of files, folders, archives and public sets (mlqe-pe, iwslt2019, wmt12,
    wmt-mqm-ted). Without DATA, a command uses the simulated corpus.
    """


cli.command_class = Command


@cli.command()
@options.data
@click.option("--port", type=click.IntRange(0, 65535), default=5006, show_default=True)
@click.option("--show", is_flag=True, help="Open it in a browser.")
def serve(data: tuple[str, ...], port: int, show: bool) -> None:
    """Open the dashboard, for this computer only."""
    from qedash.app.server import serve

    serve(data, port, show)


@cli.command()
@options.data
@options.reading
@options.out("The segment table: .csv, .tsv, .xlsx, .parquet or .jsonl.", table=True)
def read(data: tuple[str, ...], out: Path, **reading: Any) -> None:
    """Write the segment table, with HTER filled in."""
    from qedash.corpus import public_table
    from qedash.corpus.export import write_table

    table = public_table(open_data(data, **reading))
    write_table(table, out)
    tell(f"Wrote {len(table):,} rows to {out}.")


@cli.command()
@options.data
@options.reading
@options.selection
@options.names("--settings", "Numbers from Table 2 of the paper, or all.  [default: 1 to 6]")
@options.out("The full results table.", table=True, required=False)
def evaluate(data: tuple[str, ...], out: Path | None, settings: tuple[str, ...], **choices: Any) -> None:
    """Compare model types on held-out segments."""
    from qedash.corpus.export import write_table
    from qedash.study.evaluation import evaluate, settings_overview
    from qedash.study.evaluation.origins import origin_scores
    from qedash.study.testing import describe_tests

    with opened_study(data, **choices) as study, progress_bar():
        results = evaluate(study, options.setting_numbers(settings))
        by_origin = origin_scores(study)
    if out:
        write_table(results.assign(signature=study.signature), out)
    tell("Pearson correlation on held-out segments; the mean over editors on individual test sets.")
    tell(*describe_tests(study))
    show_table(settings_overview(results).rename(columns={"setting_name": "name", "contender": "model"}))
    if len(by_origin):
        tell(f"Those scores are for MT. Memory matches are apart, in {study.label.comparable_unit}:")
        show_table(by_origin.drop(columns="tested_on"))
    tell(*([f"Wrote every score to {out}."] if out else []), f"Signature: {study.signature}")


@cli.command()
@options.data
@options.reading
@options.selection
@options.out("The model file.")
def train(data: tuple[str, ...], out: Path, **choices: Any) -> None:
    """Train a model on all rows but a published test split, and save it."""
    from qedash.cli.wording import describe_training
    from qedash.study.training import complete_model

    with opened_study(data, testing=False, **choices) as study, progress_bar():
        complete_model(study).save(out)
    tell(*describe_training(study), f"Saved the model to {out}.")


@cli.command()
@options.model
@click.argument("job", nargs=-1, required=True)
@options.reading
@click.option("--editor", help="Predict every row for this editor.")
@click.option("--threshold", type=float, help="Add `exceeds`: the chance that effort is above this.")
@options.out("The job's rows, with prediction, lower and upper.", table=True)
def predict(
    model: Path, job: tuple[str, ...], out: Path, editor: str | None, threshold: float | None, **reading: Any
) -> None:
    """Predict each segment's effort, with a 90% interval."""
    from qedash.cli.wording import describe_predictions
    from qedash.corpus.export import write_table
    from qedash.effort import EffortModel

    trained, segments = EffortModel.load(model, companions=False), open_job(job, **reading)
    with progress_bar():
        table = trained.predict(segments, editor=editor, threshold=threshold)
    write_table(table, out)
    tell(*describe_predictions(trained, segments, table), f"Wrote {len(table):,} rows to {out}.")


@cli.command()
@options.model
@click.argument("data", nargs=-1, required=True)
@options.reading
@options.out("The adapted model file, which may be MODEL itself.")
def adapt(model: Path, data: tuple[str, ...], out: Path, **reading: Any) -> None:
    """Teach a saved model a new editor's first post-edits, without retraining."""
    trained, corpus = open_model(model), open_data(data, **reading)
    with progress_bar():
        trained.adapted(corpus).save(out)
    tell(f"Saved the adapted model to {out}.")


@cli.command()
@options.data
@options.reading
@options.selection
@click.option("--include-text", is_flag=True, help="Show example segments, which are left out by default.")
@options.out("The report, an HTML file that needs no network.")
def report(data: tuple[str, ...], out: Path, include_text: bool, **choices: Any) -> None:
    """Write the findings, figures and method as one page."""
    from qedash.report import write_report

    with opened_study(data, **choices) as study, progress_bar():
        write_report(study, out, include_text=include_text)
    tell(f"Wrote the report to {out}.")


@cli.command()
@options.data
@click.option("--job", multiple=True, required=True, help="The new work, with its MT.")
@options.names("--team", "Who may do the job.  [default: everyone with a record]")
@click.option("--hourly-rate", type=float, help="The cost of an hour's work.")
@click.option("--words-per-hour", type=float, help="The pace to assume where no times were recorded.")
@click.option("--light", type=float, help="Advise a light review up to this predicted edit rate.")
@click.option("--retranslate", type=float, help="Advise retranslation above this one.  [default: 0.5]")
@click.option(
    "--split",
    type=click.Choice(["stretches", "documents", "segments"]),
    default="stretches",
    show_default=True,
    help="The pieces in which the job is shared out.",
)
@options.reading
@options.selection
@options.out("The forecast: every sheet as .xlsx, or the ranked segments as .csv.", table=True)
def forecast(
    data: tuple[str, ...], job: tuple[str, ...], team: tuple[str, ...], out: Path, **choices: Any
) -> None:
    """Forecast a job's hours and cost for each editor, and share it out.

    DATA is the past work, or a model file from `qedash train`.
    """
    from qedash.corpus.export import write_table
    from qedash.study.planning import Terms, forecast

    given = {
        name: choices.pop(name) for name in ("hourly_rate", "words_per_hour", "split", "light", "retranslate")
    }
    terms = Terms(**{name: value for name, value in given.items() if value is not None})
    segments = open_job(job, **{name: choices[name] for name in ("tokenized", "columns")})
    with opened_past(data, **choices) as past, progress_bar():
        result = forecast(past, segments, editors=team, terms=terms)
    write_table(result.tables(out.suffix), out)
    show_table(result.editors)
    tell(*result.findings, *result.notes, f"Wrote the forecast to {out}.")
