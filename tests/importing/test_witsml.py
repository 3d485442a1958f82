import pytest

from domains.models import DrillingEvent
from tests.importing.conftest import counts, utc


def report(day, activities, well="NO 7/3-A-4", created="2025-10-01T00:00:00Z"):
    body = "".join(
        f"<activity><dTimStart>2025-09-{start}:00+02:00</dTimStart><dTimEnd>2025-09-{end}:00+02:00</dTimEnd>"
        f'<md uom="ft">{depth}</md><proprietaryCode>{code}</proprietaryCode><comments>Rør {n}</comments></activity>'
        for n, (start, end, code, depth) in enumerate(activities)
    )
    return (
        '<?xml version="1.0" encoding="ISO-8859-1"?><drillReports xmlns="http://www.witsml.org/schemas/1series">'
        f"<drillReport><nameWellbore>{well}</nameWellbore><createDate>{created}</createDate>"
        f"<dTimStart>2025-09-{day}T00:00:00+02:00</dTimStart><dTimEnd>2025-09-{day + 1}T00:00:00+02:00</dTimEnd>"
        f"{body}</drillReport></drillReports>"
    ).encode("latin-1")


DAY = [
    ("11T00:00", "11T00:00", "drilling -- survey", "-999.99"),
    ("11T00:00", "11T06:00", "drilling -- drill", "1.125"),
    ("11T06:00", "12T00:00", "interruption -- waiting on weather", "1000"),
]
CORRECTED = [("11T00:00", "12T00:00", "drilling -- drill", "1000")]


def test_each_activity_is_one_event(load, file_of):
    path = file_of(report(11, DAY), "day.xml")
    assert counts(load("drilling_events", [path])) == {"created": 3}
    rows = DrillingEvent.objects.order_by("start_time", "sequence")
    assert list(rows.values_list("start_time", "event_type", "sub_cause", "description", "depth_m")) == [
        (utc(2025, 9, 10, 22), "drilling", "survey", "Rør 0", None),
        (utc(2025, 9, 10, 22), "drilling", "drill", "Rør 1", pytest.approx(0.3429)),
        (utc(2025, 9, 11, 4), "NPT", "waiting on weather", "Rør 2", pytest.approx(304.8)),
    ]
    assert counts(load("drilling_events", [path])) == {"unchanged": 3}


def test_a_corrected_report_replaces_only_its_own_wellbore_and_day(load, file_of):
    next_day = [("12T00:00", "12T03:00", "interruption -- repair", "1000")]
    texts = [report(11, DAY), report(12, next_day), report(11, DAY, well="NO 7/3-A-4 B")]
    load("drilling_events", [file_of(text, f"{n}.xml") for n, text in enumerate(texts)])
    result = load("drilling_events", [file_of(report(11, CORRECTED), "again.xml")])
    assert (counts(result), result.removed) == ({"updated": 1}, 2)
    own = DrillingEvent.objects.filter(well__name="NO 7/3-A-4").order_by("start_time")
    assert ([event.sub_cause for event in own], DrillingEvent.objects.count()) == (["drill", "repair"], 5)
    assert load("drilling_events", [file_of(report(11, []), "blank.xml")]).removed == 1


def test_the_later_of_two_versions_in_one_import_wins(load, file_of):
    later = file_of(report(11, CORRECTED, created="2025-10-02T00:00:00Z"), "a.xml")
    assert counts(load("drilling_events", [later, file_of(report(11, DAY), "b.xml")])) == {"created": 1, "merged": 3}
    assert DrillingEvent.objects.get().end_time == utc(2025, 9, 11, 22)


def test_activities_of_two_reports_at_their_shared_midnight_both_stay(load, file_of):
    paths = [
        file_of(report(11, [("12T00:00", "12T00:00", "drilling -- survey", "1")]), "a.xml"),
        file_of(report(12, [("12T00:00", "12T05:00", "drilling -- drill", "1")]), "b.xml"),
    ]
    for path in paths * 2:
        load("drilling_events", [path])
    assert sorted(DrillingEvent.objects.values_list("sub_cause", flat=True)) == ["drill", "survey"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (report(11, DAY)[:-40], "not sound XML"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><drillReports>&b;</drillReports>', "not sound XML"),
        (b"<trajectorys/>", "no WITSML drillReport"),
        (report(11, DAY, well=""), "nameWellbore"),
        (report(11, [("11T06:00", "11T05:00", "drilling -- drill", "1")]), "ends before"),
    ],
)
def test_unsound_reports_are_refused(refused, file_of, text, cause):
    assert cause in refused("drilling_events", [file_of(text, "day.xml")])
