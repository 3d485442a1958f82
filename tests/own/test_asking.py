"""Questions about the site's own tables and columns, from the files to the answers."""

import io
from datetime import UTC, datetime

import pytest
from django.core.management import call_command
from pydantic import ValidationError

from asking.completion import complete_name
from asking.composing import example_questions
from chat.pipeline import ask
from core.access import operator
from core.caller import Caller
from core.models import User
from tests.own.tables import result

NOW = datetime(2025, 10, 6, 9, tzinfo=UTC)
FILES = {
    "books": """Book ID,Title,Author,Genre,Year,Pages,Price,Shelf
1,Salt Roads,Ida Pine,Travel,1998,320,12.5,East
2,Quiet Reef,Tom Elm,Poetry,2004,90,8,East
3,Deep Current,Ida Pine,Poetry,2004,140,9.5,West
4,Slow Kettle,Rani Oak,Cookery,2011,410,30,
5,Night Ferry,Tom Elm,Travel,2019,260,15,West
6,Small Hours,Ida Pine,Travel,2021,180,11,East
""",
    "findings": """Finding No,Well,Description,Owner,Raised,Due Date,Closed Date,Status,Repeat
FN-101,K-1,Replace the gauge,Operations,2025-06-02,2025-07-01,2025-07-11,Closed,No
FN-102,K-1,Paint the rail,Maintenance,2025-07-07,2025-09-26,,Open,Yes
FN-103,K-2,Test the valve,Maintenance,2025-08-04,2025-10-01,,In Progress,No
FN-104,K-2,Label the drums,Operations,2025-09-01,2025-11-03,,Active,Yes
FN-105,K-1,Clear the drain,Operations,2025-09-08,2025-09-20,,Expired,No
""",
    "presses": """Press ID,Press,Brand,Founded,Rank,Duplex,Feed,Score,Cost (USD),Number Faults
2,Anvil,Orla,1884,3,T,single,3-1,900,2
9,Bellows,Orla,1987,1,F,roll,2-2,400,0
10,Crucible,Vint,1982,2,T,roll,0-1,700,5
11,Drum,Vint,1990,4,T,roll,1-1,100,0
""",
    "grants": "Grant No,Budget (USD),Spent (USD),Local (%)\nGR-1,400,100,80\nGR-2,100,90,60\n",
    "passes": """Pass No,Employee,Zone,Issued,Valid Until,Status
GP-1,Ida Pine,Quay,2025-08-20,2025-09-10,Closed
GP-2,Tom Elm,Quay,2025-09-01,2025-09-30,Active
GP-3,Rani Oak,Yard,2025-09-04,2025-10-20,Active
GP-4,Tom Elm,Yard,2025-09-02,2025-10-30,Cancelled
GP-5,Ida Pine,Yard,2025-07-01,2025-07-31,Expired
GP-6,Ida Pine,Quay,2025-10-08,2025-11-08,Active
""",
    "absences": """Absence No,Employee,Start Date,End Date
AB-1,Ida Pine,2025-09-29,2025-10-08
AB-2,Tom Elm,2025-10-07,2025-10-09
""",
    "spares": """Part No,Store,Qty On Hand,Unit Cost (USD)
SP-1,Upper,2,10
SP-2,Upper,3,100
SP-3,Lower,1,7
""",
    "diesel": """Date,Depot,Closing Stock (bbl)
2025-09-29,Hilltop,100
2025-09-29,Jetty,40
2025-09-30,Hilltop,80
2025-09-30,Jetty,70
2025-10-01,Hilltop,60
""",
}
SHIPPED = {
    "wells": "well_id,field,Pad\nK-1,Kenari,Cedar\nK-2,Kenari,Maple\n",
    "production": "date,well_id,oil (bbl)\n2025-09-30,K-1,120\n2025-09-30,K-2,45\n",
}

