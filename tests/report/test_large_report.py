"""A report of seven languages and six seeds, as a reader uses it."""

from itertools import pairwise

import pandas as pd
import pytest

import large_report
from large_report import LANGUAGES, MODELS, NO_PAIRS, QUESTIONS
from programs import compile_alone, is_in_sight, pdf_pages
from treelens.report.summary import answer_blocks, comparison_blocks

pytestmark = pytest.mark.end_to_end


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "report.html"
    path.write_text(large_report.page(), encoding="utf-8")
    return path


def opened(browse, report, width=1280):
    return browse(report, {"width": width, "height": 800})


def overview_link(page, row, key):
    return page.locator("#overview tbody tr").nth(row).locator("a").nth(list(QUESTIONS).index(key))


def test_comparisons_come_first_and_a_shared_sentence_is_said_once(browse, report):
    page = opened(browse, report)
    text = page.inner_text("#answer")
    order = [QUESTIONS["trees"], "A is better at trees", QUESTIONS["judge"], "weakest", "baseline"]
    assert sorted(order, key=text.index) == order
    assert text.count(NO_PAIRS) == 1 and "On trees," not in text and "Nineteen" not in text
    overview_link(page, len(MODELS), "trace").click()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert is_in_sight(page.get_by_text("Nineteen kinds"))


def test_the_summary_names_each_comparisons_question_and_says_a_shared_sentence_once():
    opening = large_report.opening()
    first, _ = comparison_blocks(opening)
    assert first.startswith(f"Compared: {QUESTIONS['trees']}\nIn Basque: A is better at trees.")
    (notice,) = (" ".join(block.split()) for block in answer_blocks(opening, only_notices=True))
    assert all(part in notice for part in (QUESTIONS["judge"], QUESTIONS["trace"], *MODELS))
    assert notice.count(NO_PAIRS) == 1 and "Nineteen" not in notice


@pytest.mark.parametrize("width", [1280, 390])
def test_a_link_leaves_its_target_its_number_and_the_titles_in_sight(browse, report, width):
    page = opened(browse, report, width)
    page.click("#every-answer > summary")
    card = page.locator(".answer[data-question='trace'] h3 a").nth(20)
    for link, key in (
        (overview_link(page, 41, "judge"), "judge"),
        (card, "trace"),
        (card, "trace"),
    ):
        link.click()
        table = page.locator(f"#{key}_table")
        assert table.locator(".clicked").inner_text() == link.get_attribute("data-score")
        for part in (
            "figcaption",
            ".clicked",
            "th:text-is('Score')",
            "tr:has(.clicked) td >> nth=0",
        ):
            assert is_in_sight(table.locator(part)), part
        assert page.evaluate("document.activeElement.id") == f"{key}_table"
    page.click("#narrowed button")
    assert table.locator("tbody tr:visible").count() == len(LANGUAGES) * len(MODELS)
    assert is_in_sight(table.locator("th:text-is('Language')"))
    assert is_in_sight(table.locator(".linked td").first)
    page.reload()
    assert is_in_sight(table.locator(".clicked"))


@pytest.mark.parametrize("width", [1280, 390])
def test_a_heads_cell_works_each_time_and_the_focus_follows(browse, report, width):
    page = opened(browse, report, width)
    in_grid = page.locator("[data-cell='heads-Welsh-B-seed2-obl']")
    for link, title in (
        (overview_link(page, 0, "heads"), "nsubj in Basque with A-seed0"),
        (in_grid, "obl in Welsh with B-seed2"),
    ):
        for follow in (link.click, lambda link=link: link.press("Enter")):
            page.evaluate("scrollTo(0, 0)")
            follow()
            assert page.inner_text("#behind h3") == title
            assert is_in_sight(page.locator("#behind h3"))
            assert is_in_sight(page.locator(".ranked td").nth(1))
            assert page.evaluate("!!document.activeElement.closest('#behind')")
        if link is in_grid and width > 800:
            assert is_in_sight(link)


def test_each_line_of_a_cell_leads_to_its_own_evidence(browse, report):
    page = opened(browse, report)
    line = page.locator("#overview").get_by_text("a further line").last
    line.click()
    assert page.inner_text("#judge_table .clicked") == line.get_attribute("data-score")
    assert is_in_sight(page.locator("#judge_table .clicked"))


def test_back_returns_to_the_cell_that_was_clicked(browse, report):
    page = opened(browse, report)
    link = overview_link(page, 30, "judge")
    link.click()
    page.go_back()
    assert is_in_sight(link)


def test_the_overview_can_be_downloaded(browse, report, tmp_path):
    page = opened(browse, report)
    for kind, name in (("TSV", "o.tsv"), ("LaTeX", "o.tex")):
        with page.expect_download() as download:
            page.click(f"#overview-files a:text('{kind}')")
        download.value.save_as(tmp_path / name)
    table = pd.read_csv(tmp_path / "o.tsv", sep="\t").set_index(["Language", "Model"])
    answer = large_report.opening().rows[-1].answers["judge"]
    assert overview_link(page, 41, "judge").inner_text() == answer.cell
    last = table.loc["Welsh", "B-seed2"]
    assert last[QUESTIONS["judge"]] == answer.cell.replace("\n", "; ")
    assert last["judge score low"] == pytest.approx(answer.marks[0].score.low, abs=0.05)
    assert table.loc[("Chinese", "A-seed0"), QUESTIONS["trace"]] == NO_PAIRS
    assert "Welsh" in pdf_pages(compile_alone(tmp_path / "o.tex"))[-1]


def test_on_a_phone_the_language_stays_and_panels_stack(browse, report):
    page = opened(browse, report, 390)
    overview_link(page, 41, "trace").scroll_into_view_if_needed()
    assert page.eval_on_selector("#overview", "table => table.parentElement.scrollLeft") > 100
    assert is_in_sight(page.locator("#overview td:text-is('Welsh')").last)
    boxes = [picture.bounding_box() for picture in page.locator("#answer img:visible").all()]
    assert len(boxes) == 1 + len(QUESTIONS)
    assert all(a["y"] + a["height"] <= b["y"] for a, b in pairwise(boxes))
    assert all(box["x"] + box["width"] <= 390 for box in boxes)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_print_has_the_answers_and_titles_on_each_page_but_no_config(browse, report, tmp_path):
    page = opened(browse, report)
    overview_link(page, 0, "judge").click()
    page.pdf(path=tmp_path / "p.pdf", format="A4")
    pages = [" ".join(text.split()) for text in pdf_pages(tmp_path / "p.pdf")]
    for mark, title in (("% right", "Family"), ("kind 0", "Comparison7")):
        holding = [text for text in pages if mark in text]
        assert len(holding) > 1 and all(title in text for text in holding)
    whole = " ".join(pages)
    assert whole.count("On trees,") == whole.count("kind 3") == len(LANGUAGES) * len(MODELS)
    assert "Nineteen kinds" in whole and "a_config_key" not in whole
    assert not page.eval_on_selector("#every-answer", "details => details.open")
