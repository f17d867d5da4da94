"""One tree as SVG, and as text for a terminal."""

from html import escape

from treelens.report.arc_layout import arc_levels, is_right_to_left, word_centres
from treelens.treebank.sentence import Sentence

_CHARACTER, _LEVEL = 8.5, 26


def tree_svg(sentence: Sentence) -> str:
    centres, width = word_centres(sentence.words)
    if is_right_to_left(sentence.words):
        centres = [width - centre for centre in centres]
    xs = [round(_CHARACTER * centre) for centre in centres]
    levels = arc_levels(sentence.heads)
    base = _LEVEL * max(levels) + 14
    lines, texts = [], []
    for x, word, head, label, level in zip(
        xs, sentence.words, sentence.heads, sentence.labels, levels, strict=True
    ):
        top = base - _LEVEL * level
        start = xs[head - 1] + (7 if xs[head - 1] < x else -7) if head else x
        path = f"M{start} {base}V{top}H{x}V{base}" if head else f"M{x} {top}V{base}"
        lines.append(f'<path d="{path}m-3 -6l3 6l3 -6"/>')
        texts.append(f'<text x="{x}" y="{base + 18}" font-size="15">{escape(word)}</text>')
        texts.append(
            f'<text x="{(start + x) // 2}" y="{top - 4}" font-size="11" fill="#0072B2">'
            f"{escape(label)}</text>"
        )
    size = round(_CHARACTER * width), base + 28
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size[0]}" height="{size[1]}" '
        f'viewBox="0 0 {size[0]} {size[1]}" font-family="sans-serif" text-anchor="middle">'
        '<rect width="100%" height="100%" fill="white"/>'
        f'<g fill="none" stroke="#0072B2" stroke-linejoin="round">{"".join(lines)}</g>'
        f"{''.join(texts)}</svg>"
    )


def tree_text(sentence: Sentence) -> str:
    """A word on each line, in order, with the arcs to its left.

    >>> print(tree_text(Sentence.from_words(["Owls", "hunt"]).with_tree([2, 0], ["nsubj", "root"])))
     ┌─▶ Owls  nsubj
    ─┴─▶ hunt  root
    """
    heads, levels = sentence.heads, arc_levels(sentence.heads)
    depth = 2 * max(levels)
    cells: list[list[set[str]]] = [[set() for _ in range(depth)] for _ in heads]
    for word, (head, level) in enumerate(zip(heads, levels, strict=True)):
        column = depth - 2 * level
        ends = sorted({word, head - 1} if head else {word})
        for row in ends:
            cells[row][column].add("r")
            for cell in cells[row][column + 1 :]:
                cell.update("lr")
        for row in range(ends[0], ends[-1]):
            cells[row][column].add("d")
            cells[row + 1][column].add("u")
    width = max(map(len, sentence.words))
    return "\n".join(
        "".join(_BOXES["".join(sorted(cell))] for cell in row[1:]) + f"▶ {word:{width}}  {label}"
        for row, word, label in zip(cells, sentence.words, sentence.labels, strict=True)
    )


_BOXES = {
    **{"": " ", "r": "─", "lr": "─", "du": "│", "dr": "┌", "ru": "└"},
    **{"dru": "├", "dlr": "┬", "lru": "┴", "dlru": "┼"},
}
