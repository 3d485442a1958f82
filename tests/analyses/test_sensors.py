from contextlib import suppress

import numpy as np
import pytest

from core.refusals import NotRecorded
from domains.analyses.alarms import AlarmParams, LimitParams, alarm_limits, beyond_limits
from domains.analyses.drift import drifts
from domains.analyses.sensors import (
    AnomalyParams,
    CorrelationParams,
    TrendParams,
    correlate_tags,
    find_anomalies,
    sensor_trend,
)
from domains.models import Signal
from tests.query.records import cells, days, read

MINUTES = np.arange(1440)


def steady(level=100.0, noise=0.5, count=1440):
    return level + np.random.default_rng(7).normal(0, noise, count)


@pytest.fixture
def anomalies(caller):
    """The kind, time of day and minutes of each anomaly in these values."""

    def find(values, period=None, **options):
        read("PT-1", list(values), **options)
        table = find_anomalies(AnomalyParams(tags=["PT-1"], period=period), caller)
        return [(row["kind"], row["start"][11:16], row["duration"]) for row in table.rows]

    return find


def test_a_thinned_trend_keeps_its_spikes_and_its_statistics_cover_every_reading(caller):
    values = [10.0] * 4001
    values[1234], values[2345], values[3000] = 810, 0, 9999
    read("PT-1", values, bad={3000})
    table = sensor_trend(TrendParams(tags=["PT-1"]), caller)
    drawn = [point["value"] for point in table.chart.points]
    assert len(drawn) <= 1500 and (min(drawn), max(drawn)) == (0, 810)
    (statistics,) = table.summary["statistics"]
    assert (statistics["count"], statistics["mean_value"]) == (4000, 40_790 / 4000)
    assert table.notes == ["1 bad-quality reading is left out."]


def test_a_spike(anomalies):
    values = steady()
    values[200:202] = 140
    assert anomalies(values) == [("spike", "03:20", 2)]


@pytest.mark.parametrize("factor", [0.7, 1.08])
def test_a_level_shift(anomalies, factor):
    values = steady()
    values[600:690] *= factor
    assert anomalies(values) == [("shift", "10:00", 90)]


def test_a_shut_in_is_one_shift_even_if_the_well_comes_back_a_little_lower(anomalies):
    values = steady()
    values[600:700] = 0
    values[700:] *= 0.93
    assert anomalies(values) == [("shift", "10:00", 100)]


def test_a_long_slide_is_one_shift(anomalies):
    values = steady(noise=0.05)
    values[600:] *= 0.2 + 0.8 * np.exp(-MINUTES[:840] / 100)
    ((kind, start, _),) = anomalies(values)
    assert kind == "shift" and "10:00" <= start <= "10:30"


def test_a_gap(anomalies):
    values = list(steady())
    values[60:105] = [None] * 45
    assert anomalies(values) == [("gap", "01:00", 45)]


def test_a_gap_that_spans_the_whole_period(anomalies):
    values = [*steady(count=24), *[None] * 120, *steady(count=24)]
    assert anomalies(values, days("2025-09-04"), step=3600) == [("gap", "00:00", 120 * 60)]


def test_a_frozen_value(anomalies):
    values = steady()
    values[300:360] = 100.25
    assert anomalies(values) == [("frozen", "05:00", 60)]


def test_bad_quality_readings_are_no_anomaly(anomalies):
    values = steady()
    values[300:320] = -999
    assert anomalies(values, bad=range(300, 320)) == []


@pytest.mark.parametrize(
    "values",
    [
        steady(noise=8),
        steady() + 15 * np.sin(MINUTES / 1440 * 2 * np.pi),
        np.round(steady(10.5, 0.3)),
        np.interp(MINUTES, MINUTES[::6], steady(noise=8, count=240)),
        np.repeat(steady(count=90), [15] * 88 + [40, 20]),
    ],
    ids=["noisy", "daily cycle", "coarse", "interpolated", "stored on change"],
)
def test_ordinary_running_has_no_anomalies(anomalies, values):
    assert anomalies(values) == []


def test_correlation_is_pearsons_over_the_good_shared_readings(caller):
    read("A", [1, 2, 3, 4, 5, 900, 7], bad={5})
    read("B", [2, 1, 4, 3, 5, 6, None])
    read("C", [0.1] * 7)
    table = correlate_tags(CorrelationParams(tags=["a"]), caller)
    assert cells(table, "tag_id", "other_tag", "r", "pairs") == [("A", "B", 0.8, 5)]
    assert table.notes == ["1 bad-quality reading is left out."]


