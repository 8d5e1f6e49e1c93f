"""Each study runs by one command, and draws its plot."""

import json
import re
import tomllib

import pytest


def charts(page):
    """Each picture's title and subtitle, with the names of its lines."""
    found = re.findall(r"<figure[^>]*><figcaption>(.*?)<small>(.*?)</small>(.*?)</figure>", page, re.S)
    return [
        (f"{title}; {subtitle}", re.findall(r"</svg>([^<]+)</li>", rest)) for title, subtitle, rest in found
    ]


@pytest.mark.parametrize(
    ("study", "caption", "lines"),
    [
        ("ladder", "The tuning ladder; gpu.ladder", ["gpu0/node0", "gpu0/node1", "gpu0/dax-A", "gpu0/node2"]),
        ("matrix", "gpu.p2p.write, GB/s", []),
        ("stream", "on all sockets at once; cpu.all.triad", ["pinned", "unpinned"]),
        ("stream", "cpu.all.scale, a stroke for each sample", []),
        ("placement", "gpu.subset.h2d", ["gpu0/local", "gpu0+gpu1/remote", "gpu0+gpu1+gpu2+gpu3/local"]),
        ("rdma", "rdma.block.rand.mix, blocks of 4 KiB", ["nic0 to far node0", "nic0 to far dax@"]),
        ("rdma", "latency; rdma.block.seq.flush", ["node0, mean", "node0, p99.9", "node0, p99.99"]),
    ],
)
def test_a_study_of_the_modelled_server_draws_its_plot(lanecheck, tool, tmp_path, study, caption, lines):
    report = tool("modelled_report", "cluster", tmp_path, 1, 1, study).stdout.strip()
    page = lanecheck("render", report, "--format", "html").stdout
    assert "<h1>PASS</h1>" in page
    drawn = [names for title, names in charts(page) if caption in title]
    assert drawn
    assert [it for it in lines if not any(it in name for names in drawn for name in names)] == []


def test_stream_keeps_every_sample_and_the_report_holds_its_profile(lanecheck, tmp_path):
    lanecheck("run", "--profile", "stream", "--only", "cpu.all.triad/*pinned/1", "--out", tmp_path)
    report = json.loads((tmp_path / "report.json").read_text())
    assert [it["point"] for it in report["results"]][:2] == ["pinned/1", "unpinned/1"]
    for result in report["results"]:
        assert len(result["values"]) == result["samples"] >= 50
        assert min(result["values"]) == result["min"]
    assert tomllib.loads(report["run"]["profile_contents"])["keep_samples"] == ["cpu.all.*"]
    assert "a stroke for each sample" in (tmp_path / "report.html").read_text()
