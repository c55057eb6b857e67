import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="module")
def browser():
    from tests.browser import chromium  # here and below, so that the core's tests need no Playwright

    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server():
    from tests.browser import serve

    with serve() as server:
        yield server


@pytest.fixture
def visit(browser, server):
    from tests.browser import Visitor

    visitors = []

    def open_page(query="", **more):
        visitors.append(Visitor(browser, **more))
        return visitors[-1].open(server.url + query)

    yield open_page
    for visitor in visitors:
        crashes = visitor.page.get_by_test_id("stException").all_inner_texts()
        visitor.page.close()
        assert visitor.errors == crashes == []
