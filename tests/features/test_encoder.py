import shutil
import string
from pathlib import Path

import numpy as np
import pytest

from qedash import progress
from qedash.errors import Cancelled, QedashError
from qedash.features import Featurizer
from qedash.features.encoder import cache as cache_module
from qedash.features.encoder import model as model_module
from qedash.features.encoder.model import Encoder

TEXTS = ["saa sab , sac", "", "taa", "saa " * 300 + "end"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A tiny BERT with random weights, whose subwords are letters."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    folder = tmp_path_factory.mktemp("tiny-encoder")
    letters = list(string.ascii_lowercase)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    transformers.BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
    return folder


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("QEDASH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "encoder"


def encoded_afresh(folder, texts):
    """The vectors, and whether the model had to run."""
    steps = []
    with progress.listening(lambda done, step: steps.append(step)):
        return Encoder(str(folder)).vectors(texts), bool(steps)


def test_without_the_extra_the_install_command_is_given(monkeypatch):
    monkeypatch.setattr(model_module, "find_spec", lambda name: None)
    with pytest.raises(QedashError, match=r'pip install "\.\[encoder\]"'):
        Featurizer("encoder")


def test_every_word_gets_a_vector_even_beyond_the_window(folder):
    vectors = Encoder(str(folder)).vectors(TEXTS)
    assert [one.shape for one in vectors] == [(5, 16), (1, 16), (2, 16), (302, 16)]
    assert all((np.abs(one).max(axis=1) == 127).all() for one in vectors)


def test_a_text_is_encoded_alike_in_any_batch(folder, cache):
    together, _ = encoded_afresh(folder, TEXTS)
    shutil.rmtree(cache)
    (alone,), ran = encoded_afresh(folder, TEXTS[2:3])
    assert ran and np.abs(alone.astype(int) - together[2]).max() <= 1


def test_the_cache_is_reused_and_rebuilt_when_damaged(folder, cache):
    first, _ = encoded_afresh(folder, TEXTS)
    assert not encoded_afresh(folder, TEXTS[::-1])[1]
    (file,) = cache.iterdir()
    assert b"saa sab" not in file.read_bytes()
    file.write_bytes(file.read_bytes()[:5_000])
    again, ran = encoded_afresh(folder, TEXTS)
    assert ran and all(map(np.array_equal, again, first, strict=True))
    assert not encoded_afresh(folder, TEXTS)[1]


@pytest.mark.parametrize("module", [model_module, cache_module])
def test_a_change_to_the_encoding_code_starts_a_new_cache(module, tmp_path, monkeypatch):
    package = shutil.copytree(Path(module.__file__).parent, tmp_path / "package")
    before = cache_module.VectorCache("model").path
    monkeypatch.setattr(cache_module, "__file__", str(package / "cache.py"))
    assert cache_module.VectorCache("model").path == before
    (package / Path(module.__file__).name).write_text("changed")
    assert cache_module.VectorCache("model").path != before


def test_the_cache_drops_its_oldest_texts(folder, monkeypatch):
    monkeypatch.setattr(cache_module, "TEXTS_KEPT", 2)
    for text in "abc":
        encoded_afresh(folder, [text])
    assert [encoded_afresh(folder, [text])[1] for text in "cba"] == [False, False, True]


def test_a_cancelled_run_keeps_its_work(folder):
    def cancel(done, step):
        if done > 0:
            raise Cancelled

    with pytest.raises(Cancelled), progress.listening(cancel):
        Encoder(str(folder)).vectors(["a b c", "d"])
    assert [encoded_afresh(folder, [text])[1] for text in ("a b c", "d")] == [False, True]


def test_a_folder_without_a_model_is_refused(folder, tmp_path):
    with pytest.raises(QedashError, match="could not be loaded"):
        Encoder(str(tmp_path)).vectors(["a"])


def test_encoder_features_predict_and_need_the_same_encoder_later(folder, training, unseen, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    featurizer = Featurizer("encoder", encoder=str(copy))
    assert "meaning_recall" in featurizer.fit_transform(training, training["hter"]).names
    features = featurizer.transform(unseen)
    assert np.corrcoef(features.values[:, 0], unseen["hter"])[0, 1] > 0.8
    state = featurizer.state()
    np.testing.assert_array_equal(Featurizer.from_state(state).transform(unseen).values, features.values)
    (copy / "config.json").write_text("{}")
    with pytest.raises(QedashError, match="moved or changed"):
        Featurizer.from_state(state)
