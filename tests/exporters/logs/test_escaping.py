import csv
import io
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlkit.exporters.escaping import CsvWriter, csv_cell, xml_attribute, xml_text

ANY_TEXT = st.text(st.characters() | st.sampled_from("\0\r\n\t\x0b\ud800\uffff<>&\"']=,;#"))


def allowed_in_xml(character):
    return character in "\t\n\r" or " " <= character <= "\ud7ff" or not "\0" <= character <= "\udfff"


@given(ANY_TEXT)
def test_xml_gives_the_text_back_but_for_what_it_cannot_hold(text):
    element = ElementTree.fromstring(f"<a b='{xml_attribute(text)}'>{xml_text(text)}</a>".encode())
    kept = "".join(c if allowed_in_xml(c) and c not in "\ufffe\uffff" else "\ufffd" for c in text)
    assert (element.text or "", element.get("b")) == (kept, kept)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\uff1d1"])
def test_a_formula_stays_text(text):
    assert csv_cell(text) == "'" + text


@pytest.mark.parametrize(
    ("value", "cell"),
    [(-1, "-1"), (0.25, "0.25"), (None, ""), (True, "true"), ("a=b é", "a=b é"), ("\t=1\x1b", r"\t=1\x1b")],
)
def test_other_cells(value, cell):
    assert csv_cell(value) == cell


@given(st.lists(st.text(' ;,"=+-@a\t'), min_size=1))
def test_no_cell_is_a_formula_where_a_semicolon_separates_cells(row):
    file = io.BytesIO()
    CsvWriter(file).writerow(row)
    line = file.getvalue().decode().rstrip("\r\n")
    cells = [*next(csv.reader([line], delimiter=";")), *(cell.lstrip('"') for cell in line.split(";"))]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


@given(st.lists(ANY_TEXT, min_size=2), st.sampled_from(",;\t"))
def test_a_row_is_one_line_with_as_many_cells(row, separator):
    file = io.BytesIO()
    CsvWriter(file, separator).writerow(row)
    [line] = file.getvalue().decode().splitlines()
    [cells] = csv.reader([line], delimiter=separator)
    assert len(cells) == len(row)
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
