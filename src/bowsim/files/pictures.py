"""Writing a Matplotlib figure as PNG, SVG or PDF."""

from pathlib import Path
from typing import TYPE_CHECKING

from bowsim.core.errors import InputError
from bowsim.files.atomic import check_output, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# What each kind of file needs, so that the same figure gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
_SIGNATURES = {"png": rb"\x89PNG", "svg": rb"[^\w<]*<.*svg", "pdf": rb"%PDF-"}


def picture_kind(path: Path) -> str:
    """The kind of picture that a path asks for."""
    kind = path.suffix.lower().removeprefix(".")
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file for the plot")
    if kind not in _METADATA:
        raise InputError(f"the name of a plot ends in .png, .svg or .pdf, and {path} does not")
    return kind


def check_plot(path: Path) -> None:
    """Before the work, refuse a path that cannot be written, or that holds something else."""
    kind = picture_kind(path)
    check_output(path, f"a picture in {kind.upper()}", _SIGNATURES[kind])


def write_picture(figure: "Figure", path: Path) -> None:
    """Write the figure whole or not at all, as the kind of file that the path names."""
    from matplotlib import rc_context

    kind = picture_kind(path)
    with rc_context({"svg.hashsalt": "bowsim"}), replacing(path) as file:
        figure.savefig(file, format=kind, metadata=_METADATA[kind])
