import pytest

from dedup.adapters.files.truth import read_truth
from dedup.domain.errors import BadInput
from dedup.domain.model.orders import LinkKey
from tests.unit.files.samples import raw_file

HEADER = "order_id;order_person_id;truth_id;tags\n"


def test_only_labelled_and_complete_rows_are_truth(tmp_path):
    path = raw_file(tmp_path, HEADER + "R1;P1;7;typo\nR1;P2;;\nR2;P1;7;twin incomplete\n")
    assert read_truth(path) == {LinkKey("R1", "P1"): "7"}


def test_one_link_cannot_be_two_people(tmp_path):
    with pytest.raises(BadInput, match="row 3 gives a person a second truth_id"):
        read_truth(raw_file(tmp_path, HEADER + "R1;P1;7;\nR1;P1;8;\n"))
