"""Maths, a slider and an answer, in the Firefox and the WebKit that Debian packs."""

import json
import shutil
import subprocess
import tempfile
from contextlib import closing, contextmanager

import pytest
import websocket
from selenium import webdriver

from tests.optional import need
from tests.site.finding import NUMBER_BOX, SLIDER, chapter_with, page_path

USE_THE_PAGE = f"""(async () => {{
    const one = selector => document.querySelector(selector);
    const formula = one('section > div.math .katex-html').getBoundingClientRect();
    await document.fonts.ready;
    const fonts = [...document.fonts].filter(font => font.status == 'loaded');

    const slider = one('section > figure {SLIDER}');
    const picture = slider.closest('figure').querySelector('img');
    picture.scrollIntoView({{behavior: 'instant'}});
    // Firefox refuses to decode a lazy picture that has not begun to load.
    const changed = new Promise(done => picture.addEventListener(
        'load', () => picture.currentSrc.startsWith('data:') && done()));
    slider.value = slider.value == 0 ? slider.max : 0;
    slider.dispatchEvent(new Event('input', {{bubbles: true}}));
    await changed;
    await picture.decode();

    const form = one('{NUMBER_BOX}');
    const [low, high] = JSON.parse(form.dataset.key).bands[0];
    form.elements.answer.value = `x = ${{(low + high) / 2}} forsøg`.replace('.', ',');
    form.requestSubmit();
    return JSON.stringify({{
        maths: formula.height > 10 && fonts.some(font => /KaTeX/.test(font.family)),
        picture: picture.src.slice(0, 18),
        verdict: form.querySelector('[role=status]').textContent,
    }});
}})()"""


@contextmanager
def running_firefox():
    """A WebDriver BiDi socket. Debian has no geckodriver, and Playwright needs its own
    build of Firefox."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    command = [need(program, "Firefox is not on PATH"), "--headless"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command += ["--profile", profile, "--remote-debugging-port=0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as running:
            try:
                said = next(line for line in running.stderr if "BiDi listening" in line)
                address = said.split()[-1] + "/session"
                socket = websocket.create_connection(address, 120, suppress_origin=True)
                with closing(socket):
                    yield socket
            finally:
                running.terminate()


def in_firefox(address, script):
    with running_firefox() as socket:

        def call(method, **params):
            socket.send(json.dumps({"id": 1, "method": method, "params": params}))
            reply = json.loads(socket.recv())
            assert reply["type"] == "success", reply
            return reply["result"]

        call("session.new", capabilities={})
        tab = call("browsingContext.create", type="tab")
        call("browsingContext.navigate", **tab, url=address, wait="complete")
        run = call("script.evaluate", expression=script, target=tab, awaitPromise=True)
        assert run["type"] == "success", run
        return run["result"]["value"]


def in_webkit(address, script):
    driver = need(shutil.which("WebKitWebDriver"), "webkit2gtk-driver is not installed")
    need(shutil.which("Xvfb"), "xvfb is not installed")
    from xvfbwrapper import Xvfb  # it cannot be imported on Windows

    with Xvfb(), webdriver.WebKitGTK(service=webdriver.WebKitGTKService(driver)) as tab:
        tab.get(address)
        return tab.execute_script(f"return {script}")


# Selenium's driver for WebKit calls Selenium in a way that it has deprecated.
@pytest.mark.filterwarnings("ignore:setting remote_server_addr:DeprecationWarning")
@pytest.mark.parametrize("run", [in_firefox, in_webkit])
def test_maths_a_slider_and_an_answer(site, run):
    chapter = chapter_with("section > div.math", f"section > {SLIDER}", NUMBER_BOX)
    seen = json.loads(run(site + page_path(chapter, "da"), USE_THE_PAGE))
    assert seen == {
        "maths": True,
        "picture": "data:image/svg+xml",
        "verdict": "✓ Rigtigt.",
    }
