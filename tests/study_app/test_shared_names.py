"""A game may use for itself a name that a study of visits, sites or a manual game has too."""

from study_app.analysis.study.data import read_study
from study_app.design.compiling.studyfile import load_plan
from study_app.design.statuses import Kind
from study_app.workflow.operation import current_site
from tests.support.browser_games import write_game
from tests.support.studies import exported, run, write_study


def test_a_web_games_options_keep_their_levels_beside_our_columns(folder, database):
    write_game(folder, "<script>const { before, site, age_years } = drizzle.options</script>")
    factors = 'before = [1]\nsite = ["cave"]\nage_years = [30]'
    write_study(
        folder, factors, 'site = "a"\n[questions]\nstandard = []', name="my game/index.html"
    )
    assert load_plan(folder).treatments[0].game.options["before"] == 1
    assert run("simulate", "--participants", 1).exit_code == 0

    data = read_study(database, Kind.SIMULATED)
    assert [row[data.factor_columns["site"]] for row in data.sessions] == ["cave"]
    [row] = exported("--kind", "simulated", "--anonymous")
    assert (row["game_site"], row["age_years"], "site" in row) == ("cave", "30", False)


def test_an_option_called_site_does_not_make_a_broken_file_stop_a_locked_study(folder):
    folder.study_file.write_text('title = "unclosed\n[game]\nsite = "cave"', "utf-8")
    assert current_site(folder) is None
