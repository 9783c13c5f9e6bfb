"""The one network behind every trained system. A recipe turns its parts on and off."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

from emphasis_baselines.features import POS_TAGS
from emphasis_baselines.neural.embedders import Embedder
from emphasis_baselines.neural.examples import Example, feature_width, padded
from emphasis_baselines.recipe import Recipe
from emphasis_scorer import InputError

POS_WIDTH = 32
CHARACTER_WIDTH = 30
LONGEST_SPELLING = 32


class Network(nn.Module):
    """Word vectors and features, an optional BiLSTM, dense layers, and one logit per word."""

    def __init__(self, recipe: Recipe, embedder: Embedder | None) -> None:
        super().__init__()
        self.embedder = embedder
        self.pos = nn.Embedding(len(POS_TAGS), POS_WIDTH) if recipe.pos else None
        self.spelling = Spelling(recipe.characters) if recipe.characters else None
        width = feature_width(recipe) + recipe.pos * POS_WIDTH + 2 * recipe.characters
        width += embedder.width if embedder else 0
        if not width:
            raise InputError("With embedder=none the network reads nothing. Turn on a feature.")
        self.dropout = nn.Dropout(recipe.dropout)
        self.lstm = _bilstm(width, recipe.lstm) if recipe.lstm else None
        width = 2 * recipe.lstm or width
        self.word_attention = nn.Linear(width, 1) if recipe.word_attention else None
        self.head = nn.Sequential()
        for _ in range(recipe.dense_layers):
            self.head.extend([nn.Linear(width, recipe.dense), nn.GELU()])
            width = recipe.dense
        self.head.append(nn.Linear(width, 1))

    def forward(self, examples: Sequence[Example], bf16: bool = False) -> Tensor:
        """Logits shaped (instances, words). The head stays in fp32, where values do not tie."""
        device = next(self.head.parameters()).device
        features = padded([example.features for example in examples], device)
        parts = [features]
        if self.embedder:
            with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
                vectors = self.embedder([example.prepared for example in examples], features)
            parts.append(self.dropout(vectors.float()))
        if self.pos:
            parts.append(self.pos(padded([example.pos for example in examples], device)))
        if self.spelling:
            parts.append(self.dropout(self.spelling([example.words for example in examples])))
        vectors = torch.cat(parts, -1)
        lengths = [len(example.words) for example in examples]
        if self.lstm:
            packed, _ = self.lstm(_pack(vectors, lengths))
            vectors = self.dropout(pad_packed_sequence(packed, batch_first=True)[0])
        if self.word_attention:
            sizes = torch.tensor(lengths, device=device)[:, None, None]
            padding = torch.arange(vectors.shape[1], device=device)[:, None] >= sizes
            scores = self.word_attention(vectors.tanh()).masked_fill(padding, -torch.inf)
            vectors = vectors * scores.softmax(1) * sizes  # The weights average 1 at any length.
        logits: Tensor = self.head(vectors).squeeze(-1)
        return logits


class Spelling(nn.Module):
    """A BiLSTM over a word's UTF-8 bytes, then a highway layer."""

    def __init__(self, units: int) -> None:
        super().__init__()
        self.bytes = nn.Embedding(256, CHARACTER_WIDTH)
        self.lstm = _bilstm(CHARACTER_WIDTH, units)
        self.highway = nn.Linear(2 * units, 4 * units)

    def forward(self, instances: Sequence[Sequence[str]]) -> Tensor:
        device = self.bytes.weight.device
        distinct = dict.fromkeys(word for words in instances for word in words)
        spelt = [torch.tensor(list(word.encode()[:LONGEST_SPELLING] or b" ")) for word in distinct]
        _, (last, _) = self.lstm(_pack(self.bytes(padded(spelt, device)), list(map(len, spelt))))
        vectors = torch.cat([last[-2], last[-1]], -1)
        change, gate = self.highway(vectors).chunk(2, -1)
        vectors = vectors.lerp(change.relu(), gate.sigmoid())
        rows = {word: row for row, word in enumerate(distinct)}
        return vectors[
            padded([torch.tensor([rows[w] for w in each]) for each in instances], device)
        ]


def _bilstm(width: int, units: int) -> nn.LSTM:
    return nn.LSTM(width, units, num_layers=2, batch_first=True, bidirectional=True)


def _pack(vectors: Tensor, lengths: list[int]) -> PackedSequence:
    return pack_padded_sequence(vectors, lengths, batch_first=True, enforce_sorted=False)
