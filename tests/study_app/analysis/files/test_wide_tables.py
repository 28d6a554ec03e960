import re

import pytest

from tests.support.tables import command_in, levels, means, read, refusal, save

ROWS = "1,410,470,560 / 2,380,455,500 / 3,450,490,590 / 4,400,480,530 / 5,435,505,545"
RIGHT = (5, [415, 480, 545])


@pytest.mark.parametrize(
    ("header", "pattern", "outcome", "found"),
    [
        ("time_0,time_100,time_200", "time_{lag}", "time", [0, 100, 200]),
        ("Time 0,Time 50,Time 100", "time_{lag}", "time", [0, 50, 100]),
        ("rt_0ms,rt_50ms,rt_100ms", "rt_{lag}", "rt", [0, 50, 100]),
        ("rt_0ms,rt_50ms,rt_100ms", "rt_{lag}ms", "rt", [0, 50, 100]),
        ("0,50,100", "{lag}", "value", [0, 50, 100]),
        ("lag0_rt,lag50_rt,lag100_rt", "lag{lag}_rt", "rt", [0, 50, 100]),
        ("t_-5,t_0.5,t_5", "t_{lag}", "t", [-5, 0.5, 5]),
        ("t_none,t_50ms,t_100ms", "t_{lag}", "t", [0, 50, 100]),
        ("t_pad,t_touch_pen,t_mouse", "t_{lag}", "t", ["pad", "touch_pen", "mouse"]),
        ("$t%_0,$t%_1,$t%_2", "?t?_{lag}", "t", [0, 1, 2]),
    ],
)
def test_a_pattern_and_the_advice_read_a_wide_table(header, pattern, outcome, found):
    save("my table.csv", f"Results,,, / id,{header} / {ROWS}")
    dataset = read(f"'my table.csv' --wide '{pattern}'")
    assert (means(dataset), levels(dataset)) == ({outcome: RIGHT}, {"lag": found})
    for options in ("", f"--subject id --within lag --outcome {outcome}", "--wide 'x{lag}x'"):
        command = command_in(refusal(f"'my table.csv' {options}"))
        # Only these mean the same in a POSIX shell, cmd and PowerShell.
        assert re.fullmatch(r'(([\w.-]+|"[^"$`%!\\]+") ?)+', command)
        advised = read(command)
        assert (*means(advised).values(), *levels(advised).values()) == (RIGHT, found)


def test_several_factors_and_outcomes_with_every_other_option():
    save(
        "a.csv",
        "id;team;arm;fun_100_on;fun_0_off;fun_0_on;fun_100_off;t_0_off;t_0_on;t_100_off;t_100_on / "
        "a;1;x;4;1;2;3;1,5;2;3;4 / b;1;x;6;3;4;;2,5;2;3;-99 / c;2;y;7;1;2;3;3;2;3;5 / d;2;y;5;1;2;3;4;2;3;4",
    )
    wide = "a.csv --wide fun_{lag}_{warp} --wide t_{lag}_{warp} --missing -99"
    assert means(read(wide)) == {"fun": (4, [1.5, 2.5, 3, 5.5]), "t": (4, [2.75, 2, 3, 4.3333])}
    found = read(
        f"{wide} --subject id --within warp --between arm --party team --outcome fun "
        "--label 'lag=Lag (ms)' --scale fun=1:7"
    )
    [fun] = found.outcomes
    assert (found.subjects, found.between, fun.limits) == (["1", "2"], ["arm"], (1, 7))
    assert [each.label.title for each in found.factors] == ["Arm", "Warp", "Lag (ms)"]
    assert "Row 3, column t_100_on: -99" in refusal(wide.removesuffix(" --missing -99"))
    advised = read(command_in(refusal("a.csv --within warp --within lag --missing -99")))
    assert levels(advised) == {"lag": [0, 100], "warp": [False, True]}
    assert means(advised) == means(read(wide))


def test_a_stray_column_is_never_a_silent_level():
    save("a.csv", "id,t_0,t_100,t_mean,t_sd_0 / 1,10,20,15,3 / 2,12,24,18,4")
    found = read("a.csv --wide t_{lag}")
    assert means(found) == {"t": (2, [11, 22])} and "t_mean, t_sd_0" in found.notes[0]
    save("a.csv", "id,t_0,t_100,t_zone / 1,10,20,15 / 2,12,24,18")
    [pattern] = re.findall('use (--wide "[^"]+")', refusal("a.csv --wide t_{lag}"))
    for command in (f"a.csv {pattern}", command_in(refusal("a.csv"))):
        assert means(read(command)) == {"t": (2, [11, 22])}
    assert means(read("a.csv --wide t_{lag=0,100,zone}")) == {"t": (2, [11, 22, 16.5])}


