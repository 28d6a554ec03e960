"""The methods paragraph, from the stored settings."""

from collections.abc import Collection, Iterable
from importlib import metadata

from study_app.analysis.from_study import StudyData, expected_rtt_ms
from study_app.analysis.report.document import show
from study_app.analysis.report.figures import BARS


def _listed(items: Iterable[object]) -> str:
    *most, last = list(dict.fromkeys(str(item) for item in items if item is not None)) or ["none"]
    return f"{', '.join(most)} and {last}" if most else last


def procedure(data: StudyData, analysed: Collection[str]) -> str:
    study, played = data.study, data.played
    game, design = study.settings.game, study.settings.design
    people = [row for row in data.participants if row["participant"] in analysed]
    factors = (
        f"{name} ({', '.join(map(show, levels))})" for name, levels in design.factors.items()
    )
    options = [f"{k} {show(v)}" for k, v in game.options.items() if k not in design.factors]
    scales = [
        f"{each.name} from {each.points[0]} to {each.points[-1]}"
        for each in study.questions["session"]
        if each.type == "scale"
    ]
    errors = [
        abs(r["rtt_p50_ms"] - expected_rtt_ms(r)) for r in played if r["rtt_p50_ms"] is not None
    ]
    practice = f"After up to {game.practice_seconds:g} s of practice without added latency, each"
    check = study.settings.check
    on_top = check and study.settings.network.latency == "added"
    sentences = [
        f"{len(people)} {'' if data.kind == 'real' else f'{data.kind} '}participants played "
        f"{game.name}{f' ({_listed(options)})' if options else ''}, in a within-participant design "
        f"with the factors {_listed(factors)}.",
        f"{practice if game.practice_seconds else 'Each'} played {study.session_count} sessions of up "
        f"to {game.session_seconds:g} s, blind to the conditions, in "
        + ("an order from a Williams square." if design.order == "williams" else "a random order."),
        scales and f"After each session they rated {_listed(scales)}.",
        "Bots played in virtual time."
        if played and all(row["backend"] == "virtual" for row in played)
        else f"Latency was added as round-trip time by the {_listed(row['backend'] for row in played)} "
        "back end, and measured by a probe on a second path with the same delay."
        if study.settings.external
        else f"The {game.client} client was used, with {_listed(sorted(study.streaming_modes))} "
        f"streaming at 30 frames a second. Latency was added as round-trip time, half in each "
        f"direction, by the {_listed(row['backend'] for row in played)} back end.",
        check
        and f"Participants needed {check.min_frame_rate_fps:g} frames a second and a round trip of "
        f"their own of at most {check.max_rtt_ms:g} ms, which was measured before each game and "
        + ("came on top of the condition." if on_top else "counted towards the condition."),
        errors
        and f"Each session's median round trip was within {max(errors):.1f} ms of its condition"
        + (" plus the participant's own." if on_top else "."),
        f"The study ran on Drizzle Study {_listed(row['software'] for row in people)}, with study "
        f"version {_listed(row['study_version'] for row in people)} and consent text "
        f"{_listed(row['consent_version'] for row in people)}.",
    ]
    return " ".join(str(sentence) for sentence in sentences if sentence)


def statistics(bars: str) -> str:
    versions = (f"{name} {metadata.version(name)}" for name in ("drizzle-study", "SciPy", "NumPy"))
    return (
        "Repetitions were averaged, and each outcome was analysed for the participants who had it in "
        "every condition. We used repeated-measures ANOVA, always with the Greenhouse-Geisser "
        "correction. Levels were compared by paired t tests or, for ratings, by exact Wilcoxon "
        "signed-rank tests that allow for ties and drop zero differences, with Holm's correction for "
        f"each factor. Error bars are {BARS[bars][1]}. No outlier was removed. The analysis ran on "
        f"{_listed(versions)}."
    )
