"""``wallscan models``: list, show and verify model folders."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wallscan.errors import BadModelError

if TYPE_CHECKING:
    from wallscan.settings import Settings

app = typer.Typer()
commands = typer.Typer(no_args_is_help=True)
app.add_typer(commands, name="models", help="List, show and verify models.")

ModelsDirs = Annotated[
    list[Path] | None,
    typer.Option(exists=True, file_okay=False, help="Your models folder.", show_default="WALLSCAN_MODELS_DIR"),
]


def settings_with(models_dir: list[Path] | None) -> "Settings":
    from wallscan.settings import Settings

    settings = Settings.from_environment()
    return settings.model_copy(update={"models_dir": models_dir or settings.models_dir})


def _folders(settings: "Settings") -> list[Path]:
    from wallscan.registry import SHIPPED_MODELS, model_folders

    return model_folders([SHIPPED_MODELS, *settings.models_dir])


@commands.command("list")
def list_models(models_dir: ModelsDirs = None) -> None:
    """The models that a service would load. A star marks a task's default."""
    registry = settings_with(models_dir).load_registry()
    for model in registry.models:
        tasks = (f"{task}*" if registry.defaults[task] is model else task for task in model.manifest.tasks)
        typer.echo(f"{f'{model.manifest.name}:{model.manifest.version}':32} {', '.join(tasks)}")


@commands.command()
def show(
    model: Annotated[str, typer.Argument(help="name or name:version.")],
    models_dir: ModelsDirs = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the manifest instead.")] = False,
) -> None:
    """Print a model's card."""
    from wallscan.schema.manifest import CARD_FILE

    settings = settings_with(models_dir)
    manifest = settings.load_registry().find(model).manifest
    (folder,) = (path for path in _folders(settings) if path.parts[-2:] == (manifest.name, manifest.version))
    typer.echo(manifest.model_dump_json(indent=2) if as_json else (folder / CARD_FILE).read_text(encoding="utf-8"))


@commands.command()
def verify(models_dir: ModelsDirs = None) -> None:
    """Check every model's checksums and run it once. Names all that fail."""
    from wallscan.registry import Registry, load_model

    folders, sound = _folders(settings_with(models_dir)), []
    for folder in folders:
        try:
            sound.append(load_model(folder))
            typer.echo(f"ok      {folder.parent.name}:{folder.name}")
        except BadModelError as error:
            typer.echo(f"FAILED  {folder.parent.name}:{folder.name}  {error}")
    if len(sound) < len(folders):
        raise BadModelError(f"{len(folders) - len(sound)} of {len(folders)} models failed.")
    Registry(sound)  # refuses a name and version that two folders hold
