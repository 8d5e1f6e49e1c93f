"""The HTML report, as Chromium lays it out."""

import html
import json
import re
import runpy
from pathlib import Path

import pytest
from rendering import Reports, hostile

SCREENS = {"desktop": (1280, 800), "phone": (375, 812)}

# The report has no script and allows none, so a page beside it holds it in frames and does the measuring.
PROBE = """<meta charset=utf-8><body><pre id=answer></pre>%s<script>
function measure(frame) {
  const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  const bottom = selector => page.querySelector(selector)?.getBoundingClientRect().bottom;
  const words = group => [...group.querySelectorAll("text")].map(text => text.textContent);
  const outside = text => {
    const a = text.getBoundingClientRect(), b = text.closest("svg").getBoundingClientRect();
    return a.width > 0 && (a.left < b.left - 1 || a.right > b.right + 1);
  };
  const too_long = text =>
    text.textContent.endsWith("…") || text.getBBox().width > text.parentNode.firstChild.getBBox().width;
  return [frame.id, {
    verdict: page.querySelector("h1").textContent,
    header: page.querySelector("header").innerText,
    first_finding_ends: bottom(".finding h3 + p"),
    width: page.documentElement.scrollWidth,
    sections: all("section").map(section => section.id),
    tags: [...new Set(all("*").map(element => element.localName))],
    attributes: [...new Set(all("*").flatMap(element => element.getAttributeNames()))],
    broken_links: all("a").filter(a => !page.getElementById(a.getAttribute("href").slice(1))).length,
    clipped: all("svg text").filter(outside).map(text => text.textContent),
    cut_links: all("#machine .rate, #machine .speed").filter(too_long).map(text => text.textContent),
    marked: all("#machine g.fail, #machine g.warn").map(words),
    failed_cells: all(".heat td.fail").map(cell => cell.textContent),
    figures: all("figcaption small").map(small => small.textContent),
  }];
}
onload = () => {
  const frames = [...document.querySelectorAll("iframe")];
  answer.textContent = JSON.stringify(Object.fromEntries(frames.map(measure)));
};
</script>"""


@pytest.fixture(scope="module")
def reports(lanecheck, tool, tmp_path_factory):
    return Reports(lanecheck, tool, tmp_path_factory.mktemp("reports"))


@pytest.fixture(scope="module")
def chromium(repo):
    return runpy.run_path(repo / "ci/browser.py")["chromium"]


@pytest.fixture(scope="module")
def seen(reports, chromium, repo):
    """What each report looks like on each screen, from one start of the browser."""
    pages = {name: reports.modelled(name) for name in ["healthy", "gpu_narrow_link", "uplink_narrow", "vm"]}
    pages["soak"] = reports.modelled("healthy", "soak")
    pages["hostile"] = hostile(reports.modelled("troubled", "quick"), repo)
    frames = ""
    for name, report in pages.items():
        (reports.folder / f"{name}.html").write_text(reports.render(report, "html"))
        for screen, (width, height) in SCREENS.items():
            frames += (
                f'<iframe id="{name} {screen}" src="{name}.html" width={width} height={height}></iframe>'
            )
    (reports.folder / "probe.html").write_text(PROBE % frames)
    dom = chromium(reports.folder / "probe.html", "--allow-file-access-from-files", "--dump-dom")
    return json.loads(html.unescape(re.search('<pre id="answer">(.*?)</pre>', dom, re.DOTALL)[1]))


@pytest.mark.parametrize("screen", SCREENS)
def test_the_first_screen_has_the_verdict_the_machine_and_the_finding(seen, reports, screen):
    page = seen[f"gpu_narrow_link {screen}"]
    assert (seen[f"healthy {screen}"]["verdict"], page["verdict"]) == ("PASS", "FAIL")
    assert reports.modelled("gpu_narrow_link")["inventory"]["system"]["serial"] in page["header"]
    assert page["first_finding_ends"] < SCREENS[screen][1]


def test_nothing_is_wider_than_the_screen_or_cut_off(seen):
    for name, page in seen.items():
        assert page["width"] <= SCREENS[name.split()[1]][0], name
        assert page["clipped"] + page["cut_links"] == [] or name.startswith("hostile"), name


def test_it_has_every_part(seen):
    page = seen["healthy desktop"]
    wanted = [
        "findings",
        "machine",
        "gpu",
        "peer",
        "cpu",
        "curves",
        "distributions",
        "configuration",
        "method",
    ]
    assert [section for section in page["sections"] if section in wanted] == wanted
    drawn = {figure.split(",")[0] for figure in page["figures"]}
    assert {
        "gpu.h2d.ce",
        "gpu.p2p.read",
        "cpu.triad",
        "gpu.sweep.h2d",
        "cpu.scaling",
        "cpu.loaded",
        "cpu.pinning",
    } <= drawn
    assert "soak" in seen["soak desktop"]["sections"]


def test_only_the_faulty_part_is_marked_and_in_words(seen, reports):
    assert seen["healthy desktop"]["marked"] == seen["healthy desktop"]["failed_cells"] == []
    for scenario in ["gpu_narrow_link", "uplink_narrow"]:
        page = seen[f"{scenario} desktop"]
        [finding] = [item for item in reports.modelled(scenario)["findings"] if item["severity"] == "fail"]
        [labels] = page["marked"]
        assert set(labels) & set(finding["part_ids"])
        assert re.fullmatch(r"Gen5 x[48] of x16", labels[0])
        assert "FAIL" in " ".join(labels)
        assert page["failed_cells"]
        assert all("FAIL" in cell for cell in page["failed_cells"])


def test_no_page_has_a_script_or_anything_to_fetch(seen):
    assert "<script id=pwn>" in seen["hostile desktop"]["header"]
    for page in seen.values():
        assert not {"script", "img", "link", "iframe", "object", "image", "use"} & set(page["tags"])
        assert not [name for name in page["attributes"] if name.startswith(("on", "src", "style"))]
        assert page["broken_links"] == 0


def test_it_prints_to_a_few_pages(reports, chromium, tmp_path):
    (tmp_path / "report.html").write_text(reports.render(reports.modelled("troubled"), "html"))
    chromium(tmp_path / "report.html", f"--print-to-pdf={tmp_path / 'report.pdf'}", "--no-pdf-header-footer")
    assert 5 <= len(re.findall(rb"/Type /Page\b", (tmp_path / "report.pdf").read_bytes())) <= 20


def test_each_fail_prints_as_one_page_for_the_vendor(lanecheck, tool, chromium, tmp_path):
    report = Path(tool("modelled_report", "troubled", tmp_path).stdout.strip())
    failures = [it for it in json.loads(report.read_text())["findings"] if it["severity"] == "fail"]
    page = tmp_path / "vendor.html"
    page.write_text(lanecheck("render", report, "--format", "vendor").stdout)
    chromium(page, f"--print-to-pdf={tmp_path / 'vendor.pdf'}", "--no-pdf-header-footer")
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "vendor.pdf").read_bytes())) == len(failures) == 3

    (narrow,) = (it for it in page.read_text().split("<article") if "link_degraded" in it)
    for fact in (
        "<td>Slot 2",
        "<td>1650000101",
        "<td>Gen5 x4",
        "<td>13.9 GB/s",
        "55.5 by physics",
        "<td>7: 55.",
    ):
        assert fact in narrow
