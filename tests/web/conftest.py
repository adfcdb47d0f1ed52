import time
from html.parser import HTMLParser

import pytest

from qsdb.web.app import create_app


def address_of(response):
    return response.request.url.removeprefix("http://localhost")


class Page(HTMLParser):
    """A response's text as a reader sees it, its tags, and the addresses in it."""

    def __init__(self, response):
        super().__init__()
        self.status, self.address = response.status_code, address_of(response)
        self.pieces, self.tags, self.links, self.sources = [], [], [], []
        self.feed(response.text)
        self.text = " ".join("".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        for name, value in attributes:
            if name in ("href", "src", "data-scene") and not value.startswith(("#", "data:")):
                self.links.append(self.address.partition("?")[0] + value if value.startswith("?") else value)

    def handle_data(self, data):
        self.pieces.append(data)
        if self.lasttag == "pre" and data.strip():
            self.sources.append(data)


class Explorer:
    def __init__(self, db, uploads, **options):
        self.app = create_app(db, uploads, **options)
        self.client = self.app.test_client()

    def get(self, address, **arguments):
        """The response, once any long work is done."""
        response = self.client.get(address, query_string=arguments or None, follow_redirects=True)
        deadline = time.monotonic() + 300
        while response.status_code == 202 and time.monotonic() < deadline:
            response = self.client.get(address_of(response))
        return response

    def page(self, address, **arguments):
        return Page(self.get(address, **arguments))

    def upload(self, file, name, **fields):
        response = self.client.post("/upload", data={"file": (file, name), **fields})
        return self.page(response.location) if response.status_code == 303 else Page(response)


@pytest.fixture
def explore(tmp_path_factory):
    return lambda db, **options: Explorer(db, tmp_path_factory.mktemp("uploads"), **options)


@pytest.fixture(scope="session")
def explorer(sample_db, tmp_path_factory):
    return Explorer(sample_db, tmp_path_factory.mktemp("uploads"))
