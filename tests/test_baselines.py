import pytest

from benchmarks.baselines import bertmap_lt, hard_subset
from tests.synthetic import columns

SOURCE = columns("s", "renal cyst", "lung cancer", "heart attack", "skin rash")
TARGET = columns("t", "kidney cyst", "Lung_Cancer", "liver cyst", "skin cancer", "skin cyst")


def test_bertmap_lt_is_an_edit_similarity():
    assert bertmap_lt(SOURCE["lung cancer"], TARGET["Lung_Cancer"]) == 1
    assert bertmap_lt(SOURCE["skin rash"], TARGET["skin cyst"]) == pytest.approx(6 / 9)


def test_a_subset_has_hard_matches_and_unmatched_sources_with_likely_candidates():
    reference = {
        ("renal cyst", "kidney cyst"),
        ("lung cancer", "Lung_Cancer"),
        ("heart attack", "liver cyst"),
    }
    hard, unmatched = hard_subset(SOURCE, TARGET, reference, str.split, each=1, candidates=2)
    assert hard[:2] in reference - {("lung cancer", "Lung_Cancer")}
    assert hard[1] in hard[2]
    assert unmatched == ("skin rash", None, ["skin cancer", "skin cyst"])
