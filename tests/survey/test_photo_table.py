import unicodedata

import pytest
from wallscan import Options
from wallscan.errors import SurveyError
from wallscan.survey.photo_table import PlannedPhoto, plan_photos

NAMES = ["north/1.jpg", "south/1.jpg", "south/IMG_2.JPG", unicodedata.normalize("NFD", "Süd.heic")]


@pytest.fixture
def plan(tmp_path):
    def planned(text, encoding="utf-8", **options):
        (tmp_path / "Photos.CSV").write_text(text, encoding=encoding)
        return {
            photo.name: photo
            for photo in plan_photos(tmp_path, [PlannedPhoto.of(name, Options(**options)) for name in NAMES])
        }

    return planned


def test_a_sheet_from_german_excel_reads_like_the_clean_one(plan):
    clean = plan("file,element,note,mm_per_px\nnorth/1.jpg,Pier 4,Größer,0.25\nSüd.heic,Pier 4,,\n")
    saved = (
        "File;Element;Note;MM per px;Who\r\n\r\nNORTH\\1.JPG;Pier 4;Größer;0,25;me\r\nsüd.HEIC;Pier 4;;;\r\n;;;;\r\n"
    )
    assert plan(saved, "cp1252") == clean and list(clean) == NAMES
    assert (clean["north/1.jpg"].options.mm_per_px, clean[NAMES[3]].options.element) == (0.25, "Pier 4")


@pytest.mark.parametrize("cell", ["img_2.jpg", "IMG_2", "./south/img_2.jpg", r'"""C:\Site\south\IMG_2.JPG"""'])
def test_a_photo_is_found_however_its_path_is_written(plan, cell):
    photos = plan(f"file,note\n{cell},this\n")
    assert list(photos) == NAMES and photos["south/IMG_2.JPG"].options.note == "this"


def test_a_rows_scale_replaces_the_commands_and_the_rest_is_kept(plan):
    text = 'file,scale_points,scale_distance_mm\nnorth/1.jpg,"0,0,100,0",50\n'
    photos = plan(text, mm_per_px=0.2, crack_rating="aashto")
    assert photos["north/1.jpg"].options.for_answer == Options(
        scale_points="0,0,100,0", scale_distance_mm=50, crack_rating="aashto"
    )
    assert photos["south/1.jpg"].options.mm_per_px == 0.2


def test_a_subfolder_may_have_a_table_of_its_own(plan, tmp_path):
    (tmp_path / "south").mkdir()
    (tmp_path / "south" / "photos.csv").write_text("file,distance_mm\n1.jpg,1500\n")
    photos = plan("file,note\nnorth/1.jpg,x\n", mm_per_px=0.2)
    assert (
        photos["south/1.jpg"].options.for_answer == Options(distance_mm=1500)
        and photos["north/1.jpg"].options.note == "x"
    )


def test_a_row_with_no_photo_is_kept_so_that_it_shows_as_failed(plan):
    assert list(plan("file,note\nwest/1.jpg,x\n../../up.jpg,x\n")) == [*NAMES, "west/1.jpg", "up.jpg"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,note\n1.jpg,x", "line 2: '1.jpg' may be north/1.jpg or south/1.jpg"),
        ("file,note\nimg_2,x\nIMG_2.jpg,y", "line 3: .* also in Photos.CSV, line 2"),
        ("file,mm/px\nimg_2,0.2", "'mm/px' is unknown.*mm_per_px"),
        ("file,scale\nimg_2,0.2", "'scale' is unknown"),
        ("file,distance (m)\nimg_2,2", "is unknown.*distance_mm"),
        ("file,mm_per_px\nimg_2,0", "line 2: mm_per_px"),
        ("file,scale_distance_mm\nimg_2,50", "line 2: Give scale_points"),
    ],
)
def test_what_is_unclear_is_refused_with_its_line(plan, text, cause):
    with pytest.raises(SurveyError, match=cause):
        plan(text)
