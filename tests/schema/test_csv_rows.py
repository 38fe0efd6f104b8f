import pytest
from pydantic import BaseModel
from wallscan.errors import SurveyError
from wallscan.schema.csv_rows import Number, read_rows


class Row(BaseModel):
    file: str
    note: str = ""
    mm_per_px: Number | None = None


CLEAN = 'file,note,mm_per_px\nSüd.jpg,"damp, old",0.25\nb.jpg,,\n'


def read(tmp_path, content):
    path = tmp_path / "photos.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_rows(path, Row, SurveyError).values())


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r"),
        *(CLEAN.replace("\n", "\r\n").encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        "sep=;\nFILE;Note;mm per px\nSüd.jpg;damp, old;0,25\n;;\n\nb.jpg",
        "North wing, 2026\n\nmm_per_px\tfile\tnote\t\n0.25\t Süd.jpg \tdamp, old\t\n\tb.jpg\n",
        '"file", "note", "mm_per_px", "by"\n"Süd.jpg", "damp, old", "0,25", me\nb.jpg',
    ],
)
def test_a_file_as_spreadsheets_save_it_reads_like_the_clean_one(tmp_path, content):
    assert read(tmp_path, content) == [Row(file="Süd.jpg", note="damp, old", mm_per_px=0.25), Row(file="b.jpg")]


@pytest.mark.parametrize("name", ["é", "北壁", "стена", "ΩΩ±§¶", "Ærø—½", "🧱", "a\u00a0b"])
def test_utf_8_is_never_taken_for_another_encoding(tmp_path, name):
    assert read(tmp_path, f"file\n{name}") == [Row(file=name)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "header with the columns file"),
        ("photo,note\na.jpg,x", "header with the columns file"),
        ("file,File\na,b", "file is there twice"),
        ("file,mm_per_px\na.jpg,0,25", "line 2: it has more cells"),
        ("file;mm_per_px\n\na.jpg;1,250", r"line 3, mm_per_px \('1,250'\): this may be thousands"),
        ("file;mm_per_px\na.jpg;1.250", "this may be thousands"),
        ("file,note\n,damp", "line 2, file: Field required"),
        ('file,note\na.jpg,"damp\nb.jpg,dry', "unexpected end of data"),
        (b"file\n" + "щит".encode("cp1251"), "line 2: its encoding is unclear"),
        ("file\nŁódź.jpg".encode("cp1250"), "Save it as CSV UTF-8"),
        (b"PK\3\4" + bytes(range(256)), "Save it as CSV UTF-8"),
    ],
)
def test_an_unclear_file_is_refused_with_the_place_and_the_cause(tmp_path, content, cause):
    with pytest.raises(SurveyError, match=f"photos.csv.*{cause}"):
        read(tmp_path, content)
