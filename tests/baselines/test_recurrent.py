import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

from emphasis_baselines.neural import batching
from emphasis_baselines.neural.network import Spelling
from emphasis_baselines.neural.recurrent import BiLSTM


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_padded_rows_give_the_states_and_gradients_of_torchs_own_bilstm():
    lstm, rows = BiLSTM(5, 4), [torch.randn(length, 5) for length in (3, 7, 1, 6)]
    lengths = [len(row) for row in rows]
    states = lstm.read(pad_sequence(rows, batch_first=True, padding_value=9), lengths)
    together = torch.cat([each[:length] for each, length in zip(states, lengths, strict=True)])
    alone = torch.cat([lstm(row)[0] for row in rows])
    torch.testing.assert_close(together, alone)
    torch.testing.assert_close(
        *(torch.autograd.grad(each.square().sum(), lstm.parameters()) for each in (together, alone))
    )


def test_a_word_is_spelt_the_same_whatever_words_are_read_with_it(monkeypatch):
    monkeypatch.setattr(batching, "PASS_TOKENS", 12)
    spelling, words = Spelling(4), ["a", "wetlands", "of", "a", "carbon", "Élan", ""]
    alone = torch.cat([spelling([[word]]) for word in words], 1)
    torch.testing.assert_close(spelling([words]), alone)
