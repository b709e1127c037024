"""Stored links: their evidence, their summaries and their files."""

import json
import math

import pytest

from linkage import LinkError, Links
from linkage import links as module


def test_evidence_adds_up_to_the_probability(county):
    for evidence in county.links.evidence(range(len(county.links.pairs))):
        log_odds = evidence.prior + sum(field.weight for field in evidence.fields) + evidence.context.weight
        assert 1 / (1 + math.exp(-log_odds)) == pytest.approx(evidence.probability, abs=1e-5)


def test_evidence_reads_as_a_sentence(link_rows):
    rows = [["Robert Quill", "12 Larch St Apt 4", None]]
    (evidence,) = link_rows(["name", "address", "date"], rows, rows).evidence([0])
    assert evidence.sentence == "Same name, same unit"
    assert [field.sentence for field in evidence.fields] == ["Same name", "Same unit", "No date to compare"]
    assert [field.weight > 0 for field in evidence.fields] == [True, True, False]


def test_saved_links_answer_as_fresh_ones_do(county, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "ROW_GROUP", 64)
    county.links.save(tmp_path)
    loaded, positions = Links.load(tmp_path), [500, 3, 64, 63, 3]
    assert loaded.spec == county.spec
    assert loaded.evidence(positions) == county.links.evidence(positions)
    assert loaded.evidence([]) == []
    everything = range(len(loaded.pairs))
    assert loaded.sentences(everything).to_pylist() == [each.sentence for each in loaded.evidence(everything)]


def test_another_format_is_refused(county, tmp_path):
    county.links.save(tmp_path)
    (tmp_path / "links.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(LinkError, match="format 99"):
        Links.load(tmp_path)


def test_counts_histogram_and_samples(county, likely):
    links, found = county.links, likely(county.links, 0.8)
    matched = {left for left, _ in found}
    assert links.counts(0.8)["links"] == len(found) == sum(links.histogram(5)[4:])
    assert set(links.unmatched(0.8).tolist()) == set(range(400)) - matched
    above, below = (links.column("probability")[side].tolist() for side in links.samples(3, 0.8))
    assert above == sorted(set(found.values()))[:3]
    assert below == sorted({p for p in likely(links, 0).values() if p < 0.8}, reverse=True)[:3]
