"""What every subcommand does before its own work."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from qedash.cli.terminal import hide_names, masked
from qedash.errors import QedashError

_INPUTS = ("data", "job", "model", "parallel", "encoder")
_NEVER_READ = (".html", ".qedash")  # so a report or a model may be kept beside the data, and renewed


class Command(click.Command):
    """Refuses an `--out` that would overwrite an input, and keeps hidden names out of errors."""

    def invoke(self, context: click.Context) -> Any:
        out = context.params.get("out")
        if out and out.exists():
            inputs = {name: context.params.get(name) for name in _INPUTS}
            if self.name == "adapt":
                del inputs["model"]
            if any(map(out.samefile, _files(inputs))):
                raise QedashError(f"{out} is one of the inputs, so choose another name for --out.")
        if context.params.get("pseudonyms"):
            from qedash.corpus.pseudonyms import Pseudonyms

            hide_names(Pseudonyms())
        try:
            return super().invoke(context)
        except QedashError as error:
            raise QedashError(masked(str(error))) from None


def _files(inputs: Mapping[str, Any]) -> Iterator[Path]:
    from qedash.corpus.files import files_on_disk

    for given in filter(None, inputs.values()):
        for name in given if isinstance(given, tuple) else [given]:
            if (path := Path(name).expanduser()).exists():
                yield from (
                    file for file in files_on_disk(path) if file == path or file.suffix not in _NEVER_READ
                )
