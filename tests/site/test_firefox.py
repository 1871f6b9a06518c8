"""The formulas in Firefox, which lays out MathML in its own way.

Playwright cannot drive a Firefox that it did not build, so a page on localhost measures the site
in a frame and posts what it finds.
"""

import json
import queue
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

pytestmark = pytest.mark.xdist_group("site")

NO_NETWORK = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,",
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "app.normandy.enabled": False,
}
MEASURE = """<!DOCTYPE html><meta charset="utf-8">
<iframe src="floats.html" width="390" height="800" style="border: 0"></iframe>
<script>
onload = async () => {
  const page = frames[0].document, all = (query) => [...page.querySelectorAll(query)];
  const box = (element) => element.getBoundingClientRect();
  await page.fonts.ready;
  for (const _ of "abc") await new Promise(requestAnimationFrame);
  const cut = all(".formula").filter((each) => each.scrollWidth > each.clientWidth + 1);
  const drawn = (query) => all(query).filter((each) => box(each.children[1]).width > 0);
  const middle = (element) => box(element).top + box(element).bottom;
  const below = (each) => middle(each.children[1]) > middle(each.children[0]);
  const found = {
    width: page.documentElement.scrollWidth,
    font: [...page.fonts].map((font) => font.status),
    errors: all("merror").length,
    cut: cut.map((each) => each.parentElement.matches(".more-right")),
    lowered: drawn("msub, munder").map(below),
    raised: drawn("msup").map((each) => !below(each)),
    circles: all("math > mrow > mo").filter((each) => /[⊕⊗]/.test(each.textContent)).map(
      (each) => box(each).height < 1.13 * parseFloat(frames[0].getComputedStyle(each).fontSize)),
    clipped: all(".formula").filter((each) => each.scrollHeight > each.clientHeight + 1).length,
  };
  fetch("found", { method: "POST", body: JSON.stringify(found) });
};
</script>"""


@pytest.fixture
def found(site, tmp_path):
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    if firefox is None:
        pytest.skip("Firefox is not installed")
    answers = queue.Queue()

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            answers.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    folder = shutil.copytree(site, tmp_path / "site")
    (folder / "measure.html").write_text(MEASURE, "utf-8")
    settings = (f'user_pref("{key}", {json.dumps(value)});\n' for key, value in NO_NETWORK.items())
    (tmp_path / "user.js").write_text("".join(settings), "utf-8")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/measure.html"
        with subprocess.Popen([firefox, "--headless", "--profile", tmp_path, address]) as browser:
            try:
                return answers.get(timeout=180)
            finally:
                browser.terminate()
                server.shutdown()


def test_formulas_are_typeset_whole_on_a_phone(found):
    assert found["width"] <= 390 and found["font"] == ["loaded"]
    assert found["errors"] == found["clipped"] == 0
    assert set(found["cut"]) == set(found["lowered"]) == set(found["raised"]) == {True}
    assert set(found["circles"]) == {True}, "⊕ must not be as large as ⨁"
