"""A real LaTeX must compile the report, whatever its users typed."""

import re
import shutil
import subprocess

import pytest

from study_app.workflow.experimenter import changes
from tests.support.studies import QUESTIONS, run, write_study

pytestmark = [
    pytest.mark.system,
    pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed"),
]

AWKWARD = r"[a] * \input{secret} & 100% $x_1^2$ #~ <|> « ą é ß Ω 2⁴ 10⁻²³ x₁ 游戏 🙂"


def compiled(path):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", path.name]
    for _ in range(2):
        done = subprocess.run(command, cwd=path.parent, capture_output=True, timeout=300)
        log = done.stdout.decode(errors="replace")
        assert done.returncode == 0, log[-2000:]
    return log


def test_the_report_and_each_table_compile_and_fit_the_page(folder, database):
    more = f"title = '{AWKWARD}'\n[labels]\nfun = '{AWKWARD}'\n[questions]\nstandard = []\n"
    more += QUESTIONS.replace('"Fun?"', f"'{AWKWARD * 4}'")
    factors = f"latency_ms = {list(range(0, 550, 50))}\naim_assist = [0, 0.3, 0.6, 1]"
    write_study(folder, factors, more, session_seconds=0.1)
    run("simulate", "--participants", 6)
    changes.exclude(database, 1, AWKWARD * 3)
    assert run("analyze", "--kind", "simulated").exit_code == 0
    report = folder.report("simulated")
    source = (report / "supplement.tex").read_text("utf-8")
    assert r"\toprule" in source and "continued" in source and r"\hline" not in source
    for name in ("report.tex", "supplement.tex"):
        assert not re.search("Overfull|undefined|too large", compiled(report / name))

    tables = [each.stem for each in report.glob("tables/*.tex") if each.read_bytes().isascii()]
    (report / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}"
        + "".join(rf"\input{{tables/{name}}}\clearpage" for name in tables)
        + r"\end{document}",
        "utf-8",
    )
    assert len(tables) > 5
    assert "Overfull" not in compiled(report / "paper.tex")
