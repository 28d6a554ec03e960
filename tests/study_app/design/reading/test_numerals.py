import pytest
from hypothesis import given
from hypothesis import strategies as st

from study_app.design.questions.types.slider import SliderQuestion
from study_app.design.wording.numerals import range_in_words, read_number, to_type
from study_app.workflow.codes import bare_code


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("0,125", 0.125), ("0.125", 0.125), (",5", 0.5), ("1234,567", 1234.567), ("−2.50", -2.5)],
)
def test_a_number_with_one_meaning_is_read(typed, meant):
    assert read_number(typed) == meant


@pytest.mark.parametrize(
    ("typed", "large", "small"),
    [("1.000", "1000", "1"), ("1,234", "1234", "1,2340"), ("-12.500", "-12500", "-12.5")],
)
def test_a_number_with_two_meanings_is_refused_with_a_way_to_write_each(typed, large, small):
    with pytest.raises(ValueError, match=rf"write {large}\. .* write {small}\.$"):
        read_number(typed)
    assert read_number(large) == pytest.approx(1000 * read_number(small))


@given(st.floats(-1e14, 1e14) | st.integers(-99_999, 99_999).map(lambda n: n / 1000))
def test_every_limit_can_be_typed_as_it_is_printed(limit):
    assert read_number(to_type(limit)) == limit


def test_limits_have_no_exponent_and_lose_no_digit():
    assert range_in_words(1e-5, 1e6) == "from 0.00001 to 1000000"
    assert range_in_words(None, 1234567.5) == "of at most 1234567.5"
    assert range_in_words(0, None) == "of at least 0"


def test_any_scripts_decimal_digits_are_read_and_no_other_numerals():
    meant = {"١٢": 12, "۱۲": 12, "१२": 12, "１２．５": 12.5, "\u200f-٣": -3, "١٫٢٣٤": 1.234}
    assert {typed: read_number(typed) for typed in meant} == meant
    for typed in ("²", "1²", "①", "½", "Ⅻ", "十二", "١٬٢٣٤", "١.٢٣٤"):
        with pytest.raises(ValueError, match=r"give a number|two ways"):
            read_number(typed)
    assert bare_code("ａｂ٢۳४-ｃ５") == "AB234C5"


def test_a_slider_reads_what_a_browser_sends_and_what_a_person_types():
    slider = SliderQuestion(name="", text="", max=2000, step=0.125)
    assert [slider.read([each]) for each in ("1.125", "١٫٥", "1,5")] == [1.125, 1.5, 1.5]
    for typed in ("1.000", "1,000", "1_0"):
        with pytest.raises(ValueError, match="in steps of"):
            slider.read([typed])
