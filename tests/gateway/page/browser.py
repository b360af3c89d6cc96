"""Headless Firefox, driven as a teacher would: by the labels that are on the screen."""

import os
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from tests.npm import package
from tests.programs import program
from tests.servers import until

DESKTOP, PHONE = (1280, 900), (360, 740)

# The visible control with a label, in the open dialog if there is one.
FIND = """
const [label] = arguments;
const scope = document.querySelector("dialog[open]") ?? document;
const own = (e) => e.matches("a, button, summary") && e.innerText;
const named = (e) => [e.ariaLabel, e.labels?.[0]?.innerText, own(e)];
return [...scope.querySelectorAll("a, button, input, select, summary, textarea")]
  .find((e) => e.checkVisibility() && named(e).some((name) => name && name.trim() === label));
"""
IDLE = """
return !document.querySelector("[aria-busy]") || !!document.querySelector("[type=password]");
"""
AXE = """
const done = arguments[arguments.length - 1];
axe.run({ rules: { "target-size": { enabled: true } } }).then(({ violations }) =>
  done(violations.flatMap((v) => v.nodes.map((n) => `${v.id} ${n.target} ${n.failureSummary}`))));
"""


class Browser:
    def __init__(self, folder):
        self.downloads = Path(folder) / "downloads"
        self.downloads.mkdir(parents=True)
        options = webdriver.FirefoxOptions()
        options.binary_location = str(Path(program("firefox")).parent / "FirefoxApp" / "firefox")
        options.add_argument("--headless")
        options.enable_bidi = True
        preferences = {
            "browser.download.folderList": 2,
            "browser.download.dir": str(self.downloads),
            "browser.download.alwaysOpenPanel": False,
            # With no names to look up and no proxy, Firefox calls only the server under test.
            "network.dns.disabled": True,
            "network.proxy.type": 0,
        }
        for name, value in preferences.items():
            options.set_preference(name, value)
        # conda-forge's Firefox takes these from the system, which may not have them.
        libraries = [Path(program(name)).parents[1] / "lib" for name in ("gtk3", "alsa-lib")]
        environment = {"LD_LIBRARY_PATH": os.pathsep.join(map(str, libraries)), "HOME": str(folder)}
        service = webdriver.FirefoxService(program("geckodriver"), env=os.environ | environment)
        self.driver = webdriver.Firefox(options, service)
        self.run = self.driver.execute_script

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def open(self, url, size=DESKTOP):
        self.driver.get("about:blank")
        self.resize(size)
        self.driver.get(url)
        self.settle()

    def resize(self, size):
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle,
            viewport={"width": size[0], "height": size[1]},
        )

    def settle(self):
        """Wait for the page's calls, unless it is asking for a key."""
        until(lambda: self.run(IDLE), seconds=300, pause=0.1)

    def control(self, label):
        return until(lambda: self.run(FIND, label), seconds=10)

    def click(self, label):
        control = self.control(label)
        self.run("return arguments[0].labels?.[0] ?? arguments[0]", control).click()
        self.settle()

    def paste(self, label, text):
        control = self.control(label)
        control.clear()
        control.send_keys(text)

    def choose(self, label, option):
        Select(self.control(label)).select_by_visible_text(option)
        self.settle()

    def press(self, *keys, shift=False):
        actions = webdriver.ActionChains(self.driver, duration=0)
        if shift:
            actions.key_down(Keys.SHIFT)
        actions.send_keys(*keys).key_up(Keys.SHIFT).perform()
        self.settle()

    def focused(self):
        name = "const [e] = arguments; return e.ariaLabel ?? (e.labels?.[0] ?? e).innerText"
        return self.run(name, self.driver.switch_to.active_element).strip()

    def texts(self, selector):
        found = self.driver.find_elements(By.CSS_SELECTOR, selector)
        return self.run(
            "return arguments[0].filter((e) => e.checkVisibility()).map((e) => e.innerText)", found
        )

    def problems(self):
        return list(filter(None, self.texts(".problem")))

    def downloaded(self, pattern):
        """The bytes of the one download whose name matches. The file is then removed."""

        def finished():
            files = [file for file in self.downloads.glob(pattern) if file.stat().st_size]
            return not list(self.downloads.glob("*.part")) and files

        (file,) = until(finished, seconds=30)
        content = file.read_bytes()
        file.unlink()
        return content

    def faults(self):
        """What axe finds, and whether the page is wider than the screen."""
        if not self.run("return !!window.axe"):
            self.run((package("axe-core") / "axe.min.js").read_text(encoding="utf-8"))
        root = "document.documentElement"
        wide = self.run(f"return {root}.scrollWidth > {root}.clientWidth")
        return self.driver.execute_async_script(AXE) + ["it scrolls sideways"] * wide
