from pathlib import Path

import openpyxl
import pytest

from study_app.analysis.files import report_folder
from study_app.analysis.files.joining import paths
from tests.support.reports import analysed
from tests.support.tables import means, read, refusal, save

TIMES = [(0.41, 0.52, 0.43, 0.5), (0.38, 0.47, 0.36, 0.51), (0.45, 0.6, 0.47, 0.56)]
RIGHT = {"response.rt": (3, [0.4167, 0.5267])}
NAMED = "--within lag --outcome response.rt"
BY_ID = f"{NAMED} --subject participant"


def psychopy(who, called=None):
    """Its columns' order depends on what happened first."""
    order = 1 if who else -1
    rows = [
        [
            "lag",
            "trials.thisN",
            "key",
            *["response.started", "response.rt"][::order],
            "participant",
        ],
        ["", "", "space", "", "", called or who + 1],
        *(
            [100 * (n % 2), n, "", *[3.5 + 2 * n + who / 7, time][::order], called or who + 1]
            for n, time in enumerate(TIMES[who])
        ),
    ]
    return "\ufeff" + "\n".join(",".join(map(str, row)) + "," for row in rows)


@pytest.fixture
def three():
    return [save(f"{who + 1}_task.csv", psychopy(who)) for who in range(3)]


def test_files_and_a_stack_of_them_give_the_same_test(three):
    save("stacked.csv", "\n".join(map(psychopy, range(3))))
    main = analysed(*three, *BY_ID.split())["outcomes"]["response.rt"]["main"]
    assert [main["effects"][0][key] for key in ("F", "df1", "df2")] == pytest.approx([121, 1, 2])
    for command in (f"stacked.csv {BY_ID}", f"*_task.csv {BY_ID}", f"*_task.csv {NAMED}"):
        assert means(read(command)) == RIGHT
    assert read(f"*_task.csv {NAMED}").subjects == ["1_task", "2_task", "3_task"]


def test_each_file_has_its_own_format_separator_and_decimal_mark():
    save("a.csv", "lag;RT / 0;1,250 / 100;2,5", "cp1252")
    save("b.tsv", "rt\tLag\tnote / 1.75\t0\té / 3.500\t100\tx", "utf-16")
    save("c.csv", "lag,rt / 0,1.500 / 100,3.000")
    book = openpyxl.Workbook()
    for row in (["rt", "lag"], [1.5, 0], [3, 100]):
        book.active.append(row)
    book.save("d.xlsx")
    for more in ("", '--decimal ","'):
        assert means(read(f"* --within lag --outcome rt {more}")) == {"rt": (4, [1.5, 3])}


def test_files_of_one_name_stay_two_people():
    names = ["x/data.csv", "y/data.csv", "p1.csv", "p01.csv", "NA.csv"]
    for n, name in enumerate(names):
        save(name, f"lag,rt / 0,{400 + n} / 100,{500 + 2 * n}")
    assert len(read(f"{' '.join(names)} --within lag --outcome rt").subjects) == 5


@pytest.mark.parametrize("options", [NAMED, BY_ID, f"{BY_ID} --shared-ids different"])
def test_no_row_counts_twice(three, options):
    twice = read(f"*.csv ./1_task.csv {options}")
    assert (means(twice), twice.notes[0]) == (RIGHT, "1_task.csv is named twice, and is read once.")
    header, *rows = psychopy(1).splitlines() + psychopy(2).splitlines()[1:]
    for text in (psychopy(1), "\n".join([header, *rows]), f"{psychopy(0)}\n{psychopy(1)}"):
        save("all.csv", text)
        assert "would count twice" in refusal(f"*.csv {options}")


def test_two_people_may_give_the_same_ratings():
    for name in "ab":
        save(f"{name}.csv", "lag,fun / 0,5 / 100,3")
    found = read("*.csv --within lag --outcome fun")
    assert len(found.subjects) == 2 and "same results as a.csv" in found.notes[0]


def test_an_id_in_several_files_is_one_person_only_if_something_says_so():
    for who in range(3):
        save(f"{who}.csv", psychopy(who, called="999"))
    assert "The id 999 has the same condition in 0.csv and in 1.csv" in refusal(f"*.csv {BY_ID}")
    assert means(read(f"*.csv {BY_ID} --shared-ids different")) == RIGHT
    assert means(read(f"*.csv {NAMED}")) == RIGHT
    assert read(f"*.csv {BY_ID} --shared-ids same").subjects == ["999"]
    save("s/a.csv", "id,session,lag,rt / 1,1,0,400 / 1,1,100,500 / 2,1,0,420 / 2,1,100,540")
    save("s/b.csv", "id,session,lag,rt / 1,2,0,410 / 1,2,100,510 / 2,2,0,430 / 2,2,100,550")
    named = "s/*.csv --within lag --outcome rt"
    assert means(read(f"{named} --subject id")) == {"rt": (2, [415, 525])}
    assert "add --subject id" in refusal(named)


def test_a_message_names_the_file_and_its_own_row(three):
    save("2_task.csv", psychopy(1).replace("0.36", "0.3.6"))
    assert refusal(f"*.csv {NAMED}").startswith("2_task.csv: Row 5, column response.rt: '0.3.6'")
    save("2_task.csv", psychopy(1).replace("response.rt", "other"))
    assert refusal(f"*.csv {NAMED}").startswith("2_task.csv: There is no column 'response.rt'")
    save("both.csv", psychopy(0) + "\n" + psychopy(1).replace("response.rt", "other"))
    assert "Row 7 has: lag" in refusal(f"both.csv {BY_ID}")
    save("both.csv", psychopy(0) + "\n" + psychopy(1).replace(",", ";"))
    assert "Row 7 is a header with another separator" in refusal(f"both.csv {BY_ID}")


def test_empty_files_are_named_and_passed_over(three):
    save("0.csv", "")
    save("4.csv", "lag,response.rt")
    found = read(f"*.csv {NAMED}")
    assert means(found) == RIGHT
    assert found.notes[:2] == [f"{n}.csv: It has no rows, and was passed over." for n in "04"]


def test_what_names_no_files_or_too_many_is_refused(three, monkeypatch):
    assert report_folder([Path("*.csv")]) == Path("data-report")
    assert report_folder([Path("1*.csv")]) == Path("1_task-report")
    for typed, cause in {"*.tsv": "No file matches", "x.csv": "not exist", ".": "folder"}.items():
        assert cause in refusal(f"{typed} {NAMED}")
    Path("run [1]").mkdir()
    save("run [1]/a.txt", "")
    assert paths.find_files([Path("run [1]/*.txt")], []) == [Path("run [1]/a.txt")]
    monkeypatch.setattr(paths, "MOST_MB", 0.0003)
    assert "MB in all" in refusal(f"*.csv {NAMED}")
    monkeypatch.setattr(paths, "MOST_FILES", 2)
    assert "There are 3 files, and the most is 2" in refusal(f"*.csv {NAMED}")
