"""Tables as other programs write them."""

import json

import pytest

from study_app.design.labels import Label, Labels
from tests.support.reports import FIXTURES
from tests.support.studies import run

OPTIONS = ["--subject", "id", "--within", "lag", "--outcome", "time_ms", "--json"]
CLEAN = (FIXTURES / "inputs" / "missing-code.csv").read_text("utf-8").replace("-99", "601")


def saved(name):
    return (FIXTURES / "inputs" / name).read_text("utf-8")


@pytest.fixture
def read(tmp_path):
    def analyze(text, *options):
        (tmp_path / "a.csv").write_text(text, "utf-8")
        result = run("analyze", tmp_path / "a.csv", *OPTIONS, *options)
        if result.exit_code:
            return result.stderr
        printed = json.loads(result.stdout)
        return printed | printed["outcomes"]["time_ms"] | {"said": result.stderr}

    return analyze


def with_column(name, cells):
    lines = zip(CLEAN.splitlines(), [name, *cells], strict=True)
    return "".join(f"{line},{cell}\n" for line, cell in lines)


@pytest.mark.parametrize("code", ["-99", "-999", "9999", "999", "-1", "-99.0"])
def test_a_usual_code_for_no_answer_needs_missing(read, code):
    text = CLEAN.replace("601", code)
    assert f"Row 7, column time_ms: {float(code):g} is a usual code" in read(text)
    assert "--missing" in read(text, "--missing", "-77")
    found = read(text, "--missing", f"{float(code):g}")
    assert (found["n"], found["dropped"]) == (4, ["3"])
    assert read(text, "--missing", "none")["n"] == 5


def test_such_a_number_among_the_others_is_a_value(read):
    assert read(CLEAN.replace("601", "999").replace("540", "950"))["n"] == 5
    assert read(CLEAN.replace("601", "-99").replace("540", "-250"))["n"] == 5


@pytest.mark.parametrize(
    "mark",
    [
        "#NULL!",
        "#DIV/0!",
        "#N/A",
        "#NV",
        "#WERT!",
        "#NAME?",
        "NA",
        "NaN",
        "<NA>",
        ".",
        ".a",
        ".z",
        "--",
    ],
)
def test_other_programs_marks_are_missing_values(read, mark):
    found = read(saved("missing-word.csv").replace("#NULL!", mark))
    assert (found["n"], found["dropped"]) == (4, ["3"])


def test_a_nine_among_ratings_from_one_to_seven_is_a_code(read):
    rows = (f"{n // 2},{n % 2},{rating}" for n, rating in enumerate("1234567941"))
    assert "9 is a usual code" in read("\n".join(["id,lag,time_ms", *rows]))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", '\nWho,Lag,How long?\n"{""ImportId"":""a""}",b,c\n', 1),
        CLEAN.replace("601", "[601.0]"),
        CLEAN.replace(",0,", ",none,").replace(",100,", ",100ms,"),
    ],
    ids=["Qualtrics", "PsychoPy", "none"],
)
def test_other_habits_give_the_same_result(read, text):
    assert read(text)["outcomes"] == read(CLEAN)["outcomes"]


def test_a_word_of_ones_own_can_be_named_as_missing(read):
    text = CLEAN.replace("601", "Timeout")
    assert "--missing" in read(text)
    assert read(text, "--missing", "timeout")["n"] == 4


def test_levels_are_ordered_by_their_numbers_or_as_everyone_has_them(read):
    header, *rows = (text := saved("named-levels.csv")).splitlines()
    for each in (text, "\n".join([header, *rows[::-1]])):
        assert read(each)["factors"] == {"lag": ["lag0", "lag50", "lag100", "lag200"]}
    words = {"lag0": "wired", "lag50": "lan", "lag100": "cloud", "lag200": "mobile"}
    for level, word in words.items():
        text = text.replace(f"{level},", f"{word},")
    assert read(text)["factors"] == {"lag": list(words.values())}
    header, first, *rows = text.splitlines()
    assert read("\n".join([header, *rows, first]))["factors"] == {"lag": sorted(words.values())}


@pytest.mark.parametrize("row", [",,", ",NA,NA", ",,None"])
def test_rows_with_no_condition_and_no_outcome_are_counted(read, row):
    found = read(saved("instruction-rows.csv").replace(",,", row))
    assert (found["anova"], found["notes"]) == (
        read(CLEAN)["anova"],
        ["5 rows have no condition and no outcome, and were passed over."],
    )


@pytest.mark.parametrize(
    ("column", "edit"),
    [
        ("group", lambda text: text),
        ("device", lambda text: text.replace("group", "device")),
        (
            "cond",
            lambda text: (
                text.replace("group", "cond").replace("mouse", "1").replace("gamepad", "2")
            ),
        ),
        ("group", lambda text: "\n".join([text.split()[0], *sorted(text.split()[1:])])),
    ],
)
def test_ids_that_start_again_in_each_group_need_between(read, column, edit):
    text = edit(saved("ids-restart.csv"))
    assert f"add --between {column}" in read(text)
    assert read(text, "--between", column)["n"] == 6


