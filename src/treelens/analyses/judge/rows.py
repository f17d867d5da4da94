"""A judgement of one model as rows of scores."""

from collections.abc import Iterator

from treelens.analyses.judge.effects import Effect
from treelens.analyses.judge.plan import ALL
from treelens.analyses.judge.result import Judgement
from treelens.analyses.judge.summary import PairScore, Share
from treelens.scores.rows import Row
from treelens.stats.estimate import Estimate


def score_rows(judgement: Judgement, has_design: bool) -> Iterator[Row]:
    (model,) = judgement.models
    shared = Row(scoring=model.scoring, unknown_percent=model.unknown_percent)
    if model.pll:
        shared["pll"] = model.pll
    rows = [Row(metric="caveat", note=caveat) for caveat in model.caveats]
    if has_design:
        rows += [_accuracy(group) | Row(label=group.name) for group in model.groups]
        rows += [row for effect in judgement.effects for row in _effect_rows(effect)]
    elif model.phenomena:
        # A user's own phenomenon has one kind, of the same name.
        scores = {score.name: score for score in (*model.paradigms, *model.phenomena)}
        rows += [row for score in scores.values() for row in _treebank_rows(score)]
        of_hard = Row(method="hard", paradigm=str(model.hard_of))
        rows += [_accuracy(group) | of_hard | Row(label=group.name) for group in model.hard]
        for column, groups in model.subjects.items():
            of_subjects = Row(method=column, relation="nsubj")
            rows += [_accuracy(group) | of_subjects | Row(label=group.name) for group in groups]
    else:
        rows.append(_accuracy(model) | Row(paradigm=ALL))
        rows += [_accuracy(group) | Row(paradigm=group.name) for group in model.groups]
    return (shared | row for row in rows)


def _estimate(score: Estimate) -> Row:
    return Row(metric="accuracy", value=score.value, low=score.low, high=score.high)


def _share(share: Share) -> Row:
    return _estimate(share) | Row(items=share.pairs)


def _accuracy(score: PairScore) -> Row:
    row = _share(score) | Row(method="model", words=score.words, left_out=score.left_out)
    return row | Row(sentences=score.sentences) if score.sentences else row


def _treebank_rows(score: PairScore) -> Iterator[Row]:
    named = Row(paradigm=score.name, items=score.pairs)
    yield named | _accuracy(score)
    if score.baseline is not None and score.lead:
        yield named | Row(method="commoner-form", metric="accuracy", value=score.baseline)
        yield named | _estimate(score.lead) | Row(method="over-commoner-form")
    for group, share in score.pieces.items():
        if share.pairs:
            yield named | _share(share) | Row(method="pieces", label=group)


def _effect_rows(effect: Effect) -> Iterator[Row]:
    named = Row(method=effect.kind, label=effect.subject or ALL, items=effect.items)
    if effect.grafts:
        named["grafts"] = effect.grafts
    yield named | _estimate(effect)
    yield named | _estimate(effect.nats) | Row(metric="margin")
    yield named | Row(metric="p", value=effect.p)
    yield named | Row(metric="margin_p", value=effect.margin_p)