@pytest.mark.parametrize("move", [15, -15])
def test_a_slow_drift_is_found_across_a_trip(caller, move):
    hours = np.arange(30 * 24)
    values = steady(count=len(hours)) + 2 * np.sin(hours * np.pi / 12) + move * np.clip((hours - 240) / 360, 0, 1)
    values[400:410] = 0
    read("PT-1", list(values), step=3600)
    (drift,) = find_anomalies(AnomalyParams(tags=["PT-1"], kinds=["drift"], period=days("2025-09-20")), caller).rows
    assert "2025-09-09" <= drift["start"] <= "2025-09-13" and "2025-09-24" <= drift["end"] < "2025-09-30"
    assert drift["value"] - drift["usual"] == pytest.approx(move, abs=1.5)


@pytest.mark.parametrize("seed", range(20))
def test_noise_a_daily_cycle_a_step_and_a_natural_decline_are_no_drift(seed):
    random, hours = np.random.default_rng(seed), np.arange(60 * 24)
    values = 100 * np.exp(-0.3 * hours / 8760) + random.uniform(0, 10) * np.sin(hours * np.pi / 12)
    values[random.integers(len(hours)) :] *= random.uniform(0.5, 1.5)
    assert drifts(hours * 3600.0, values + random.normal(0, random.uniform(0.01, 3), len(hours))) == []


def test_a_tag_has_stopped_only_if_others_went_on(caller, anomalies):
    assert anomalies(steady(count=600)) == []
    read("PT-3", list(steady()), start="2025-08-01")  # of another recording
    read("PT-2", list(steady()))
    assert cells(find_anomalies(AnomalyParams(), caller), "tag_id", "kind", "start", "duration") == [
        ("PT-1", "stopped", "2025-09-01T10:00:00+00:00", 839)
    ]


def test_a_drift_that_is_only_just_large_enough_is_found(caller):
    read("PT-1", list(np.interp(np.arange(720), [120, 600], [100, 109])), step=3600)
    read("PT-2", list(np.interp(np.arange(720), [120, 600], [100, 107])), step=3600)
    assert cells(find_anomalies(AnomalyParams(kinds=["drift"]), caller), "tag_id") == [("PT-1",)]


def test_a_gap_that_began_long_before_the_period_is_found_among_tags_that_have_none(caller):
    read("PT-2", [*steady(count=24), *[None] * 200, *steady(count=100)], step=3600)
    read("PT-1", list(steady(count=324)), step=3600)
    table = find_anomalies(AnomalyParams(period=days("2025-09-10")), caller)
    assert cells(table, "tag_id", "kind", "start", "duration") == [("PT-2", "gap", "2025-09-02T00:00:00+00:00", 12_000)]


def test_tags_are_searched_without_a_query_for_each(caller, django_assert_max_num_queries):
    for number in range(40):
        read(f"PT-{number}", list(steady(count=48)), step=3600)
    with django_assert_max_num_queries(39):
        assert find_anomalies(AnomalyParams(period=days("2025-09-02")), caller).rows == []


def test_alarm_limits_are_of_the_tags_chosen_and_own_up_to_the_rest(caller):
    for number in range(1, 6):
        Signal.objects.create(name=f"PT-{number}", unit="bar", high_limit=number)
    told = alarm_limits(LimitParams(filters=[{"field": "tag_id", "op": "not_in", "values": ["PT-1"]}]), caller).headline
    assert "PT-1" not in told and told.endswith("4 bar; and those of 1 more tag.")
    with pytest.raises(ValueError, match="only be on tag_id"):
        LimitParams(filters=[{"field": "value", "op": "gt", "values": [3]}])


def test_readings_beyond_a_limit_are_intervals(caller):
    read("PT-1", [5, 11, 99, 12, 10, 1, 5, 13, *[None] * 9, 14], bad={2})
    with pytest.raises(NotRecorded, match="No alarm limit is set for PT-1"):
        beyond_limits(AlarmParams(tags=["PT-1"]), caller)
    Signal.objects.update(low_limit=2, high_limit=10)
    table = beyond_limits(AlarmParams(), caller)
    assert cells(table, "side", "duration", "value") == [
        ("high", 3, 12),
        ("low", 1, 1),
        ("high", 1, 13),
        ("high", 1, 14),
    ]
    assert (len(table.chart.marks), table.chart.points[0]["limit"]) == (4, 10)


@pytest.mark.parametrize(
    ("description", "sides"),
    [("Casing; alarm 8, trip 9", ["high"]), ("Low alarm 2 bar.", ["low"]), ("alarm 8 psi", []), ("alarm 1,200", [])],
)
def test_a_limit_in_the_description_serves_where_none_is_set(caller, description, sides):
    read("PT-1", [5, 1, 5, 9])
    Signal.objects.update(description=description)
    found = []
    with suppress(NotRecorded):
        found = beyond_limits(AlarmParams(), caller).rows
    assert [row["side"] for row in found] == sides
