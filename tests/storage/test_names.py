from wallscan.storage.names import UniqueNames


def test_namesakes_get_numbers_that_no_other_photo_has():
    names = UniqueNames(str.casefold)
    wanted = ["a.jpg", "a (2).jpg", "A.JPG", "a.jpg", "b/a.jpg", "a (3).jpg"]
    assert [names.claim(name) for name in wanted] == [
        *("a.jpg", "a (2).jpg", "A (3).JPG", "a (4).jpg", "b/a.jpg", "a (3) (2).jpg")
    ]
