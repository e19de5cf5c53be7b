import hashlib
import io
import json
import re
import sys
from urllib.parse import unquote, urlparse

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from isogloss import layout
from isogloss.data.contexts import read_contexts
from isogloss.data.public.downloads import obtain
from isogloss.data.public.sources import WIKIPEDIA_REVISION, find_pin
from isogloss.data.public.wikipedia import sample_sentences
from isogloss.errors import UserError
from support.inprocess import run_steps
from support.server import serve
from support.studies import PUBLIC_DATA, StudyFolder, execute, needs_public_data

CONTENT = b"1-n\tcat:lemma\tgos\n" * 500


def pin(url):
    digest = hashlib.sha256(CONTENT).hexdigest()
    return {
        "source": "wiktionary",
        "file": "w.tab",
        "url": f"{url}/w.tab",
        "bytes": len(CONTENT),
        "sha256": digest,
    }


def test_a_download_waits_out_a_rate_limit_and_happens_once(here):
    answers = [(429, {"Retry-After": 1}, b""), (200, {}, CONTENT)]
    with serve(lambda _: answers.pop(0)) as url:
        assert obtain(pin(url), None).read_bytes() == CONTENT
        assert obtain(pin(url), None).read_bytes() == CONTENT
    assert answers == []


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((404, {}, b""), "HTTP 404.*mirror: DIR"),
        ((429, {}, b""), "HTTP 429.*later"),
        ((200, {}, CONTENT[:100]), "truncated or altered"),
        ((200, {}, CONTENT.replace(b"gos", b"gat")), "truncated or altered"),
        ((200, {"Content-Length": len(CONTENT)}, CONTENT[:100]), "Could not download"),
    ],
)
def test_a_bad_download_is_explained_and_not_kept(here, answer, message):
    with serve(lambda _: answer) as url, pytest.raises(UserError, match=message):
        obtain(pin(url), None)
    assert not [path for path in layout.DOWNLOADS.rglob("*") if path.is_file()]


def test_a_mirror_is_checked_too_and_nothing_is_requested(here):
    requests = []
    with serve(lambda request: requests.append(request) or (200, {}, CONTENT)) as url:
        with pytest.raises(UserError, match=r"mirror has no mirror/wiktionary/w\.tab"):
            obtain(pin(url), "mirror")
        (here / "mirror/wiktionary").mkdir(parents=True)
        (here / "mirror/wiktionary/w.tab").write_bytes(CONTENT[:-1])
        with pytest.raises(UserError, match="truncated or altered"):
            obtain(pin(url), "mirror")
        (here / "mirror/wiktionary/w.tab").write_bytes(CONTENT)
        assert obtain(pin(url), "mirror").read_bytes() == CONTENT
    assert requests == []


@pytest.mark.parametrize(
    ("language", "wiktionary", "ntrex"),
    [
        ("en", "eng", "src.eng"),
        ("zh", "cmn", "ref.zho-CN"),
        ("no", "nob", "ref.nob"),
        ("pt-BR", "por", "ref.por-BR"),
        ("ar", "arb", "ref.arb"),
    ],
)
def test_each_source_has_its_own_name_for_a_language(language, wiktionary, ntrex):
    assert find_pin("wiktionary", language)["url"].endswith(f"/wns/wikt/wn-wikt-{wiktionary}.tab")
    assert find_pin("ntrex", language)["url"].endswith(f"/NTREX-128/newstest2019-{ntrex}.txt")


@needs_public_data
@pytest.mark.parametrize("source", ["wiktionary", "ntrex"])
def test_the_pins_match_the_real_files(here, source):
    for language in ("en", "zh", "uk"):
        found = find_pin(source, language)
        assert obtain(found, str(PUBLIC_DATA)).stat().st_size == found["bytes"]


def shard(number):
    rng = np.random.default_rng(number)

    def article(index):
        filler = "".join(rng.choice(list("abcdefgh"), 12))
        return f"Title\n\nShard {number} has article {index} about {filler} things. " + (
            f"It was written by Dr. Who in shard {number} as {index} here.\n\nSee also"
        )

    columns = {name: [str(index) for index in range(4000)] for name in ("id", "url", "title")}
    pq.write_table(
        pa.table(columns | {"text": list(map(article, range(4000)))}),
        file := io.BytesIO(),
        row_group_size=50,
        compression="none",
    )
    return file.getvalue()


