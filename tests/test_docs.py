"""Every link in the manual, and every page of it that the source names, leads somewhere."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PARTS = ("start", "guides", "reference", "internals")
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def tokens(page):
    return MarkdownIt("js-default").parse(page.read_text("utf-8"))


def anchors(page):
    """The page's headings, as GitHub names them in a link."""
    found = tokens(page)
    titles = (found[at + 1].content for at, each in enumerate(found) if each.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    targets = (each.attrs.get("href") or each.attrs.get("src") for each in inline)
    return [target for target in targets if target and not re.match(r"\w+:", target)]


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def broken_links(page):
    return [link for link in links(page) if not resolves(link, page)]


def test_every_link_and_anchor_resolves():
    broken = [f"{page.relative_to(ROOT)}: {link}" for page in PAGES for link in broken_links(page)]
    assert broken == []


def test_a_missing_page_picture_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# Fitts' `law`\n\n```sh\n# comment\n```\n\n"
        "[a](#fitts-law) [b](page.md#comment) [c](gone.md) ![d](gone.png)",
        "utf-8",
    )
    assert broken_links(page) == ["page.md#comment", "gone.md", "gone.png"]


def test_each_parts_index_lists_all_of_its_pages():
    for part in PARTS:
        index = ROOT / "docs" / part / "README.md"
        assert {page.name for page in index.parent.glob("*.md")} <= {index.name, *links(index)}


def test_every_page_that_the_source_names_exists():
    named = {
        name
        for folder in ("drizzle", "study_app", "scripts", "migrations")
        for file in (ROOT / folder).rglob("*")
        if file.suffix in {".py", ".js", ".ts", ".html", ".toml", ".R"}
        for name in re.findall(r"\bdocs/[\w/-]+\.\w+", file.read_text("utf-8"))
    }
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []
