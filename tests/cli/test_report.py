"""The page of results: its text by a parser, and how it behaves in Chromium."""

import html
import json
import os
import re
import subprocess
from html.parser import HTMLParser
from urllib.parse import unquote

import numpy as np
import pytest
from sample_files import fill_directory, list_visible, load, load_images, make_noise, make_two_halves, save

SPECIAL_CHARACTER_NAME = '<b>a&b "c" #1?.png'


class Page(HTMLParser):
    def __init__(self, directory):
        super().__init__()
        self.tags, self.texts, self.links = set(), [], []
        self.feed((directory / "index.html").read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href") and value[0] != "#"]

    def handle_data(self, data):
        if data.strip():
            self.texts.append(data.strip())

    def after(self, text):
        return self.texts[self.texts.index(text) + 1]


def previews(directory):
    return [
        load(directory / link) for link in dict.fromkeys(Page(directory).links) if link.startswith("index-files")
    ]


def test_the_page_has_settings_device_times_and_failures(bipole, device, tmp_path):
    source, out = fill_directory(tmp_path / "in", 8), tmp_path / "out"
    for name in (SPECIAL_CHARACTER_NAME, "it's 50%25 caf\udce9.png", "javascript:a.png"):
        save(source / name, make_two_halves())
    (source / "<i>bad.jpg").write_text("words")
    chain = ["median", "--radius", 3, "--then", "canny", "--sigma", 2.5]
    bipole(*chain, "in", "-o", "out", "--report", "--device", device, cwd=tmp_path, status=1)

    page = Page(out)
    assert not page.tags & {"b", "i"}
    assert {SPECIAL_CHARACTER_NAME, "it's 50%25 caf�.png", "Reading", "Computing", "Writing"} <= set(page.texts)
    assert [page.after(name) for name in ("radius", "sigma", "Done", "Failed")] == ["3", "2.5", "11", "1"]
    assert page.after("Device").startswith("CPU") == (device == "cpu")
    assert page.after("Failures").startswith("in/<i>bad.jpg: not a picture")
    linked = {unquote(link, errors="surrogateescape") for link in page.links}
    assert linked == {*load_images(out), *(f"index-files/{name}" for name in os.listdir(out / "index-files"))}
    assert not any(":" in link for link in page.links)


def test_a_report_covers_earlier_results_and_never_shows_stale_ones(bipole, tmp_path):
    (tmp_path / "in").mkdir()
    save(tmp_path / "in/a.png", make_two_halves())
    call = ["canny", tmp_path / "in", "-o", tmp_path / "out"]
    bipole(*call, "--report")
    bipole(*call, "--style", "black-on-white")
    bipole(*call, "--style", "black-on-white", "--report")
    save(tmp_path / "in/b.png", make_two_halves())
    assert "1 result was up to date" in bipole(*call, "--style", "black-on-white", "--report").stderr
    after, before, *others = previews(tmp_path / "out")
    assert len(others) == 2
    assert np.abs(before.astype(int) - make_two_halves()).mean() < 3
    assert after.mean() > 240


@pytest.mark.parametrize(
    "call", ["sobel --units data", "segment --result labels", "canny --style transparent", "calibrate --gain 900"]
)
def test_any_result_has_a_preview_that_shows_it(bipole, tmp_path, call):
    source = save(tmp_path / "wide.png", make_two_halves(2500, 30))
    bipole(*call.split(), source, "-o", f"{tmp_path}/out/", "--report")
    for preview in previews(tmp_path / "out"):
        assert preview.shape[:2] == (10, 834)
        assert np.ptp(preview[5].astype(int), axis=0).max() > 50


def test_someone_elses_page_is_replaced_only_on_request(bipole, assert_fails, image_file, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/index.html").write_text("<h1>Mine</h1>")
    assert "no report of Bipole's" in assert_fails("median", image_file, "-o", "out", "--report")
    bipole("median", image_file, "-o", tmp_path / "out", "--report", "--overwrite")
    assert "picture.png" in Page(tmp_path / "out").texts


def test_the_models_stages_are_shown(bipole, image_file, device, tmp_path):
    bipole("stages", image_file, "-o", f"{tmp_path}/out/", "--report", "--device", device)
    stages = set(list_visible(tmp_path / "out")) - {"index.html", "index-files", "picture.png"}
    shown = re.findall(r'<img [^>]*src="([^"]+)"', (tmp_path / "out/index.html").read_text())
    assert len(stages) > 5
    assert set(shown) == stages


def test_the_score_is_known_for_a_drawing(bipole, tmp_path):
    """Canny finds the one border of each image. It matches the ground truth in the first, not in the second."""
    for directory in ("in", "truth"):
        (tmp_path / directory).mkdir()
    for name, border in (("right", 100), ("wrong", 50), ("unknown", None)):
        save(tmp_path / f"in/{name}.png", make_two_halves(200, 150))
        if border:
            save(
                tmp_path / f"truth/{name}-1.png", np.tile(1 + (np.arange(200) >= border), (150, 1)).astype("uint8")
            )
    call = ["canny", "in", "-o", "out", "--truth", "truth"]
    finished = bipole(*call, cwd=tmp_path)
    assert finished.stdout.endswith("out/index.html: ODS 0.5000 OIS 0.5000\n")
    assert "unknown.png: not scored" in finished.stderr
    assert Page(tmp_path / "out").after("ODS") == "0.5000"
    assert "<polyline points='500,500 " in (tmp_path / "out/index.html").read_text()

    (tmp_path / "truth/right-1.png").rename(tmp_path / "truth/wrong-1.png")
    assert "ODS 1.0000" in bipole(*call, cwd=tmp_path).stdout
    save(tmp_path / "truth/right-1.png", make_noise(9, 9))
    assert "right-1.png: a segmentation must be" in bipole(*call, cwd=tmp_path, status=1).stderr


PROBE = """<script>onload = async () => {
  const view = document.querySelector('article:target'), [before, after] = view.querySelectorAll('img');
  const slider = view.querySelector('input'), clip = () => getComputedStyle(after).clipPath, clips = [clip()];
  slider.value = 20;
  slider.dispatchEvent(new Event('input', {bubbles: true}));
  document.title = JSON.stringify({
    names: [view.querySelector('h2').innerText, document.querySelector('.card').innerText],
    widths: [before, after, document.querySelector('.card img'), result].map(image => image.naturalWidth),
    clips: [...clips, clip()],
    shown: [...document.querySelectorAll('article')].map(article => article.checkVisibility())});
};
const result = new Image();
result.src = document.querySelector('.line a').href;
document.querySelectorAll('img').forEach(image => image.loading = 'eager');
</script>"""


def test_the_page_works_in_chromium(needs, bipole, tmp_path):
    chromium = [
        needs("chromium"),
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        f"--user-data-dir={tmp_path}/profile",
    ]
    offline = ["--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
    sources = [save(tmp_path / name, make_two_halves()) for name in (SPECIAL_CHARACTER_NAME, "other.png")]
    bipole("contours", *sources, "-o", tmp_path / "out", "--report")
    probe = tmp_path / "out/probe.html"
    probe.write_text((tmp_path / "out/index.html").read_text() + PROBE)

    call = [*chromium, *offline, "--dump-dom", probe.as_uri() + "#1"]
    tree = subprocess.run(call, capture_output=True, text=True, timeout=300, check=True).stdout
    assert json.loads(html.unescape(re.search("<title>(.*?)</title>", tree)[1])) == {
        "names": [SPECIAL_CHARACTER_NAME] * 2,
        "widths": [64] * 4,
        "clips": ["inset(0px 0px 0px 50%)", "inset(0px 0px 0px 20%)"],
        "shown": [True, False],
    }
