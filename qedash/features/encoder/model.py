"""Loading a Hugging Face encoder, and running it on the texts that are not in the cache."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.util import find_spec
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from qedash import progress
from qedash.errors import QedashError
from qedash.features.encoder.cache import VectorCache
from qedash.hashing import content_hash
from qedash.storage import State

DEFAULT_ENCODER = "sentence-transformers/LaBSE"
DEPTH = 0.6  # middle layers tell most about single words, and the layers above need not run
WINDOW = 256  # subwords; a longer text is encoded in pieces
BATCH_SUBWORDS = {"cpu": 768, "cuda": 16_384, "mps": 4_096}
TEXTS_PER_WRITE = 1_000


class Encoder:
    """A Hugging Face model, by name or in a folder. It is loaded only when a text is not in the cache."""

    def __init__(self, name: str) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise QedashError(
                'The encoder features need an extra: run pip install ".[encoder]" in your clone of qedash.'
            )
        self.name = str(Path(name).resolve()) if Path(name).is_dir() else name

    @cached_property
    def identity(self) -> str:
        """Changes with the weights in a folder, so that stale vectors are never reused."""
        folder = Path(self.name)
        files = sorted(path for path in folder.glob("*") if path.suffix in (".safetensors", ".json"))
        return content_hash(*files, DEPTH, WINDOW) if files else content_hash(self.name, DEPTH, WINDOW)

    def state(self) -> State:
        return {"name": self.name, "identity": self.identity}

    @classmethod
    def from_state(cls, state: State) -> Encoder:
        encoder = cls(state["name"])
        if encoder.identity != state["identity"]:
            raise QedashError(f"The model needs the encoder in {state['name']}, which has moved or changed.")
        return encoder

    def vectors(self, texts: Sequence[str]) -> list[np.ndarray]:
        """For each text, int8 [words + 1, D] directions. The last row stands for the whole text."""
        cache = VectorCache(self.identity)
        found = cache.read(set(texts))
        missing = sorted(set(texts) - set(found), key=len)
        for some in progress.each(list(batched(missing, TEXTS_PER_WRITE, strict=False))):
            fresh, encoded = {}, self._encode(some)
            try:
                for _ in progress.each(some, "Encoding segments"):
                    text, vectors = next(encoded)
                    fresh[text] = vectors.tobytes()
            finally:
                cache.write(fresh)  # a cancelled run keeps what it has done
            found |= fresh
        return [np.frombuffer(found[text], np.int8).reshape(len(_words(text)) + 1, -1) for text in texts]

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import torch
        import transformers

        transformers.logging.set_verbosity_error()  # it would list the dropped layers
        transformers.logging.disable_progress_bar()
        device = torch.accelerator.current_accelerator(check_available=True)
        # Native 16-bit arithmetic is three times as fast, and the vectors are stored as int8 anyway.
        halved = not device and torch.cpu.get_capabilities().get("avx512_bf16")
        precision = torch.bfloat16 if halved else torch.float32
        try:
            config = transformers.AutoConfig.from_pretrained(self.name, trust_remote_code=False)
            config.num_hidden_layers = max(1, round(DEPTH * config.num_hidden_layers))
            tokenizer = transformers.AutoTokenizer.from_pretrained(self.name, trust_remote_code=False)
            model = transformers.AutoModel.from_pretrained(
                self.name, config=config, use_safetensors=True, trust_remote_code=False, dtype=precision
            )
            trial = tokenizer(
                [["a"], ["a", "b"]], is_split_into_words=True, padding=True, return_tensors="pt"
            )
            model(**trial)  # a model that is not a text encoder fails here
        except (OSError, ValueError, AttributeError) as error:
            raise QedashError(
                f"The encoder {self.name} could not be loaded: name a Hugging Face text encoder that this "
                "machine can reach, or a folder with its tokenizer and safetensors weights."
            ) from error
        return tokenizer, model.eval().to(device or "cpu")

    def _encode(self, texts: Sequence[str]) -> Iterator[tuple[str, np.ndarray]]:
        tokenizer, model = self._loaded
        words = [_words(text) or [""] for text in texts]
        pieces = tokenizer(
            words,
            is_split_into_words=True,
            truncation=True,
            max_length=WINDOW,
            return_overflowing_tokens=True,
        )
        owners = pieces["overflow_to_sample_mapping"]
        pending = np.bincount(owners)
        sums = [np.zeros((len(_words(text)) + 1, model.config.hidden_size), np.float32) for text in texts]
        for piece, states in self._run(pieces["input_ids"]):
            owner = owners[piece]
            word_ids = [-1 if word is None else word for word in pieces.word_ids(piece)]
            np.add.at(sums[owner], word_ids, states)  # the special tokens gather in the last row
            pending[owner] -= 1
            if not pending[owner]:
                largest = np.abs(sums[owner]).max(axis=1, keepdims=True).clip(1e-9)
                yield texts[owner], np.rint(127 * sums[owner] / largest).astype(np.int8)

    def _run(self, pieces: list[list[int]]) -> Iterator[tuple[int, np.ndarray]]:
        """The hidden states of each piece, in batches of like length so that little is padding."""
        import torch

        tokenizer, model = self._loaded
        waiting = sorted(range(len(pieces)), key=lambda piece: -len(pieces[piece]))
        budget = BATCH_SUBWORDS.get(model.device.type, BATCH_SUBWORDS["cpu"])
        while waiting:
            size = budget // len(pieces[waiting[0]])
            batch, waiting = waiting[:size], waiting[size:]
            padded = tokenizer.pad(
                {"input_ids": [pieces[piece] for piece in batch]}, padding_side="right", return_tensors="pt"
            )
            with torch.inference_mode():
                states = model(**padded.to(model.device)).last_hidden_state.float().cpu().numpy()
            for piece, row in zip(batch, states, strict=True):
                yield piece, row[: len(pieces[piece])]


def _words(text: str) -> list[str]:
    return text.split(" ") if text else []
