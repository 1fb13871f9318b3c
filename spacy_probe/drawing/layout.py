"""Where a tree's words and arcs go. Pictures and the report's script both paint from this."""

from collections import defaultdict
from collections.abc import Sequence

from .scene import text_width
from .view import Side

WORD_SIZE, LABEL_SIZE = 15, 10.5
LABELLED_STEP, BARE_STEP = 19, 13  # between the heights of arcs
TAG_ROW = 13  # between the words and the arcs, for word classes
_GAP, _PORT = 12, 6  # between words; between arc ends at one word


def arc_levels(heads: Sequence[int]) -> dict[int, int]:
    """For each word (from 0) with a head: its arc's height, above every shorter arc it overlaps.

    displaCy has this too, but breaks ties in an order that changes from run to run.
    """
    tallest = [0] * len(heads)
    levels = {}
    spans = [(*sorted((word, head - 1)), word) for word, head in enumerate(heads) if head > 0]
    for start, end, word in sorted(spans, key=lambda span: (span[1] - span[0], span)):
        levels[word] = 1 + max(tallest[start:end], default=tallest[start])
        tallest[start : max(end, start + 1)] = [levels[word]] * max(end - start, 1)
    return levels


class Arcs:
    """The arcs of one parse. Each end gets its own place on its word, so no two lines merge.

    For each word: `levels` is its arc's height (0 if it has no head to draw), `tips` how far the
    arrow is from the word's centre, and `tails` how far the other end is from its head's centre.
    """

    def __init__(self, side: Side) -> None:
        self.side, self.heads = side, side.heads
        levels = arc_levels(side.heads)
        self.levels = [levels.get(word, 0) for word in range(len(self.heads))]
        self.top = max(self.levels) + 1  # the level of a root's line
        self.step = LABELLED_STEP if side.labels else BARE_STEP
        self.height = self.top * self.step + 16 + TAG_ROW * bool(side.tags)
        ends = defaultdict(list)
        for word, head in enumerate(self.heads):
            if head < 1:
                ends[word].append((0.0, word, True))
                continue
            # Left to right: leftward arcs from low to high, the root, rightward ones downwards.
            lean = (1 if head - 1 > word else -1) / levels[word]
            ends[word].append((lean, word, True))
            ends[head - 1].append((-lean, word, False))
        self.tips, self.tails = [0] * len(self.heads), [0] * len(self.heads)
        for here in ends.values():
            for rank, (_, word, is_tip) in enumerate(sorted(here)):
                offset = _PORT * rank - _PORT * (len(here) - 1) // 2
                (self.tips if is_tip else self.tails)[word] = offset
        self.widths = [_PORT * len(ends[word]) for word in range(len(self.heads))]

    def room_at(self, word: int) -> float:
        """The least width of this word: that of its arcs' ends, or of its word class."""
        tags = self.side.tags
        return max(self.widths[word], text_width(tags[word], LABEL_SIZE) if tags else 0)

    def room_for_labels(self, word: int) -> float:
        """The least distance between the centres of this word and the next."""
        if (labels := self.side.labels) is None:
            return 0
        pairs = ((word, word + 1), (word + 1, word))
        between = [dependent for dependent, head in pairs if self.heads[dependent] == head + 1]
        if not between:
            return 0
        inset = max(self.widths[word] + self.widths[word + 1] - 2 * _PORT, 0) / 2
        return max(text_width(labels[d], LABEL_SIZE) for d in between) + inset + 6


def place_words(words: Sequence[str], parses: Sequence[Arcs]) -> tuple[list[int], list[int]]:
    """Each word's centre and half its width, in whole pixels from the sentence's first edge."""
    halves = [
        round(max(text_width(word, WORD_SIZE), 14, *(arcs.room_at(at) for arcs in parses)) / 2)
        for at, word in enumerate(words)
    ]
    centres = halves[:1]
    for word in range(len(words) - 1):
        room = max((arcs.room_for_labels(word) for arcs in parses), default=0)
        centres.append(centres[-1] + max(halves[word] + halves[word + 1] + _GAP, round(room)))
    return centres, halves
