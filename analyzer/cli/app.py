"""The entry point. Each command is a module that is imported only when it is needed."""

import dataclasses
import importlib
import inspect
import io
import os
import pkgutil
import sys
from collections.abc import Callable
from typing import Any

import typer
from typer.core import TyperGroup

from analyzer.cli import commands
from analyzer.common.progress import log_plainly
from bridge.errors import UserError


class Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"{commands.__name__}.{cmd_name}")
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        single.command(cmd_name)(_with_groups_spread(module.command))
        return typer.main.get_command(single)


def _with_groups_spread(command: Callable[..., None]) -> Callable[..., None]:
    """Give typer one option for each field of a parameter that is a dataclass."""
    given = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        p.name: p.annotation for p in given if dataclasses.is_dataclass(p.annotation)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def spread(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field: values.pop(field) for field in fields[name]})
        command(**values)

    own = [p for p in given if p.name not in groups]
    spread.__doc__ = command.__doc__
    vars(spread)["__signature__"] = signature = inspect.Signature(
        [*own, *(field for group in fields.values() for field in group.values())]
    )
    spread.__annotations__ = {name: p.annotation for name, p in signature.parameters.items()}
    return spread


app = typer.Typer(
    cls=Commands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # its tracebacks can show passwords held in variables
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


@app.callback()
def overview() -> None:
    """Who looks at whom and who speaks, live, with hidden-role scores for games.

    \b
    Examples:
      meeting-analyzer demo
      meeting-analyzer replay a.mp4 b.mp4 c.mp4 d.mp4
      meeting-analyzer run meeting.toml
      meeting-analyzer report meeting.toml --out report.html
    """


def main() -> None:
    # The arrays here are tiny, so a pool of BLAS threads only burns CPU.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot show
    log_plainly()
    try:
        app(prog_name="meeting-analyzer")
    except UserError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"error: {place}{error.strerror or error}")
