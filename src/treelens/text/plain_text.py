"""Plain text: a sentence on each line, or running text in paragraphs."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import regex

from treelens.defaults import MAX_SENTENCE_WORDS
from treelens.errors import Fault, InputError, TreelensError, option
from treelens.text.characters import LINE_END, tidy
from treelens.text.general import Token, general_tokens
from treelens.text.sentences import sentence_texts
from treelens.text.tokenizer import Tokenizer
from treelens.treebank.conllu_reader import too_long
from treelens.treebank.sentence import Sentence

log = logging.getLogger(__name__)

# A no-break space holds a given word together.
_GIVEN_WORD = regex.compile(r"[^\s\x1c-\x1f]+(?:[\u00a0\u202f][^\s\x1c-\x1f]+)*")
_UNSEGMENTED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Thai}]{12,}|\p{Han}\p{Hiragana}+\p{Han}+\p{Hiragana}+\p{Han}"
)
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー、。」』「『（）]"
_WRAP_IN_UNSPACED = regex.compile(rf"(?<={_UNSPACED})\n(?={_UNSPACED})")
# No sentence within the limit of words comes near this, so a longer one is refused unread.
_MOST_CHARACTERS = 100 * MAX_SENTENCE_WORDS


@dataclass(frozen=True)
class Splitter:
    """`tokenized` text is split at spaces only; other text by the tokenizer, or general rules."""

    tokenizer: Tokenizer | None = None
    tokenized: bool = False
    paragraphs: bool = False
    language: str | None = None

    def sentence(self, text: str) -> Sentence:
        """The text as one sentence, whatever it holds."""
        text, tokens = self._tokens(text)
        self._warn_if_unsegmented(text, "the text")
        return _sentence(text, tokens)

    def read(self, lines: Sequence[str], source: str) -> list[Sentence]:
        sentences: list[Sentence] = []
        faults, unsegmented, several = [], False, False
        for number, block in self._blocks(lines):
            for place, given in enumerate(
                self._sentences_in(block) if self.paragraphs else [block]
            ):
                try:
                    text, tokens = self._tokens(given)
                except TreelensError as error:
                    faults.append(Fault(number, str(error)))
                    continue
                if not tokens:
                    continue
                unsegmented = unsegmented or self._warn_if_unsegmented(text, f"{source}:{number}")
                if not (self.paragraphs or several) and len(list(self._sentences_in(text))) > 1:
                    several = True
                    log.warning(
                        "%s:%d seems to hold several sentences, and is read as one: running text "
                        "needs %s when it is parsed",
                        *(source, number, option("paragraphs")),
                    )
                opening = ["# newpar"] if self.paragraphs and place == 0 else []
                comments = [*opening, f"# sent_id = {len(sentences) + 1}"]
                sentences.append(_sentence(text, tokens, comments))
                if len(sentences[-1]) > MAX_SENTENCE_WORDS:
                    faults.append(Fault(number, too_long(len(sentences[-1]), MAX_SENTENCE_WORDS)))
        if faults:
            raise InputError(source, faults)
        if not sentences:
            raise TreelensError(f"{source} is empty: it holds no sentence")
        return sentences

    def _blocks(self, lines: Sequence[str]) -> Iterator[tuple[int, str]]:
        """Each line or paragraph, with the number of its first line."""
        parts = [
            (n, part.strip()) for n, line in enumerate(lines, 1) for part in LINE_END.split(line)
        ]
        if not self.paragraphs:
            yield from parts
            return
        for has_text, group in groupby(parts, lambda part: bool(tidy(part[1]))):
            if has_text:
                numbers, texts = zip(*group, strict=True)
                yield (
                    numbers[0],
                    _WRAP_IN_UNSPACED.sub(" " if self.tokenized else "", "\n".join(texts)),
                )

    def _sentences_in(self, paragraph: str) -> Iterator[str]:
        if not self.tokenized:
            return sentence_texts(tidy(paragraph), self.language, self.tokenizer)
        return sentence_texts(" ".join(_GIVEN_WORD.findall(paragraph)), self.language, None, True)

    def _tokens(self, text: str) -> tuple[str, list[Token]]:
        if len(text) > _MOST_CHARACTERS:
            remedy = "" if self.paragraphs else f", or parse it with {option('paragraphs')}"
            raise TreelensError(
                f"the sentence has {len(text):,} characters, and the limit is "
                f"{MAX_SENTENCE_WORDS:,} words: split it{remedy}"
            )
        if self.tokenized:
            text = " ".join(_GIVEN_WORD.findall(text))
            return text, [Token(*match.span()) for match in _GIVEN_WORD.finditer(text)]
        text = tidy(text)
        return text, self.tokenizer.tokens(text) if self.tokenizer else general_tokens(text)

    def _warn_if_unsegmented(self, text: str, where: str) -> bool:
        can_segment = self.tokenizer and self.tokenizer.lexicon and not self.tokenized
        if can_segment or not _UNSEGMENTED.search(text):
            return False
        log.warning(
            "%s looks unsegmented: Japanese, Chinese and Thai need spaces between words, or a "
            "parser with their own tokenizer, such as ja",
            where,
        )
        return True


def _sentence(text: str, tokens: Sequence[Token], comments: Sequence[str] = ()) -> Sentence:
    if not tokens:
        raise TreelensError("a sentence needs at least one word")
    rows, number = [], 1
    for start, stop, words in tokens:
        misc = "SpaceAfter=No" if text[stop : stop + 1].strip() else "_"
        span = f"{number}-{number + len(words) - 1}" if words else number
        rows.append(f"{span}\t{text[start:stop]}" + "\t_" * 7 + f"\t{misc}")
        rows += (f"{place}\t{word}" + "\t_" * 8 for place, word in enumerate(words, number))
        number += len(words) or 1
    return Sentence(tuple(rows), (*comments, f"# text = {text[tokens[0].start : tokens[-1].stop]}"))
