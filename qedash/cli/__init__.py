"""The `qedash` command."""

import sys

import click

from qedash.cli.commands import cli
from qedash.cli.terminal import tell
from qedash.errors import QedashError


def main() -> None:
    """Run the command, and turn every failure that the user can mend into one sentence."""
    try:
        cli.main(prog_name="qedash", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as help_page:
        click.echo(help_page.format_message())
    except click.ClickException as error:
        tell(error.format_message())
        sys.exit(error.exit_code)
    except click.Abort:
        tell("Cancelled.")
        sys.exit(130)
    except QedashError as error:
        tell(str(error))
        sys.exit(1)
    except OSError as error:
        tell(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
        sys.exit(1)
