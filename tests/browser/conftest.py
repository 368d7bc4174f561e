"""The program's reports, opened in Chromium. A test fails on any console error, dialog or request."""

import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, sync_playwright
from study import COHORT, REST, oncograph, write_study

QUIET = (
    "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
)


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert path, "install Chromium, or name it in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET.split())


@pytest.fixture(scope="session")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The study, with a whole run in `whole`."""
    folder = tmp_path_factory.mktemp("study")
    write_study(folder)
    oncograph(folder, "run", *COHORT, *REST, "--out", "whole")
    return folder


@pytest.fixture
def visit(browser: Browser, folder: Path) -> Iterator[Callable[[str], Page]]:
    """Opens the report of some results."""
    context = browser.new_context(viewport={"width": 1366, "height": 768}, offline=True)
    context.set_default_timeout(10_000)
    faults: list[str] = []

    def open_report(results: str) -> Page:
        page, address = context.new_page(), (folder / results / "report.html").as_uri()
        allowed = (address, "data:", "blob:")
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: faults.append(f"dialog: {dialog.message}"))
        page.on(
            "request", lambda request: None if request.url.startswith(allowed) else faults.append(request.url)
        )
        page.goto(address)
        return page

    yield open_report
    injected = sum(page.locator("#injected").count() for page in context.pages)
    context.close()
    assert (faults, injected) == ([], 0)


@pytest.fixture
def page(visit: Callable[[str], Page]) -> Page:
    return visit("whole")
