import errno
import gzip
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asiasana.errors import InputError, LimitError
from asiasana.plumbing import files

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@given(st.text("abyäöåÄÖšé€ ;\t\r\n<>", max_size=30).map(lambda text: f"a {text}"))
def test_short_finnish_survives_every_encoding(encoding, text):
    try:
        looks_like_utf8 = encoding == "cp1252" and text.encode(encoding).decode() != text
    except UnicodeDecodeError:
        looks_like_utf8 = False
    assert looks_like_utf8 or files.decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", [*ENCODINGS, "utf-16-be"])
@pytest.mark.parametrize("shift", ["", "x"])
def test_a_long_file_streams_wherever_its_sample_ends(write, encoding, shift):
    lines = [f"{shift}\n", *["ääkkösiä ääääää\n"] * 80_000]
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    assert list(files.read_lines(write("a", mark + "".join(lines), encoding))) == lines


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("pää yö".encode()[:-1], "one encoding"),
        ("pää".encode("utf-16-le"), "UTF-16 without a BOM"),
        (b"%PDF-1.4 plain letters", "a PDF file"),
        (gzip.compress(b"abc" * 99)[:-9], "cut short"),
    ],
)
def test_what_is_not_text_is_named(write, data, cause):
    with pytest.raises(InputError, match=cause):
        files.read_text(write("a.txt", data))


def test_a_change_of_encoding_far_into_a_file_is_an_error(write):
    with pytest.raises(InputError, match="stops being utf-8"):
        list(files.read_lines(write("a", "abc\n" * 300_000 + "pää\n", "cp1252")))


def test_limits(write, monkeypatch, zipped):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    monkeypatch.setattr(files, "MAX_LINE", 10)
    with pytest.raises(LimitError, match="unpacks"):
        list(files.read_lines(write("a.gz", gzip.compress(b"\n" * 10**6))))
    with pytest.raises(LimitError, match="larger"):
        files.read_text(write("b", "a" * 1001))
    with pytest.raises(LimitError, match="line 2"):
        list(files.read_lines(write("c", "a\n" + "b" * 11)))
    with pytest.raises(LimitError):
        files.open_zip(zipped({"a": "a" * 1001}), "d.docx", "a DOCX file")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(write, tmp_path):
    path = write("out.txt", "old")
    with pytest.raises(ZeroDivisionError), files.replacing(path) as file:
        file.write(b"new")
        raise ZeroDivisionError
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out.txt", "old")]


def test_a_replaced_file_stays_private_and_gz_is_gzipped(write):
    path = write("out.gz", "old")
    path.chmod(0o600)
    with files.replacing(path) as file:
        file.write(b"new")
    assert (gzip.decompress(path.read_bytes()), path.stat().st_mode & 0o777) == (b"new", 0o600)


def test_an_input_is_not_overwritten_under_any_name(write, tmp_path):
    source = write("in/a.xml", "x")
    (tmp_path / "link.xml").symlink_to(source)
    for output, given_as in [("link.xml", source), ("in/../in/a.xml", source.parent)]:
        with pytest.raises(InputError, match="overwrite"):
            files.refuse_overwrite(tmp_path / output, ["yso", None, given_as])
    files.refuse_overwrite(write("other.xml", "x"), [source, source.parent])


def test_a_full_disk_names_the_output_and_leaves_the_old_one(write, run, monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    source, output = write("a.txt", "Koira"), write("out.jsonl", "old")
    opened = Path.open
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", lambda p, mode: Full() if mode == "wb" else opened(p, mode))
        result = run("convert", source, "--output", output)
    assert f"{output}: No space left on device. Free some space" in result.stderr
    assert (result.exit_code, output.read_text()) == (1, "old")