@pytest.mark.parametrize(
    ("header", "options", "cause"),
    [
        ("t_0,t_1,x", "--wide u_{lag}", "matches no column"),
        ("t_0,u_1,x", "--wide t_{lag}", "matches only the column t_0"),
        ("t_0,t_1,x", "--wide t_0", "in braces"),
        ("t_0,t_1,x", "--wide t_{a}{b}", "something between"),
        ("t_0,t_1,t_1.0", "--wide t_{lag}", "t_1 and t_1.0 are of the same condition"),
        ("t_a_b_c,t_a_d,x", "--wide t_{x}_{y}", "x could be 'a' or 'a_b'"),
        ("t_0,t_1,x", "--wide t_{lag} --wide u_{size}", "different factors"),
        ("t_0,t_1,x", "--wide t_{lag} --outcome rt", "no column 'rt'"),
    ],
)
def test_a_pattern_that_does_not_fit_is_refused(header, options, cause):
    save("a.csv", f"id,{header} / {ROWS}")
    assert cause in refusal(f"a.csv {options}")


def test_rows_are_people_unless_their_ids_deny_it():
    save("a.csv", "t_0,t_1 / 1.5,2 / 2.5,4")
    save("b.csv", "t_1,t_0 / 6,3.5 / 8,4.5")
    assert means(read("*.csv --wide t_{lag}")) == {"t": (4, [3, 5])}
    save("a.csv", "id,day,t_0,t_1 / 1,1,1.5,2 / 1,2,2.5,4 / 2,1,3,4 / 2,2,4,5")
    assert "add --subject id" in refusal("a.csv --wide t_{lag}")
    found = read("a.csv --wide t_{lag} --subject id --within day")
    assert means(found) == {"t": (2, [2.25, 3, 3.25, 4.5])}


def test_levels_of_several_words_follow_a_number():
    save("a.csv", "t_0_no_warp,t_0_warp,t_9_no_warp,t_9_warp / 1.5,2,3,4")
    for command in ("a.csv --wide t_{a}_{b}", command_in(refusal("a.csv --within a --within b"))):
        assert levels(read(command)) == {"a": [0, 9], "b": ["no_warp", "warp"]}


def test_means_under_the_table_are_nobody():
    save("a.csv", f"name,t_0,t_1,t_2 / {ROWS.replace('5,435', 'SD,435')}")
    assert means(read("a.csv --wide t_{lag}")) == {"t": RIGHT}
    save("a.csv", f"name,t_0,t_1,t_2 / {ROWS} / Mean:,415,480,545 / SD,28,19,34")
    for more in ("", "--subject name"):
        assert means(read(f"a.csv --wide t_{{lag}} {more}")) == {"t": RIGHT}
    save("a.csv", "id,lag,t / 1,0,1.5 / 1,5,2 / 2,0,2.5 / 2,5,4 / Total,10,10")
    assert means(read("a.csv --subject id --within lag --outcome t")) == {"t": (2, [2, 3])}
    save("a.csv", "skill,t_0,t_1 / low,1.5,2 / low,2.5,4 / average,2,3")
    assert means(read("a.csv --wide t_{lag}")) == {"t": (3, [2, 3])}
    save("a.csv", f"id,t_0,t_1,t_2 / {ROWS} / ,415,480,545")
    assert "Row 7, column id: it is empty" in refusal("a.csv --wide t_{lag}")


def test_a_column_of_words_is_not_advised_away_as_missing():
    save("a.csv", "id,hand,pad,pen / 1,left,4,5 / 2,right,3,6 / 3,left,2,2")
    message = refusal("a.csv --wide {device}")
    assert "column hand" in message and "--missing" not in message
    assert '--wide "{device=A,B}"' in refusal("a.csv --subject id --within device --outcome t")


def test_an_empty_column_is_still_a_condition():
    save("a.csv", "id,t_0,t_1,t_2 / 1,1.5,2, / 2,2.5,4,")
    assert levels(read("a.csv --wide t_{lag}")) == {"lag": [0, 1, 2]}


def test_our_export_says_where_its_names_divide_and_what_cannot_be_taken_apart():
    ends = [f"_my_mode_{mode}_gain_{gain}" for mode in ("fast_a", "fast_b") for gain in (0.25, 1)]
    spread = ",".join(name + end for name in ("score", "sessions", "unlike_seats") for end in ends)
    text = (
        f"participant,kind,participant_status,excluded,{spread},within_factors / "
        "P1,real,finished,false,11,12,13,14,2,2,2,2,1,1,1,1,{my_mode}{gain}"
    )
    save("a.csv", text)
    found = read(command := command_in(refusal("a.csv")))
    assert levels(found) == {"my_mode": ["fast_a", "fast_b"], "gain": [0.25, 1]}
    assert means(found) == {"score": (1, [11, 12, 13, 14])}
    for cells, points in (("1.5,2,3,4.5", range(1, 6)), ("1.2,2,3,4", None), ("0,0.5,1,1", None)):
        save("a.csv", text.replace("11,12,13,14", cells))  # Each is the mean of two sessions.
        assert read(command).outcomes[0].points == points
    for old, new in (("1,{", "1.5,{"), (",11,", ",Yes;No,")):
        save("a.csv", text.replace(old, new))
        assert "is of several sessions" in refusal(command)


def test_a_long_table_is_not_taken_for_a_wide_one():
    save("a.csv", "id,lag,q1,q2 / 1,0,3,4 / 1,100,2,2 / 2,0,5,4 / 2,100,1,2")
    assert "--wide" not in refusal("a.csv") + refusal("a.csv --subject id --within lg --outcome q1")
