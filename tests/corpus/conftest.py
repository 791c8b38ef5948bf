import io
import zipfile
from pathlib import Path

import pytest

from asiasana import Vocabulary


@pytest.fixture(scope="session")
def example_vocabulary():
    return Path(__file__).parents[2] / "vocabularies" / "example.ttl"


@pytest.fixture(scope="session")
def vocabulary(own_cache, example_vocabulary):
    return Vocabulary.load(example_vocabulary)


@pytest.fixture
def write(tmp_path):
    """Make a file in the test's folder from text or bytes."""

    def make(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return make


@pytest.fixture(scope="session")
def zipped():
    def make(parts):
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in parts.items():
                archive.writestr(name, content)
        return data.getvalue()

    return make


@pytest.fixture(scope="session")
def pdf():
    """A PDF from pages of (height in points, text) lines, or of their content streams."""

    def make(pages, trailer="", title=""):
        font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
        kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
        objects = ["<</Type/Catalog/Pages 2 0 R>>"]
        objects += [f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>", font]
        for n, lines in enumerate(pages):
            content = lines
            if not isinstance(lines, str):
                content = "\n".join(f"BT /F 11 Tf 70 {y} Td ({text}) Tj ET" for y, text in lines)
            objects += [
                "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]"
                f"/Resources<</Font<</F 3 0 R>>>>/Contents {5 + 2 * n} 0 R>>",
                f"<</Length {len(content)}>>stream\n{content}\nendstream",
            ]
        objects.append(f"<</Title({title})>>")
        trailer += f"/Info {len(objects)} 0 R"
        text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
        for number, body in enumerate(objects, 1):
            table += f"{len(text):010} 00000 n \n"
            text += f"{number} 0 obj\n{body}\nendobj\n"
        size = len(objects) + 1
        end = f"trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(text)}\n%%EOF\n"
        return f"{text}xref\n0 {size}\n{table}{end}".encode("cp1252")

    return make
