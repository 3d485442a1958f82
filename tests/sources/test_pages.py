"""The pages of sources and of their differences."""

from django.core.files.uploadedfile import SimpleUploadedFile

from domains.models import ChangeSet, Difference, Import, ImportProfile, Source
from tests.admin.pages import act, edit, listed, told, url
from tests.sources.conftest import held, limited_user, oil


def settle(client, page, value, reason="Checked against the meter"):
    data = {"confirmed": 1, "_opened": page.context["opened"], "value": value, "reason": reason}
    return client.post(page.request["PATH_INFO"], data)


def test_staff_choose_a_value_with_a_reason_and_can_undo_that(disputed, staff):
    assert "280 bbl" in staff.get(url(Difference)).text
    finance, page = (
        Source.called("Finance"),
        staff.get(url(Difference, "change", Difference.objects.get(day__day=2).pk)),
    )
    assert "Operations: 200 bbl" in page.text and "Finance: 190 bbl" in page.text
    assert settle(staff, page, finance.pk, reason=" ").context["form"].errors.keys() == {"reason"}
    settle(staff, page, finance.pk)
    assert (held()[1], [row.day.day for row in listed(staff, Difference)]) == (190, [3])
    assert "clerk: Checked against the meter" in staff.get(url(Difference), {"state": "settled"}).text

    assert "Nothing was done" in told(settle(staff, page, finance.pk))
    change = url(ChangeSet, "change", ChangeSet.objects.get(source=None).pk)
    assert "Checked against the meter" in staff.get(change).text
    staff.post(change)
    assert (held()[1], len(listed(staff, Difference))) == (200, 2)


def test_a_page_opened_before_a_source_changed_its_figure_settles_nothing(disputed, staff, load):
    rows, finance = list(Difference.objects.all()), Source.called("Finance")
    answers = {"confirmed": 1, "value": finance.pk, "reason": "Agreed"}
    opened = act(staff, Difference, "settle", rows).context["opened"]
    load("production", oil(None, 150), source="Finance")
    assert "rows changed" in act(staff, Difference, "settle", rows, _opened=opened, **answers).text
    assert held()[1:3] == [200, 300]
    act(staff, Difference, "settle", Difference.objects.all(), **answers)
    assert held()[1:3] == [150, 280]


def test_the_list_is_filtered_and_obeys_the_tolerance(disputed, staff):
    counts = [{"q": "k-1"}, {"q": "K-2"}, {"over": "5"}, {"of": "domains.production:gas_sm3"}, {"day__day": 2}]
    assert [len(listed(staff, Difference, **params)) for params in counts] == [2, 0, 1, 0, 1]
    edit(staff, Source.called("Finance"), tolerance=6)
    assert [row.day.day for row in listed(staff, Difference)] == [3]


def test_only_those_who_may_change_the_records_settle(disputed, client, engineer, buyer):
    difference = Difference.objects.first()
    for user, count in ((engineer, 2), (buyer, 0), (limited_user("partner", "--field", "Merak"), 0)):
        client.force_login(user)
        assert len(listed(client, Difference)) == count
        client.post(
            url(Difference, "change", difference.pk), {"confirmed": 1, "value": difference.source_id, "reason": "x"}
        )
    assert held() == [100, 200, 300, 400, 50]


def test_a_source_is_renamed_and_reranked_and_keeps_its_former_name(disputed, staff, load):
    assert ">2</a>" in staff.get(url(Source)).text
    edit(staff, Source.called("Finance"), name="Accounts", place=1)
    assert ([source.name for source in Source.ranked()], held()[1]) == (["Accounts", "Operations"], 190)
    assert load("production", oil(None, 191), source="Finance").source == "Accounts"
    assert "already stands for Accounts" in edit(staff, Source.called("Operations"), words="finance").text
    assert staff.post(url(Source, "delete", Source.called("Accounts").pk), {"post": "yes"}).status_code == 403


def test_a_second_source_can_be_added_first_and_removed_again(staff):
    staff.post(url(Source, "add"), {"name": "Meters", "place": 1, "tolerance": 1})
    assert [(source.name, source.is_default) for source in Source.ranked()] == [("Meters", False), ("Operations", True)]
    staff.post(url(Source, "delete", Source.called("Meters").pk), {"post": "yes"})
    assert [source.name for source in Source.ranked()] == ["Operations"]


def test_an_upload_names_its_source_and_a_profile_keeps_it(disputed, staff):
    def upload(name):
        file = SimpleUploadedFile("booked.csv", oil(1).encode())
        return staff.post(url(Import, "add"), {"kind": "production", "tables": file, "source": name}, follow=True)

    assert "Did you mean Finance?" in upload("Finanse").text
    columns = upload("finance")
    form = columns.context["form"]
    staff.post(columns.request["PATH_INFO"], {"source": form["source"].value(), "save_profile": "booked"})
    assert ImportProfile.objects.get().options == {"source": "Finance"}
