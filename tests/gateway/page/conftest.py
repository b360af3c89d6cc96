import pytest
from tests.gateway.page.browser import DESKTOP, Browser
from tests.servers import Keys, Server

from treegraft import Treegraft


class School:
    """A server with keys, so that each test has a project of its own."""

    def __init__(self, server, keys, browser):
        self.server, self.keys, self.browser = server, keys, browser

    def client(self, project):
        return Treegraft(self.server.address, api_key=self.keys.add(project, "manage"))

    def visit(self, project, view="", *, role="use", size=DESKTOP):
        key = self.keys.add(project, role)
        self.browser.open(f"{self.server.url}/healthz")
        self.browser.run("sessionStorage.clear()")
        self.browser.open(f"{self.server.url}/#{view}", size)
        self.browser.paste("Access key", key)
        self.browser.click("Sign in")
        return self.browser


@pytest.fixture(scope="package")
def browser(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("browser")) as running:
        yield running


@pytest.fixture(scope="package")
def school(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("school")
    keys = Keys(folder)
    keys.add("office", "manage")
    with Server(folder, keys=keys.file) as server:
        server.wait_for("Ready")
        yield School(server, keys, browser)
