"""Training of the judge's language model. The only module that needs torch."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from treegraft_generator.judge.network import Network
from treegraft_generator.judge.wordtable import WordTable, stem

BATCH_TOKENS = 900
MIN_STEPS_PER_EPOCH = 100  # a small text gets small batches
LEARNING_RATE = 0.005
EXACT_WORDS = 256  # the commonest words are in every softmax
SAMPLED_WORDS = 512  # and these stand for the rest
NORMALISING_WEIGHT = 0.15


def _parts(words: Sequence[str]) -> Tensor:
    """Each word's three rows of the embedding: its own, its stem's and its ending's.

    Sharing the last two lets "kayaks" learn from "kayak" and from other plurals.
    """
    rows: dict[tuple[str, str], int] = {}
    parts = []
    for word in words:
        ending = re.search(r"(?<=...)(ing|ed|ly|est|er|ion|ness|ment|al|ous|ful|ble|ss|s)$", word)
        shape = ("ending", ending[0]) if ending else ("bare", word)
        keys = [("word", word), ("stem", stem(word)), shape]
        parts.append([rows.setdefault(key, len(rows)) for key in keys])
    return torch.tensor(parts)


class _Model(nn.Module):
    def __init__(self, table: WordTable, width: int, hidden: int) -> None:
        super().__init__()
        self.parts = _parts(table.words)
        self.pieces = nn.Parameter(torch.randn(int(self.parts.max()) + 1, width) * 0.03)
        self.word_bias = nn.Parameter(torch.from_numpy(table.log_rates.copy()))
        self.lstm = nn.LSTM(width, hidden)
        self.projection = nn.Linear(hidden, width, bias=False)
        self.exact = min(EXACT_WORDS, len(table) - 1)
        self.proposal = torch.from_numpy(table.counts[self.exact :] ** 0.6).float()
        self.proposal /= self.proposal.sum()

    def vectors(self, words: Tensor) -> Tensor:
        return nn.functional.embedding_bag(self.parts[words], self.pieces, mode="sum")

    def loss(self, batch: Tensor) -> Tensor:
        """Σ -log P(word) + α (log Z)², with the rare words' share of Z estimated by sampling."""
        drawn = torch.multinomial(self.proposal, SAMPLED_WORDS, replacement=True)
        rivals = torch.cat([torch.arange(self.exact), drawn + self.exact])
        expected_draws = torch.cat([torch.ones(self.exact), SAMPLED_WORDS * self.proposal[drawn]])
        vectors = self.vectors(torch.cat([batch.flatten(), rivals]))
        words = vectors[: batch.numel()].view(*batch.shape, -1)
        states, _ = self.lstm(nn.functional.dropout(words[:-1], 0.1))
        expected = self.projection(nn.functional.dropout(states, 0.1)).flatten(0, 1)
        targets = batch[1:].flatten()
        right = (expected * words[1:].flatten(0, 1)).sum(1) + self.word_bias[targets]
        wrong = torch.addmm(
            self.word_bias[rivals] - expected_draws.log(), expected, vectors[batch.numel() :].T
        ).masked_fill(targets[:, None] == rivals, -1e4)
        log_z = torch.logaddexp(right, wrong.logsumexp(1))
        return (log_z - right + NORMALISING_WEIGHT * log_z**2).sum()

    def export(self) -> Network:
        weights = dict(self.lstm.named_parameters())
        tensors = (
            self.vectors(torch.arange(len(self.parts))),
            self.word_bias,
            weights["weight_ih_l0"].T,
            weights["weight_hh_l0"].T,
            weights["bias_ih_l0"] + weights["bias_hh_l0"],
            self.projection.weight.T,
        )
        return Network(*(tensor.detach().contiguous().numpy() for tensor in tensors))


def _batches(sentences: Sequence[list[int]], tokens: int, rng: np.random.Generator) -> list[Tensor]:
    """One epoch, as (length, sentences) arrays. Equal lengths need no padding."""
    by_length = defaultdict(list)
    for sentence in sentences:
        by_length[len(sentence)].append(sentence)
    batches = []
    for length, group in by_length.items():
        rows = rng.permutation(np.array(group))
        count = min(len(group), -(-len(group) * (length - 1) // tokens))
        batches += [torch.from_numpy(part.T.copy()) for part in np.array_split(rows, count)]
    return [batches[number] for number in rng.permutation(len(batches))]


def train_network(
    table: WordTable,
    texts: Sequence[str],
    *,
    width: int,
    hidden: int,
    epochs: int,
    seed: int,
    progress: Callable[[int, int], None],
) -> Network:
    """Fit the network with Adam, at a rate that rises briefly and then falls to zero."""
    # One thread, so that the weights do not depend on the machine's cores.
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    sentences = [table.encode(text) for text in texts]
    tokens = int(np.clip(sum(map(len, sentences)) // MIN_STEPS_PER_EPOCH, 64, BATCH_TOKENS))
    batches = [batch for _ in range(epochs) for batch in _batches(sentences, tokens, rng)]
    model = _Model(table, width, hidden)
    optimiser = torch.optim.AdamW(
        [
            {"params": [p for p in model.parameters() if p.dim() == 2], "weight_decay": 0.04},
            {"params": [p for p in model.parameters() if p.dim() == 1], "weight_decay": 0.0},
        ],
        betas=(0.9, 0.99),
        fused=True,
    )
    for step, batch in enumerate(batches):
        done = (step + 1) / len(batches)
        for group in optimiser.param_groups:
            group["lr"] = LEARNING_RATE * min(done / 0.01, 1 - done)
        optimiser.zero_grad()
        (model.loss(batch) / tokens).backward()
        nn.utils.clip_grad_norm_([*model.lstm.parameters(), model.projection.weight], 1.0)
        optimiser.step()
        progress(step + 1, len(batches))
    torch.set_flush_denormal(False)
    return model.export()
