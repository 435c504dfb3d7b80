"""A margin, taken apart into words and facts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mailsift.arrays import Floats
from mailsift.mail.hashed import TERM_BITS, HashedRows, Passage, Spelling
from mailsift.mail.links import misleading_link
from mailsift.mail.message import Message
from mailsift.spam.fusion.learners import IN_RUN, Learners, Mix, text_scales, unit_length
from mailsift.spam.fusion.views import TEXT, Views, passages
from mailsift.spam.wording import Reason, evidence, likeness, said

_CLAIMS = (
    "The wording is {like}",
    "The headers are {like}",
    "The links and parts are {like}",
    "The images are {like}",
)
_NEGLIGIBLE = 0.3
_PHRASES, _FACTS = 5, 3


def reasons(learners: Learners, message: Message, receipt: Floats | None) -> list[str]:
    """Strongest first. `receipt` takes the message's own lesson out of the model."""
    views = Views.of([message])
    if receipt is not None:
        learners, views = _own_copy(learners, views)
        learners.unlearn(views, receipt[None])
    mix = Mix(*learners.mix * learners.confidence)
    seen = learners.evidence(views)
    parts = Mix(*seen.members[0] * mix)
    found: list[Reason] = []
    for view, given in enumerate(passages(message)):
        total = parts[view] + (parts.bayes if view == TEXT else 0)
        if abs(total) >= _NEGLIGIBLE:
            spelling = Spelling(given)
            pulls = _pulls(learners, views.rows[view : view + 1], mix, view)
            heat = spelling.heat(np.sign(total) * pulls)
            claim = said(_CLAIMS[view], like=likeness(total))
            found.append(
                evidence(claim, total, spelling.phrases(heat, _PHRASES))
                if view == TEXT
                else evidence(claim, total, facts=list(_facts(given, spelling, heat)))
            )
    if parts.passage >= _NEGLIGIBLE:
        spelling = Spelling(passages(message)[TEXT])
        inside = IN_RUN[views.texts.cells(), seen.worst_runs[0]]
        heat = spelling.heat(inside * _pulls(learners, views.texts, mix, TEXT))
        claim = said("One passage is {like}", like=likeness(parts.passage))
        found.append(evidence(claim, parts.passage, spelling.phrases(heat, _PHRASES)))
    if parts.novelty >= _NEGLIGIBLE:
        found.append(evidence(said("Much of its wording is new to your good mail"), parts.novelty))
    if link := misleading_link(message.links):
        claim = said("A link shows {shown} but leads to {real}", shown=link[0], real=link[1])
        found.append(evidence(claim, parts.misleading_link))
    found.sort(key=lambda reason: -abs(reason.pull or 0))
    return [*found]


def _own_copy(learners: Learners, views: Views) -> tuple[Learners, Views]:
    """A small table with only this message's terms, renumbered, which may be changed."""
    used, renumbered = np.unique(
        views.rows.terms & (len(learners.weights) - 1), return_inverse=True
    )
    used = np.resize(used, 2 ** len(used).bit_length())
    copy = replace(
        learners,
        weights=learners.weights[used],
        squares=learners.squares[used],
        holders=learners.holders[used],
        sizes=learners.sizes.copy(),
        term_totals=learners.term_totals.copy(),
    )
    terms = views.rows.terms >> TERM_BITS << TERM_BITS | renumbered.astype(np.uint32)
    return copy, replace(views, rows=replace(views.rows, terms=terms))


def _pulls(learners: Learners, row: HashedRows, mix: Mix, view: int) -> Floats:
    """What each of a row's terms adds to the margin."""
    terms, lengths = row.block(len(learners.weights))
    pulls: Floats = mix[view] * learners.weights[terms] * unit_length(lengths)
    if view == TEXT:
        pulls += mix.bayes * learners.text_terms(terms)[0] * text_scales(lengths)[0]
    return pulls


def _facts(given: Sequence[Passage], spelling: Spelling, heat: Floats) -> Iterator[tuple[str, str]]:
    totals = np.bincount(spelling.passage_of, heat, minlength=len(given))
    strongest = {given[n].field: given[n] for n in np.argsort(totals) if totals[n] > 0}
    for passage in sorted(strongest.values(), key=lambda p: -totals[given.index(p)])[:_FACTS]:
        yield passage.field, passage.text
