import math

import pytest
import spacy
import torch

from emphasis_baselines import features
from emphasis_baselines.keyphrases import read_keyphrases
from emphasis_baselines.neural import losses
from emphasis_scorer import InputError


@pytest.mark.parametrize(
    ("word", "flags"),
    [
        ("word", [0, 0, 0, 0]),
        ("Élan", [1, 0, 0, 0]),
        ("COVID-19", [1, 1, 1, 0]),
        ("2.5", [0, 0, 1, 0]),
        ("•", [0, 0, 0, 1]),
        ("\uf0a7", [0, 0, 0, 1]),
    ],
)
def test_lexical_features(word, flags):
    assert features.lexical(word) == flags


def test_layout_takes_lines_from_the_ids():
    ids = ["S-1-0-0", "S-1-0-1", "S-1-1-2", "S-1-1-3", "S-1-1-4"]
    rows = features.layout(ids, ["Our", "Plan", "•", "plan", "ahead"])
    title, _, first, last, *_, repeat, _, _, echoes_title = zip(*rows, strict=True)
    assert title == (1, 1, 0, 0, 0)
    assert first == (1, 0, 1, 0, 0)
    assert last == (0, 1, 0, 0, 1)
    assert repeat == echoes_title == (0, 0, 0, 1, 0)


def test_a_semeval_text_is_one_line_without_a_title():
    rows = features.layout(["Q_7_9", "Q_7_10"], ["Be", "kind"])
    assert [row[:4] for row in rows] == [[0, 0, 1, 0], [0, 0, 0, 1]]


def test_pos_tags_follow_the_given_tokens(pos_model):
    (tags,) = features.pos_tags([["She", "reads", "well-known", "books", "."]])
    assert [features.POS_TAGS[tag] for tag in tags] == ["PRON", "VERB", "ADJ", "NOUN", "PUNCT"]


def test_a_missing_pos_model_names_the_remedy(monkeypatch):
    monkeypatch.setattr(spacy.util, "is_package", lambda name: False)
    features._pos_tagger.cache_clear()
    with pytest.raises(InputError, match="python -m spacy download en_core_web_sm"):
        features.pos_tags([["word"]])


@pytest.mark.parametrize("text", ["a\tB\nb\tI\n\nc\tO\n", "\ufeff\r\na B \r\nb I\r\n \r\n\r\nc o"])
def test_keyphrase_files_are_read_however_they_were_saved(text, tmp_path):
    (tmp_path / "k").write_bytes(text.encode())
    split = read_keyphrases([tmp_path / "k"])
    assert split.words == ("a", "b", "c")
    assert (split.lengths.tolist(), split.gold.tolist()) == ([2, 1], [1, 1, 0])


@pytest.mark.parametrize("line", ["word", "\tB", "word\tX"])
def test_a_keyphrase_line_without_a_word_or_a_tag_is_named(line, tmp_path):
    (tmp_path / "k").write_text(f"a\tB\n{line}\n")
    with pytest.raises(InputError, match="line 2: expected a word, then B, I or O"):
        read_keyphrases([tmp_path / "k"])


# Three words and one place of padding, whose logit must not matter.
LOGITS = torch.tensor([[math.log(3), 0, 0, 9]])
GOLD = torch.tensor([[1, 0.5, 0, 0]])
REAL = torch.tensor([[1.0, 1, 1, 0]])


def test_cross_entropy_is_the_mean_over_words():
    expected = (math.log(4 / 3) + 2 * math.log(2)) / 3
    assert losses.cross_entropy(LOGITS, GOLD, REAL).item() == pytest.approx(expected)


def test_the_ranking_loss_weighs_pairs_by_their_gap():
    expected = ((0.75 + 1) * math.log(4 / 3) + 0.25 * math.log(2)) / 2
    assert losses.ranking(LOGITS, GOLD, REAL).item() == pytest.approx(expected)
    assert losses.ranking(LOGITS, GOLD * 0, REAL).item() == 0


def test_each_annotator_who_chose_anything_has_one_vote():
    choices = torch.tensor([[[1.0, 1, 0], [0, 1, 0], [0, 0, 0], [0, 0, 0]]])
    expected = -(1.5 * math.log(3 / 5) + 0.5 * math.log(1 / 5)) / 2
    assert losses.annotators(LOGITS, choices, REAL).item() == pytest.approx(expected)
