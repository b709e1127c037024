import pytest

from investigations.pipeline.renaming import keeps_name


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Barnaby Quill", "QUILL, BARNABY"),
        ("Barnaby T. Quill", "Barnaby Quill"),
        ("B Quill", "Barnaby Quill"),
        ("QUILL BARNABY", "QUILL BARNABY & ORSOLYA"),
        ("QUILL BARNABY", "QUILL BARNABY TRUSTEE"),
        ("Barnaby Quill Jr", "Barnaby Quill Junior"),
        ("Bob Quill", "Robert Quill"),
        ("Ottoline Varga", "Otoline Várga"),
        ("Pemberton Holdings L.L.C.", "PEMBERTON HOLDINGS INC"),
        ("Pemberton Land Development", "PEMBERTON LAND DEVELOP"),
        ("Orsolya Quill", "QUILL BARNABY & ORSOLYA"),
        ("QUILL BARNABY & ORSOLYA", "Barnaby and Orsolya Quill"),
        ("Quill & Tarn Realty", "QUILL TARN REALTY"),
        ("Quill Tarn Realty", "QUILL AND TARN REALTY"),
        ("QUILL BARNABY C/O ANNA TARN", "QUILL BARNABY"),
        ("", "Barnaby Quill"),
    ],
)
def test_another_spelling_keeps_the_name(old, new):
    assert keeps_name(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Oak Holdings LLC", "Elm Holdings LLC"),
        ("QUILL JOHN A", "QUILL MARY A"),
        ("QUILL JOHN A", "QUILL JOHN B"),
        ("QUILL JOHN", "QUILL JOAN"),
        ("Francis Quill", "Frances Quill"),
        ("B Quill", "Orsolya Quill"),
        ("Barnaby Quill", "Barnaby Quill Jr"),
        ("Pemberton Holdings II", "Pemberton Holdings III"),
        ("120120 Larch St LLC", "120122 Larch St LLC"),
        ("QUILL BARNABY & ORSOLYA", "QUILL BARNABY"),
        ("Barnaby Quill", ""),
        ("The Trust", "Barnaby Quill"),
        ("QUILL BARNABY", "TARN KURT C/O BARNABY QUILL"),
        ("QUILL BARNABY", "TARN KURT % BARNABY QUILL"),
        ("QUILL BARNABY", "QUILL LINDA & TARN BARNABY"),
        ("Barnaby Quill", "Barnaby Tarn & Tess Quill"),
        ("Barnaby Quill", "Barnaby Quill Properties LLC"),
        ("Darrell Quill", "Jarrell Quill"),
    ],
)
def test_another_party_does_not(old, new):
    assert not keeps_name(old, new)