def test_repeats_are_not_taken_for_groups_and_a_slip_is_not_a_new_person(read):
    assert read(saved("ids-restart.csv").replace("group", "block"))["n"] == 3
    text = with_column("group", "aaaaabbbbb")
    assert "Participant 3 has 'a' and 'b' in the column group" in read(text, "--between", "group")


@pytest.mark.parametrize("separator", "\t ,;")
def test_rs_row_names_are_passed_over(read, separator):
    assert read(saved("row-names.tsv").replace("\t", separator))["anova"] == read(CLEAN)["anova"]


def test_a_decimal_comma_in_every_row_is_not_taken_for_row_names(read):
    header, *rows = CLEAN.splitlines()
    assert "decimal comma" in read(
        "\n".join([f"n,{header}", *(f"{n},{row},5" for n, row in enumerate(rows))])
    )


@pytest.mark.parametrize(("one", "other"), [("04", "4"), ("P04", "p4"), ("4.0", "4")])
def test_two_spellings_of_an_id_are_one_person_unless_each_is_whole(read, one, other):
    found = read(CLEAN.replace("4,0,", f"{one},0,").replace("4,100,", f"{other},100,"))
    assert (found["n"], f"{one} and {other}" in found["said"]) == (5, True)
    assert f"{one!r} and {other!r}" in read(
        CLEAN.replace("\n4,", f"\n{one},").replace("\n5,", f"\n{other},")
    )


@pytest.mark.parametrize(
    ("yes", "no"),
    [("1", "0"), ("1.0", ""), ("true", "false"), ("WAHR", "FALSCH"), ("x", ""), ("Y", "N")],
)
def test_any_usual_mark_excludes(read, yes, no):
    found = read(with_column("Excluded", [no] * 8 + [yes] * 2))
    assert (found["n"], "excluded or unfinished: 5." in found["said"]) == (4, True)


def test_a_mark_on_one_row_of_several_and_one_that_is_unclear(read):
    found = read(with_column("excluded", "0000000001"))
    assert (found["dropped"], found["mixed_model"]["n"]) == (["5"], 5)
    assert "Row 11, column excluded: 'maybe' could mean" in read(
        with_column("excluded", [*"0" * 9, "maybe"])
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--label", "lag"], "should look like"),
        (["--label", "speed=Speed"], "names speed, which no other option does"),
        (["--scale", "time_ms=5:1"], "lowest and highest"),
        (["--scale", "time_ms=0:600"], "Row 7, column time_ms: 601 is outside its --scale"),
        (["--score", "s=time_ms"], "two columns or more"),
        (["--between", "lag"], "different columns"),
        (["--staircase"], "numbers above 0"),
    ],
)
def test_an_option_that_does_not_fit_says_why(read, options, message):
    assert message in read(CLEAN, *options)


def with_levels(levels, ids="1234"):
    rows = (
        f"{who},{level},{500 + 37 * place + 11 * number * (place + 1) % 17}\n"
        for number, who in enumerate(ids)
        for place, level in enumerate(levels)
    )
    return "id,lag,time_ms\n" + "".join(rows)


@pytest.mark.parametrize(
    "levels",
    [
        ["2⁴", "10²"],
        ["2⁴", "24"],
        ["10²", "20²"],
        ["1½", "2½"],
        ["Ⅱ", "Ⅳ"],
        ["Masse", "Maße"],
        ["低（Ａ）", "高（Ｂ）"],
        ["می\u200cرود", "میرود"],
    ],
)
def test_levels_stay_as_they_were_typed(read, levels):
    assert set(read(with_levels(levels))["factors"]["lag"]) == set(levels)


def test_a_power_is_no_number_and_no_other_id_but_wide_digits_are(read):
    assert "'6²' is not a number" in read(CLEAN.replace("601", "6²"))
    assert read(with_levels("ab", ["P1", "P2", "P²", "P3"]))["n"] == 4
    wide = CLEAN.translate({narrow: narrow + 0xFEE0 for narrow in b"0123456789lag"})
    assert read(wide)["anova"] == read(CLEAN)["anova"]
    assert read(with_levels(["５０ｍｓ", "100 ms"]))["factors"]["lag"] == [50, 100]


def test_a_label_keeps_its_symbols_and_tells_levels_apart():
    assert (Labels()("δ_ms").title, Labels()("Δt").noun) == ("δ (ms)", "Δt")
    assert Label.typed("Kind", {"Masse": "mass"}).bare("Maße") == "Maße"