ANSWERS = {
    "How many books are there?": "There are 6 books",
    "List the titles and prices of books by Tom Elm": "Quiet Reef (price 8); Night Ferry (price 15)",
    "What are the average, lowest and highest price?": "average price 14.33, lowest price 8 and highest price 30",
    "What is the total price of poetry books?": "is 17.5",
    "How many different authors are there?": "3 different authors",
    "Which author has the most books?": "Ida Pine had the most books: 3",
    "Which genres have at least two books?": "Travel 3; Poetry 2",
    "What are the two cheapest books?": "Quiet Reef (price 8); Deep Current (price 9.5)",
    "Sort the travel books by pages in descending order": "Salt Roads (pages 320); Night Ferry (pages 260); Small",
    "Books with between 100 and 200 pages": ": Deep Current; Small Hours",
    "Books published before 2000 or with a price over 20": ": Salt Roads; Slow Kettle",
    "How many books are not travel or poetry?": "There is 1 book",
    "Which books cost more than the average?": ": Slow Kettle; Night Ferry",
    "Which books have a higher price than Salt Roads?": ": Slow Kettle; Night Ferry",
    "Books whose title starts with S": ": Salt Roads; Slow Kettle; Small Hours",
    "Which books have no shelf?": "Slow Kettle",
    "Who wrote Night Ferry?": "author Tom Elm",
    "Which authors have both poetry and travel books?": "Ida Pine 3; Tom Elm 2. In all: 5",
    "Which authors have no travel books?": "by author: Rani Oak 1.",
    "Which author has only one book?": ": Rani Oak 1.",
    "What is the total price of each book?": "Slow Kettle 30; Night Ferry 15",
    "Number of books by year": "year 2004: 2",
    "How many books by Ida Pine? >> and by Tom Elm?": "There are 2 books with author Tom Elm",
    "average price of poetry >> and the maximum?": "is 9.5",
    "How many books are under price 10?": "There are 2 books",
    "Books priced 9 to 12": ": Deep Current; Small Hours",
    "What is the price of the oldest book?": "Salt Roads (year 1998, price 12.5",
    "How many ranks are there among presses?": "4 different ranks",
    "Presses with no faults": ": Drum; Bellows",
    "Which books are more expensive than the average travel book?": ": Slow Kettle; Night Ferry",
    "Books from the 1990s": ": Salt Roads",
    "Which genre has the most pages on average?": "Cookery had the highest average pages",
    "How many genres are used by books?": "3 different genres",
    "Presses with a press ID above 9": ": Crucible; Drum",
    "List the presses sorted by press ID descending": "Drum (press ID 11); Crucible (press ID 10); Bellows",
    "Which press has the highest ID?": ": Drum",
    "What is the oldest press?": "Anvil (founded 1884",
    "The top 2 presses by rank": "Bellows (rank 1); Crucible (rank 2)",
    "How many presses have duplex?": "There are 3 presses",
    "Presses without duplex": ": Bellows",
    "How many single presses are there?": "There is 1 press",
    "How many findings are open?": "There are 3 open findings",
    "findings yang telat ada berapa": "Ada 2 ",
    "Which finding is most overdue?": "FN-102 (days past due 10 days",
    "How many findings were closed late?": "There is 1 finding",
    "Findings expiring soon": "FN-104",
    "How many repeat findings?": "There are 2 ",
    "How many findings are overdue? >> by owner": "Maintenance 2",
    "How many findings in Kenari?": "There are 5 findings",
    "stok diesel untuk laporan ke Dinas Energi berapa?": "130 bbl",
    "diesel stock now": "130 bbl",
    "total diesel stock in September": "150 bbl",
    "average diesel stock in September": "145 bbl",
    "Oil by pad in September": "Cedar 120 bbl; Maple 45 bbl",
    "How much oil did K-1 produce in September?": "120 bbl",
}
NOT_ANSWERED = (
    "How many books were stolen?",
    "List the books sorted by genre and price",
    "List the books sorted by year descending, then by pages ascending",
    "Which books cost more than the average price in their genre?",
    "How many books cost twice the average price?",
    "Which authors have more books than Tom Elm?",
    "Which authors have only travel books?",
    "Authors whose books all cost over 9",
    "What is the price range of books?",
    "What is the price per page of each book?",
    "What is the longest book title?",
    "How many used books are there?",
    "Books that are not 3",
    "Books from the 1900s",
    "How many pages does the oldest book have?",
    "What is the price of the heaviest book?",
    "Books rejected by Tom Elm",
    "Which press has the highest rank?",
    "Which press has the highest score?",
    "How many presses are still in use?",
    "List the duplex presses",
    "Findings with a finding number above 102",
    "Which book has the greatest number of genres?",
    "What is a poetry book?",
    "what's a poetry book",
    "apa yang dimaksud poetry books",
    "Which books have the best pages?",
    "Findings that are urgent",
    "How long is a finding valid?",
    "oil in September >> which author the most",
    "Titles of books in a genre that has a title starting with Q",
)


@pytest.fixture
def load(db, tmp_path):
    def load(*names):
        for name in names:
            path = tmp_path / f"{name}.csv"
            path.write_text((SHIPPED | FILES)[name], encoding="utf-8")
            command = ["add_table", name, path] if name in FILES else ["import_data", name, path, "--keep-rest"]
            call_command(*command, stdout=io.StringIO())

    return load


def reply(turns, user=None):
    last = {"session_id": ""}
    for question in turns.split(" >> "):
        last = ask(question, user or operator(), session_id=last["session_id"], now=NOW)
    return last


def missed_among(answers):
    replies = {question: reply(question)["answer"] for question in answers}
    return [f"{question} {answer}" for question, answer in replies.items() if answers[question] not in answer]


def test_questions_get_their_figures_or_are_asked_back(load):
    load(*SHIPPED, "books", "findings", "presses", "grants", "diesel")
    missed = missed_among(ANSWERS)
    guessed = [question for question in NOT_ANSWERED if reply(question)["outcome"] not in ("clarify", "declined")]
    assert not missed + guessed, "\n".join(missed + guessed)


