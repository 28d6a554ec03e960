import pytest

from study_app.design.compiling.studyfile import load_plan
from tests.support.studies import run, write_study

SENTENCES = {
    "Russian": "Мы изучаем, как задержка сети влияет на игру. Участие добровольное, и вы можете "
    "отказаться в любое время без объяснения причин.",
    "Polish": "Badamy, jak opóźnienie sieci wpływa na grę. Udział jest dobrowolny i można "
    "zrezygnować w każdej chwili bez podania przyczyny. Dziękujemy za udział.",
    "Japanese": "この研究では、ネットワークの遅延がゲームに与える影響を調べます。参加は任意です。",
    "Chinese": "本研究旨在了解网络延迟对游戏的影响。参与完全自愿，您可以随时退出，无需说明理由。",
    "German": "Wir untersuchen, wie Verzögerungen das Spielgefühl ändern. Sie können jederzeit "
    "ohne Gründe aufhören. Für die „große“ Runde erhalten Sie 5 €.",
    "French": "Nous étudions l’effet du délai réseau sur le jeu. Vous êtes libre d’arrêter à tout "
    "moment, sans être pénalisé.",
    "Spanish": "¿Cómo afecta el retraso al juego? La participación es voluntaria y podrá "
    "retirarse cuando quiera. ¡Gracias, señor!",
}
ENGLISH = "We study how the network affects a game. You may stop at any time, without a reason.\n\n"
LAYOUTS = {
    "one line": lambda text: text,
    "short": lambda text: f"# Drizzle Study\n\n**1.** {text}\n\n- E-mail: lab@example.org",
    "long": lambda text: "\n\n".join(f"## {number}. Drizzle\n\n{text}" for number in range(40)),
    "after English": lambda text: ENGLISH * 8 + "\n\n".join([text] * 5),
}


def save_consent(folder, text, encoding):
    write_study(folder)
    (folder.path / "consent.md").write_bytes(text.replace("\n", "\r\n").encode(encoding))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("language", "encoding"),
    [
        ("Russian", "cp1251"),
        ("Russian", "koi8-r"),
        ("Russian", "cp866"),
        ("Polish", "cp1250"),
        ("Japanese", "shift-jis"),
        ("Chinese", "gbk"),
    ],
)
def test_check_asks_for_utf_8_in_place_of_another_code_page(folder, language, encoding, layout):
    save_consent(folder, LAYOUTS[layout](SENTENCES[language]), encoding)
    result = run("check")
    assert result.exit_code == 1
    assert "consent.md is not text in a known encoding. Save it as UTF-8." in result.stderr


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("language", "encoding"),
    [
        *((language, "utf-8") for language in SENTENCES),
        *((language, "cp1252") for language in ("German", "French", "Spanish")),
        *(("Russian", name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32")),
    ],
)
def test_unicode_and_western_consent_texts_are_read_exactly(folder, language, encoding, layout):
    save_consent(folder, text := LAYOUTS[layout](SENTENCES[language]), encoding)
    assert load_plan(folder).study.texts["consent"] == text
