"""Time each reader on a generated input and on one ten times as large; print a Markdown table.

Each reading runs in a process of its own, so that its peak memory is its own.

    python scripts/time_readers.py [ENDING ...]
"""

import io
import json
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from asiasana import Document, Subject, export
from asiasana.plumbing import tables

TITLE = "Koiran koulutus ja hyvinvointi kaupunkiympäristössä"
LINE = "Pentu oppii nimensä, kun harjoitukset pidetään lyhyinä ja siitä palkitaan."
URIS = [f"http://www.yso.fi/onto/yso/p{number}" for number in (5319, 84, 1947)]

MEASURE = """
import re, sys, time
from asiasana import read_corpus
start = time.process_time()
for _ in read_corpus(sys.argv[1], mapping=sys.argv[2] or None): pass
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(time.process_time() - start, int(peak) / 1000)
"""

Make = Callable[[Path, int], object]


def repeated(item: str, around: str = "{}") -> Make:
    def make(path: Path, count: int) -> None:
        items = "".join(item.replace("@@", str(n)) for n in range(count))
        path.write_text(around.replace("{}", items), encoding="utf-8")

    return make


def zipped(member: str, paragraph: str) -> Make:
    def make(path: Path, count: int) -> None:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(member, f'<document xmlns="urn:x">{paragraph * count}</document>')

    return make


def exported(path: Path, count: int) -> None:
    subjects, metadata = (
        tuple(Subject(u, "koira") for u in URIS),
        {"title": TITLE, "abstract": LINE},
    )
    export.write(((Document("", str(n), subjects, metadata), []) for n in range(count)), path)


def table(path: Path, count: int) -> None:
    rows = ([n, f"{TITLE} {n}", LINE, " ".join(URIS)] for n in range(count))
    tables.write_table(path, ["id", "title", "abstract", "subjects"], rows)


def pdf(path: Path, count: int) -> None:
    import matplotlib.pyplot as plt
    import pypdfium2

    figure, page = plt.figure(figsize=(8.3, 11.7)), io.BytesIO()
    figure.text(0.1, 0.15, "\n".join([LINE] * 50))
    with plt.rc_context({"pdf.fonttype": 42}):
        figure.savefig(page, format="pdf")
    book = pypdfium2.PdfDocument.new()
    book.import_pages(pypdfium2.PdfDocument(page.getvalue()), [0] * count)
    book.save(path)


JSON = json.dumps({"document_id": "@@", "text": TITLE, "subjects": [{"uri": u} for u in URIS]})
RECORD = f"<record><id>@@</id><title>{TITLE}</title>{'<subject>koira</subject>' * 3}</record>"
MAPPING = 'record = "record"\nid = "id"\ntitle = "title"\nsubjects = "subject"'
CASES: dict[str, tuple[Make, int, str]] = {
    "a.tsv": (repeated(f"{TITLE}\t<{'> <'.join(URIS)}>\n"), 100_000, "records"),
    "a.jsonl": (repeated(f"{JSON}\n"), 10_000, "records"),
    "a.csv": (table, 10_000, "records"),
    "a.xlsx": (table, 2_000, "records"),
    "a.mrc": (exported, 10_000, "records"),
    "a.marcxml": (exported, 10_000, "records"),
    "a.dc.xml": (repeated(RECORD, "<records>{}</records>"), 10_000, "records"),
    "a.mapped.xml": (repeated(RECORD, "<records>{}</records>"), 10_000, "records"),
    "a.ttl": (exported, 1_000, "records"),
    "a.txt": (repeated(f"{LINE}\n"), 5_000, "paragraphs"),
    "a.md": (repeated(f"{LINE}\n\n"), 5_000, "paragraphs"),
    "a.html": (repeated(f"<p>{LINE}</p>"), 5_000, "paragraphs"),
    "a.docx": (zipped("word/document.xml", f"<p><r><t>{LINE}</t></r></p>"), 5_000, "paragraphs"),
    "a.odt": (zipped("content.xml", f"<p>{LINE}</p>"), 5_000, "paragraphs"),
    "a.pdf": (pdf, 100, "pages"),
}


def main(endings: list[str]) -> None:
    print("| format | input | CPU s | MB | ten times that: CPU s | MB |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        mapping = Path(folder, "mapping.toml")
        mapping.write_text(MAPPING)
        for name, (make, count, unit) in CASES.items():
            if endings and not name.endswith(tuple(endings)):
                continue
            cells, path = [f"`{name[1:]}`", f"{count:,} {unit}"], Path(folder, name)
            for size in (count, 10 * count):
                make(path, size)
                command = [sys.executable, "-c", MEASURE, path, mapping if "mapped" in name else ""]
                seconds, megabytes = map(float, subprocess.check_output(command).split())
                cells += [f"{seconds:.2f}", f"{megabytes:.0f}"]
            path.unlink()
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
