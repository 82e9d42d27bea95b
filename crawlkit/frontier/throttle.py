"""Finding the rate, and the number of connections, that a host takes."""

from collections import deque
from math import inf

_FIRST_GAP, _NO_GAP = 0.11, 0.002
_EASING, _QUICK_EASING = 0.9, 0.7  # what is left of a gap after each answer
_STEADY = 4  # so many answers between two refusals show a rate that the host takes
_GAP_TRIAL, _LANE_TRIAL = 50, 10  # answers before a shorter gap, or one more lane, is tried
_DISTRUST = 200  # answers for which refusals count as chance, once slowing down has proved useless


class Throttle:
    """A refusal of one request among several costs lanes. That of a request on its own lengthens the gap.

    The gap jumps up at a refusal, and eases down to a floor just above the last gap that was refused.
    """

    def __init__(self, most_lanes: int) -> None:
        self.most_lanes = self.lanes = most_lanes
        self.gap = self.floor = 0.0
        self.refusals = 0
        self._latencies: deque[float] = deque(maxlen=8)
        self._easing = _EASING
        self._enough = inf  # a gap at which the host has kept up
        self._refused_at = -inf
        # The responses since that refusal, and the sum of the gaps before them.
        self._answers = 0
        self._gaps = 0.0
        self._until_shorter = self._until_wider = self._distrust = 0
        self._lane_trial = _LANE_TRIAL

    @property
    def spacing(self) -> float:
        """With lanes held back, starts are spread out, since the real limit may be on their rate."""
        spread = min(self._latencies, default=0.0) / self.lanes if 1 < self.lanes < self.most_lanes else 0.0
        return max(self.gap, spread)

    def answered(self, seconds: float) -> None:
        self._latencies.append(seconds)
        self._answers = self._answers + 1
        self._gaps = self._gaps + self.gap
        self._distrust = self._distrust - 1
        self._until_shorter = self._until_shorter - 1
        if self.floor and self._until_shorter <= 0:
            self.floor = self.floor * _EASING if self.floor > _NO_GAP else 0.0
            self._until_shorter = _GAP_TRIAL // 5
        self.gap = max(self.floor, self.gap * self._easing if self.gap > _NO_GAP else 0.0)
        self._until_wider -= 1
        if self.lanes < self.most_lanes and self._until_wider <= 0:
            self.lanes = self.lanes + 1
            self._until_wider = _LANE_TRIAL

    def refused_among_others(self, still_under_way: int) -> None:
        """Refusals come back first, so what is still under way after the last of them is what the host takes."""
        self.refusals += 1
        if self._distrust <= 0:
            if self._until_wider <= _LANE_TRIAL:  # the first of its round
                self._lane_trial = min(2 * self._lane_trial, 64 * _LANE_TRIAL)
            self.lanes = max(min(self.lanes, still_under_way), 1)
            self._until_wider = self._lane_trial

    def refused_alone(self, now: float, longest_gap: float, gap: float) -> None:
        """Lengthen the gap after a request on its own was refused.

        `gap` is the one that was kept, which `delay` may have made longer.
        """
        self.refusals = self.refusals + 1
        self.gap = gap
        if self._answers >= _STEADY:
            self._enough = min(self._enough, (now - self._refused_at) / self._answers)
        if self._distrust <= 0:
            # A host that allows bursts refuses late, so the mean gap since its last refusal says more than this one.
            mean = (self._gaps + self.gap) / (self._answers + 1)
            self.floor = min(max(1.12 * self.gap, min(1.05 * mean, 1.5 * self.gap)), longest_gap)
            self._easing = _EASING
        if self.floor > 1.5 * self._enough:
            self.pace_is_not_the_cause()
        if self._distrust > 0:
            self.gap = _FIRST_GAP
        else:
            jump = 2 * self.gap if self._answers < 2 else 0.0
            self.gap = min(max(jump, self.floor, _FIRST_GAP if self.floor < _NO_GAP else 0.0), longest_gap)
        self._refused_at = now
        self._answers = 0
        self._gaps = 0.0
        self._until_shorter = _GAP_TRIAL

    def pace_is_not_the_cause(self) -> None:
        """Stop slowing down. The host refuses now and then, or certain pages, however slowly it is asked."""
        self.start_over()
        self._distrust = _DISTRUST
        self.gap = min(self.gap, _FIRST_GAP)

    def start_over(self) -> None:
        self.lanes = self.most_lanes
        self.floor = 0.0
        self._enough = inf
        self._easing = _QUICK_EASING
        self._lane_trial = _LANE_TRIAL