def test_a_ratio_picks_and_ranks_single_rows(load):
    load("grants")
    assert not missed_among(
        {
            "grants with utilisation over 50%": "1 grant had share used above 50%: GR-2 90%.",
            "grants yang penyerapannya di bawah 30%": ": GR-1 25%.",
            "grants with utilisation over 95%": "0 grants",
            "How many grants have spent more than 20% of their budget?": "2 of 2 grants",
            "Which grant has the highest utilisation?": "GR-2 had the highest share used",
            "headroom of grant GR-1": "USD 300",
        }
    )
    assert reply("How many days left on grant GR-1?")["outcome"] != "answered"


def test_what_was_valid_or_open_at_some_time_need_not_have_begun_then(load):
    load("passes", "absences", "findings")
    assert not missed_among(
        {
            "Which passes were valid on 15 September?": "Cancelled: GP-2; GP-3.",
            "passes active in August": ": GP-1 (",
            "How many passes were in force in 2025?": "There are 5 passes",
            "Which passes are valid today?": "on or after 6 October 2025: GP-3 (",
            "Which passes were valid on 15 September? >> and on 15 July?": ": GP-5 (",
            "active passes issued in September": ": GP-2; GP-3.",
            "passes yang aktif hari ini ada tidak": "Ada 3 ",
            "Who is on absence today?": ": AB-1 (employee Ida Pine",
            "How many findings were open on 8 July?": "There are 2 findings",
            "How many findings were overdue on 5 July?": "There is 1 finding",
            "How many open findings in September?": "There was 1 open finding",
        }
    )
    assert reply("Which passes are valid today? >> and on 15 July?")["outcome"] == "clarify"


def test_a_status_is_read_with_the_dates_beside_it(load):
    load("passes", "findings")
    assert not missed_among(
        {
            "passes that expired but are not closed": ": GP-2 (",
            "expired passes that are still active": ": GP-2 (",
            "How many passes have expired?": "There is 1 pass with status Expired",
            "Is GP-2 expired?": "Yes. GP-2 (employee Tom Elm, zone Quay, issued 1 September 2025, valid until 30 Sep",
            "How many findings were not closed on time?": "There are 3 findings",
            "Is FN-101 closed, and who is the owner?": "status Closed",
            "What % of passes are cancelled?": "16.67%",
        }
    )


def test_the_values_of_items_in_stock_add_up(load):
    load("spares")
    assert "Upper USD 320; Lower USD 7" in reply("total value of spares by store")["answer"]


def test_last_nights_stock_is_yesterdays(load):
    load("diesel")
    assert "150 bbl" in ask("diesel stock last night", operator(), now=datetime(2025, 10, 1, 9, tzinfo=UTC))["answer"]


def test_own_tables_get_charts_and_their_names_are_completed(load):
    load("books", "diesel")
    for question, kind in (("Number of books by genre", "bar"), ("diesel stock by day", "line")):
        assert reply(question)["sources"][0]["data"]["chart"]["kind"] == kind
    assert complete_name("Night F", operator()) == ["Night Ferry"]
    assert "diesel" in complete_name("dies", operator())
    assert complete_name("Night F", User.objects.create_user("outsider")) == []


def test_the_members_with_both_are_those_that_each_inner_query_picks(load):
    load("books")
    data = reply("Which author has both poetry books and books with a price over 13?")["sources"][0]["data"]
    assert data["summary"]["members"] == {"author": ["Tom Elm"]}


def test_a_ratio_of_one_row_is_not_read_as_the_columns_that_its_words_name(load):
    load("grants")
    assert "25%" in reply("percentage spent of grant GR-1")["answer"]


def test_example_questions_name_own_tables_and_are_answered(load):
    load("diesel", "findings")
    for lang in ("en", "id"):
        examples = example_questions(Caller(operator(), NOW, lang))
        assert len(examples) == 2
        assert [each for each in examples if reply(each)["outcome"] != "answered"] == []


def test_a_query_never_sums_a_stock_over_time(load):
    load("diesel")
    assert result("diesel", measures=[{"name": "closing_stock"}])[0]["closing_stock"] == 130
    with pytest.raises(ValidationError, match="never summed over time"):
        result("diesel", measures=[{"name": "closing_stock", "agg": "sum"}], group_by=["month"])


def test_who_may_not_see_a_table_learns_none_of_its_values(load):
    load("books")
    outsider = User.objects.create_user("outsider")
    for question in ("Who wrote Night Ferry?", "books by Ida Pin", "books by Pine", "Cooker books"):
        answered = reply(question, outsider)
        told = " ".join([answered["answer"], *answered["suggestions"]])
        assert answered["outcome"] != "answered"
        assert not any(value in told for value in ("Tom Elm", "Ida Pine", "Cookery"))