@pytest.fixture(scope="module")
def dump():
    return {f"20231101.ca/train-{number:05d}-of-00002.parquet": shard(number) for number in range(2)}


def mirror_of(dump, folder):
    for name, content in dump.items():
        (folder / "wikipedia" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "wikipedia" / name).write_bytes(content)
    return str(folder)


def test_wikipedia_gives_whole_sentences_from_all_over_the_dump(dump, tmp_path):
    mirror = mirror_of(dump, tmp_path)
    sentences = sample_sentences("ca", 200, np.random.default_rng(0), mirror)
    assert len(set(sentences)) == 200
    assert all(
        re.fullmatch(r"(Shard .* things|It was written by Dr\. Who .* here)\.", each) for each in sentences
    )
    places = {tuple(map(int, re.findall(r"\d+", each))) for each in sentences}
    assert len({(number, index // 50) for number, index in places}) == 10
    assert sample_sentences("ca", 200, np.random.default_rng(1), mirror) != sentences
    assert len(sample_sentences("ca", 10**6, np.random.default_rng(0), mirror)) == 8000
    with pytest.raises(UserError, match="no text for `cy`"):
        sample_sentences("cy", 10, np.random.default_rng(0), mirror)
    mirror_of({name: content[:-9] for name, content in dump.items()}, tmp_path)
    with pytest.raises(UserError, match="damaged"):
        sample_sentences("ca", 10, np.random.default_rng(0), mirror)


def test_a_study_keeps_its_wikipedia_sample_until_the_mirror_changes(dump, tmp_path):
    languages = {"en": "G", "de": "G", "ca": {"family": "R", "contexts": "wikipedia"}}
    study = StudyFolder(tmp_path / "study")
    study.configure(models={"m": "org/model"}, languages=languages, mirror=mirror_of(dump, tmp_path))
    target = "results/cache/languages/ca/contexts.tsv"
    assert study.run(target) == {"fetch_wikipedia/ca", "contexts/ca"}
    assert len(read_contexts(study.path / target)) == 100
    assert study.run(target) == set()
    next((tmp_path / "wikipedia").rglob("*.parquet")).unlink()
    assert study.run(target) == {"fetch_wikipedia/ca", "contexts/ca"}


def test_wikipedia_gives_as_much_text_to_count_as_ntrex_whatever_the_contexts(dump, tmp_path):
    languages = {"en": "G", "ca": {"family": "R", "contexts": "wikipedia"}}
    study = StudyFolder(tmp_path / "study").configure(
        models={"m": "org/model"}, languages=languages, mirror=mirror_of(dump, tmp_path), words="text"
    )
    run_steps(study, None, "text")
    assert 1300 < (study.path / "results/cache/languages/ca/text.txt").read_text().count("\n") < 1500


def test_wikipedia_is_read_from_the_hub_by_ranges_at_the_pinned_revision(dump, tmp_path):
    sent = []

    def answer(request):
        path = unquote(urlparse(request.path).path)
        if WIKIPEDIA_REVISION not in path:
            return 404, {}, b""
        if "/revision/" in path:
            return 200, {}, json.dumps({"id": "wikimedia/wikipedia", "sha": WIKIPEDIA_REVISION}).encode()
        if "/tree/" in path:
            files = [
                {"type": "file", "path": name, "size": len(content), "oid": "0"}
                for name, content in dump.items()
            ]
            folder = [{"type": "directory", "path": "20231101.ca", "oid": "0"}]
            return 200, {}, json.dumps(files if path.endswith(".ca") else folder).encode()
        start, stop = map(int, re.findall(r"\d+", request.headers["Range"]))
        sent.append(dump[path.partition(f"{WIKIPEDIA_REVISION}/")[2]][start : stop + 1])
        return 206, {}, sent[-1]

    program = (
        "import numpy, json; from isogloss.data.public.wikipedia import sample_sentences;"
        "print(json.dumps(sample_sentences('ca', 50, numpy.random.default_rng(0), None)))"
    )
    with serve(answer) as url:
        printed = execute(sys.executable, "-c", program, env={"HF_ENDPOINT": url, "HF_HOME": str(tmp_path)})
    assert json.loads(printed.splitlines()[-1]) == sample_sentences(
        "ca", 50, np.random.default_rng(0), mirror_of(dump, tmp_path)
    )
    assert 0 < sum(map(len, sent)) < sum(map(len, dump.values())) / 4
