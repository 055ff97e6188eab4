from tools import reference


def test_the_reference_matches_the_docstrings():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "Run: python course.py refresh"
