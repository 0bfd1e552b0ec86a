from itertools import count

import pytest

from dedup.entrypoints.web.recent import Recent


class Analytics:
    """Each report is the next number, and takes this long."""

    def __init__(self, computing):
        self.now, self.meanwhile = 0, lambda: None
        self._computing, self._numbers = computing, count()
        self.reports = Recent(self._compute, lambda: self.now)

    def _compute(self, by):
        self.now += self._computing
        self.meanwhile()
        return next(self._numbers)


@pytest.mark.parametrize(
    ("computing", "pause", "second"), [(0.1, 1, "new"), (12, 1, "kept"), (12, 600, "new")]
)
def test_only_a_slow_report_is_kept_and_only_for_ten_minutes(computing, pause, second):
    analytics = Analytics(computing)
    analytics.reports.get()
    analytics.now += pause
    assert analytics.reports.get().report == {"kept": 0, "new": 1}[second]


def test_each_breakdown_is_kept_with_its_age_until_a_refresh():
    analytics = Analytics(12)
    reports = analytics.reports
    assert [reports.get(by) for by in (None, "to", None)] == [(0, 12), (1, 12), (0, 24)]
    reports.refresh()
    assert [reports.get(by).report for by in (None, "to", None)] == [2, 3, 2]


def test_a_refresh_is_not_answered_with_a_report_that_was_begun_before_it():
    analytics = Analytics(12)
    analytics.meanwhile = analytics.reports.refresh
    assert [analytics.reports.get().report for _ in range(2)] == [0, 1]
