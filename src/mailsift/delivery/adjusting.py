"""How a user's own model adjusts the site's scores."""

import numpy as np

from mailsift.arrays import Floats, Mask, log_odds, sigmoid
from mailsift.delivery.knowledge import Opinion, SpamKnowledge
from mailsift.learning.verdicts import ENOUGH_GOOD, ENOUGH_SPAM

# With less, a home is thin: its model misses much that the site's catches, so it may only raise.
_FULL_GOOD, _FULL_SPAM = 1000, 200
# A text repeats the user's spam if this share of its terms leans that way, and it has so many.
_REPEATED_SHARE, _FEWEST_TERMS = 0.9, 30
# Any more spam holds most words of the language.
_MOST_SPAM_TO_REPEAT = 100


def adjusted(scores: Floats, threshold: float, own: SpamKnowledge, opinion: Opinion) -> Floats:
    """Each model's distance from its own threshold is weighed, the user's by what it has seen."""
    margins, own_margins = log_odds(scores), log_odds(opinion.scores)
    site_threshold, own_threshold = log_odds(np.array([threshold, own.threshold]))
    pulls = (own_margins - own_threshold) - (margins - site_threshold)
    # A home that has just enough for verdicts of its own gets half of the say.
    seen = min(own.good / ENOUGH_GOOD, own.spam / ENOUGH_SPAM)
    weighed = sigmoid(margins + pulls * seen / (seen + 1))
    may_lower = (own_margins < 0) & (own.good >= _FULL_GOOD and own.spam >= _FULL_SPAM)
    found = np.where(may_lower, weighed, np.maximum(scores, weighed))
    return np.where(_repeats_spam(own, opinion), np.maximum(found, threshold), found)


def _repeats_spam(own: SpamKnowledge, opinion: Opinion) -> Mask:
    """So that a user's very first label stops the rest of that campaign."""
    texts = opinion.evidence.texts
    leaning = texts.sums((own.learners.text_terms(texts.terms)[0] > 0).astype(np.float32))
    is_repeated = (texts.lengths >= _FEWEST_TERMS) & (leaning >= _REPEATED_SHARE * texts.lengths)
    return np.asarray(is_repeated & (0 < own.spam <= _MOST_SPAM_TO_REPEAT))
