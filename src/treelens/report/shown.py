"""What the results of Python's functions share: text for a terminal, and HTML for a notebook."""

import base64
import io
import textwrap
from html import escape
from typing import TYPE_CHECKING

from treelens.files import PathLike
from treelens.report.table import Table, to_html, to_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Block = str | Table


def blocks_as_text(blocks: list[Block]) -> str:
    def wrapped(text: str) -> str:
        lines = text.split("\n")
        return "\n".join(
            textwrap.fill(line, 100, break_on_hyphens=False, break_long_words=False)
            for line in lines
        )

    return "\n\n".join(wrapped(b) if isinstance(b, str) else to_text(b) for b in blocks if b)


class Shown:
    def _blocks(self) -> list[Block]:
        raise NotImplementedError

    def __str__(self) -> str:
        return blocks_as_text(self._blocks())

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return "".join(
            "<p>{}</p>".format(escape(b).replace("\n", "<br>"))
            if isinstance(b, str)
            else to_html(b)
            for b in self._blocks()
            if b
        )


class Plotted(Shown):
    _PICTURE = "The result as a picture"

    def _draw(self) -> "Figure":
        raise NotImplementedError

    def plot(self, path: PathLike | None = None) -> "Figure":
        """Draw the result. With a path, also save it, as PNG, PDF or SVG."""
        from treelens.report.style import add_fallback_fonts, save_figure, styled

        with styled():
            figure = self._draw()
            add_fallback_fonts(figure)
            if path is not None:
                save_figure(figure, path)
        return figure

    def _repr_html_(self) -> str:
        from treelens.report.style import styled

        picture = io.BytesIO()
        with styled():
            self.plot().savefig(picture, format="png", dpi=90)
        source = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
        return f'{super()._repr_html_()}<img alt="{self._PICTURE}" src="{source}">'
