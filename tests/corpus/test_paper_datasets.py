import hashlib
import json
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from corpus import load_dataset, paper_datasets
from corpus.errors import InputError

FILES = {
    "atis_train.csv": "".join(f"atis_flight,flight {i}\n" for i in range(600)),
    "atis_valid.csv": "".join(f'atis_airfare,"fare, {i}"\n' for i in range(250)),
    "atis_test.csv": f"atis_flight,FLIGHT  1 \natis_airfare,{'x' * 200}\n",
}


@pytest.fixture
def upstream(monkeypatch, tmp_path):
    """A server on the loopback interface in place of the pinned commit; yields what it serves."""
    served = dict(FILES)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            content = served.get(self.path.removeprefix("/atis/"))
            self.send_response(200 if content else 404)
            self.end_headers()
            self.wfile.write((content or "").encode())

    sums = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in FILES.items()}
    monkeypatch.setattr(paper_datasets, "_SHA256", sums)
    monkeypatch.setenv("CROWDVEIL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setattr(paper_datasets, "_UPSTREAM", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield served
        server.shutdown()


def check_splits(dataset, yes, no):
    assert Counter(record.gold for record in dataset.crowd) == {"yes": yes, "no": no}
    assert max(len(record.text) for record in dataset.crowd) < 200
    everything = [*dataset.crowd, *dataset.pretrain, *dataset.validation]
    assert len({r.text.casefold() for r in everything}) == len(everything)
    assert len({r.id for r in everything}) == len(everything)
    assert {record.gold for record in dataset.validation} == {"yes", "no"}
    return everything


def test_a_download_is_split_by_seed_and_then_needs_no_server(upstream):
    first = load_dataset("atis")
    assert len(check_splits(first, 200, 480)) == 851
    assert (first.labels, first.target) == (("yes", "no"), "yes")
    upstream.clear()
    assert list(load_dataset("atis").crowd) == list(first.crowd)
    assert set(load_dataset("atis", seed=1).crowd) != set(first.crowd)


@pytest.mark.parametrize(("content", "cause"), [("a,altered\n", "checksum"), (None, "404")])
def test_a_bad_download_is_refused_and_not_kept(upstream, tmp_path, content, cause):
    upstream["atis_train.csv"] = content
    with pytest.raises(InputError, match=f"{cause}.*name their folder"):
        load_dataset("atis")
    assert list((tmp_path / "cache" / "datasets").iterdir()) == []


def test_a_folder_is_checked_too(upstream, save, tmp_path):
    upstream.clear()
    with pytest.raises(InputError, match=r"atis_train\.csv is missing"):
        load_dataset("atis", source=tmp_path)
    for name, content in FILES.items():
        save(name, content.replace("\n", "\r\n"))
    check_splits(load_dataset("atis", source=tmp_path), 200, 480)
    save("atis_test.csv", "a,altered\n")
    with pytest.raises(InputError, match="checksum"):
        load_dataset("atis", source=tmp_path)


def test_ratings_become_labels_and_titles_are_preferred(save):
    rows = [
        {"Title": f"{i % 5 + 1} stars {i}", "text": "x", "rating": i % 5 + 1} for i in range(1600)
    ]
    dataset = load_dataset("tripadvisor", source=save("a.json", json.dumps(rows)))
    labels = {(record.text[0], record.gold) for record in check_splits(dataset, 500, 500)}
    assert labels == {("1", "no"), ("2", "no"), ("4", "yes"), ("5", "yes")}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("imdb", None, "Choose from atis, snips, tripadvisor"),
        ("tripadvisor", None, "cannot be downloaded"),
        ("tripadvisor", "title,rating\na,50\n", "row 2: the rating"),
        ("tripadvisor", "title,label\na,good\n", "row 2: the label"),
        ("tripadvisor", "title,label\na,POSITIVE\n", "needs over 500.*has 1"),
    ],
)
def test_refusals(save, name, content, message):
    with pytest.raises(InputError, match=message):
        load_dataset(name, source=content and save("a.csv", content))


@pytest.mark.parametrize(
    ("name", "source", "yes", "no"),
    [
        ("atis", "upstream", 200, 480),
        ("snips", "upstream", 500, 500),
        ("tripadvisor", "tasks/tripadvisor.jsonl", 500, 500),
    ],
)
def test_the_real_data(shared_data, name, source, yes, no):
    dataset = load_dataset(name, source=shared_data / source)
    check_splits(dataset, yes, no)
    assert len(dataset.pretrain) > 4000
