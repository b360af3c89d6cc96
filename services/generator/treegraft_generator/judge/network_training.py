"""Training of the judge's language model. The only module that needs torch."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from treegraft_generator.judge.network import Network
from treegraft_generator.judge.wordtable import WordTable, stem
from treegraft_shared.checkpoints import Checkpoints

BATCH_TOKENS = 1600
MIN_STEPS_PER_EPOCH = 100  # a small text gets small batches
LEARNING_RATE = 0.005
EXACT_WORDS = 256  # the commonest words are in every softmax
SAMPLED_WORDS = 512  # and these stand for the rest
NORMALISING_WEIGHT = 0.15
DROPOUT = 0.15
_CHECKPOINT = "judge"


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


def _dropped(values: Tensor) -> Tensor:
    """Dropout with one mask for a whole sentence, which costs far fewer random numbers."""
    return values * nn.functional.dropout(torch.ones_like(values[0]), DROPOUT)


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
        states, _ = self.lstm(_dropped(words[:-1]))
        expected = self.projection(_dropped(states)).flatten(0, 1)
        targets = batch[1:].flatten()
        right = (expected * words[1:].flatten(0, 1)).sum(1) + self.word_bias[targets]
        wrong = torch.addmm(
            self.word_bias[rivals] - expected_draws.log(), expected, vectors[batch.numel() :].T
        ).masked_fill(targets[:, None] == rivals, -1e4)
        log_z = torch.logaddexp(right, wrong.float().logsumexp(1))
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


def _saved(model: _Model, optimiser: torch.optim.Optimizer, epochs_done: int) -> bytes:
    tensors = {"epochs": torch.tensor(epochs_done)}
    for name, weights in model.named_parameters():
        state = {"weights": weights.detach(), **optimiser.state[weights]}
        tensors |= {f"{name}/{part}": value for part, value in state.items()}
    return safetensors.torch.save(tensors)


def _restore(model: _Model, optimiser: torch.optim.Optimizer, saved: bytes) -> int:
    """Load a checkpoint, and return the epochs that it has done."""
    tensors = safetensors.torch.load(saved)
    for name, weights in model.named_parameters():
        weights.data.copy_(tensors.pop(f"{name}/weights"))
        optimiser.state[weights] = {
            key.partition("/")[2]: value.clone()
            for key, value in tensors.items()
            if key.startswith(f"{name}/")
        }
    return int(tensors["epochs"])


def train_network(
    table: WordTable,
    texts: Sequence[str],
    *,
    width: int,
    hidden: int,
    epochs: int,
    seed: int,
    progress: Callable[[int, int], None],
    checkpoints: Checkpoints | None,
) -> Network:
    """Fit the network with Adam, at a rate that rises briefly and then falls to zero."""
    # One thread, so that the weights do not depend on the machine's cores.
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    sentences = [table.encode(text) for text in texts]
    tokens = int(np.clip(sum(map(len, sentences)) // MIN_STEPS_PER_EPOCH, 64, BATCH_TOKENS))
    schedule = [_batches(sentences, tokens, rng) for _ in range(epochs)]
    steps = sum(map(len, schedule))
    model = _Model(table, width, hidden)
    optimiser = torch.optim.AdamW(
        [
            {"params": [p for p in model.parameters() if p.dim() == 2], "weight_decay": 0.06},
            {"params": [p for p in model.parameters() if p.dim() == 1], "weight_decay": 0.0},
        ],
        betas=(0.9, 0.99),
        fused=True,
    )
    # Half precision doubles the speed, but only where the processor has it.
    half = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    saved = checkpoints.load(_CHECKPOINT) if checkpoints else None
    for epoch in range(_restore(model, optimiser, saved) if saved else 0, epochs):
        torch.manual_seed(seed + epoch + 1)  # so that a resumed run ends as an unbroken one does
        for step, batch in enumerate(schedule[epoch], epoch * len(schedule[0]) + 1):
            for group in optimiser.param_groups:
                group["lr"] = LEARNING_RATE * min(step / steps / 0.01, 1 - step / steps)
            optimiser.zero_grad()
            with torch.autocast("cpu", enabled=half):
                loss = model.loss(batch) / tokens
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_([*model.lstm.parameters(), model.projection.weight], 1.0)
            optimiser.step()
            progress(step, steps)
        if checkpoints:
            checkpoints.save(_saved(model, optimiser, epoch + 1), _CHECKPOINT)
    torch.set_flush_denormal(False)
    return model.export()
