import numpy as np
import pandas as pd
import pytest

from qedash.corpus import from_frame, held_out, source_groups
from qedash.corpus.blocks import find_blocks
from qedash.corpus.splits import split_folds


def random_table(seed, rows=2000):
    """Editors of very different sizes, in two languages, on overlapping sources."""
    rng = np.random.default_rng(seed)
    editors = np.minimum(rng.geometric(0.3, rows), 9)
    return pd.DataFrame(
        {
            "language": rng.choice(["en-de", "en-fr"], rows, p=[0.8, 0.2]),
            "editor": [f"editor {number}" for number in editors],
            "source": [f"text {number}" for number in rng.integers(rows // (1 + seed % 3), size=rows)],
        }
    )


@pytest.mark.parametrize("seed", range(12))
def test_no_source_is_on_both_sides_and_each_task_keeps_its_share(seed):
    table = random_table(seed)
    held = pd.Series(held_out(table, seed))
    assert held.groupby(table["source"]).nunique().max() == 1
    tasks = held.groupby([table["language"], table["editor"]]).agg(["sum", "size"])
    assert (abs(tasks["sum"] - tasks["size"] / 4) <= 3 + 0.02 * tasks["size"]).all()


@pytest.mark.parametrize("seed", range(4))
def test_depends_on_the_seed_but_not_on_names_or_order(seed):
    table = random_table(seed)
    held = held_out(table, seed)
    renamed = table.assign(editor=table["editor"].map(lambda name: name[::-1])).sample(frac=1, random_state=0)
    assert (held_out(renamed, seed) == held[renamed.index]).all()
    assert (held_out(table, seed + 1) != held).any()


def test_an_editor_with_one_row_keeps_it_for_training():
    table = pd.concat(
        [random_table(0), pd.DataFrame([{"language": "en-de", "editor": "new", "source": "text 1"}])]
    )
    assert not any(held_out(table, seed)[-1] for seed in range(10))


def test_near_identical_sources_are_one_group():
    sources = ["It's “done”, OK.", 'it \'s " done " ,  ok .', "IT&apos;S DONE, OK", "It's gone, OK."]
    table = from_frame(pd.DataFrame({"source": sources, "mt": "x", "hter": 0.1})).table
    assert pd.factorize(source_groups(table))[0].tolist() == [0, 0, 0, 1]


def test_without_text_identical_features_are_one_group():
    table = pd.DataFrame({"feature_a": [1.0, 2.0, 1.0], "feature_b": [5.0, 5.0, 5.0], "hter": [0, 0.5, 1]})
    assert pd.factorize(source_groups(table))[0].tolist() == [0, 1, 0]


def test_a_published_split_is_kept_and_other_rows_follow_it():
    table = random_table(1)
    published = table["language"] == "en-de"
    tested = table["source"].str.endswith("7")
    table["split"] = np.where(published, np.where(tested, "test", "train"), "")
    held = held_out(table, 0)
    follows = table["source"].isin(table["source"][published])
    assert (held[follows] == tested[follows]).all()
    assert 0.2 < held[~published].mean() < 0.3


@pytest.mark.parametrize("split", ["train", "test"])
def test_a_split_with_one_side_only_is_drawn_afresh(split):
    assert held_out(random_table(0).assign(split=split), 0).mean() == pytest.approx(0.25, abs=0.02)


def sentences(count, seed=0, words=12):
    rng = np.random.default_rng(seed)
    return [
        " ".join("w" + "".join(rng.choice(list("abcdefgh"), 4)) for _ in range(words)) for _ in range(count)
    ]


def log_of(documents=20, size=10, **columns):
    rows = documents * size
    table = {
        "language": "en-de",
        "editor": np.array(["Ann", "Bo"])[np.arange(rows) % 2],
        "source": sentences(rows),
    }
    return pd.DataFrame(table | {"document": [f"file {i // size}" for i in range(rows)]} | columns)


def test_near_copies_share_a_block_and_other_sources_do_not():
    originals = sentences(300)
    reworded = [text.replace(text.split()[5], "other", 1) + " too" for text in originals]
    table = pd.DataFrame({"source": [*originals, *reworded, "Page 3 of 12", "Page 14 of 1,200"]})
    blocks = find_blocks(table)["block"].to_numpy()
    assert len(set(blocks[:300])) == 300
    assert (blocks[:300] == blocks[300:600]).mean() > 0.98
    assert blocks[-1] == blocks[-2]


def test_one_template_for_everything_still_leaves_something_to_test_on():
    table = log_of(source=[f"Move the box to shelf {number}" for number in range(200)]).drop(
        columns="document"
    )
    assert held_out(table).mean() == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_whole_documents_are_held_out_whatever_their_names_and_order(seed):
    table = log_of()
    held = pd.Series(held_out(table, seed))
    assert held.groupby(table["document"]).nunique().max() == 1
    assert held.mean() == 0.25
    renamed = table.assign(document=table["document"].str[::-1]).sample(frac=1, random_state=0)
    assert (held_out(renamed, seed) == held[renamed.index]).all()


def test_two_versions_of_a_document_are_one_block_but_boilerplate_joins_nothing():
    table = log_of()
    table.loc[10:14, "source"] = table["source"][:5].to_numpy()
    table.loc[29::10, "source"] = "All rights reserved by the owner"
    blocks = find_blocks(table)["block"]
    assert blocks[:20].nunique() == 1
    assert blocks[29::10].nunique() == 1
    assert blocks.nunique() == 19


@pytest.mark.parametrize("documents", [np.arange(200) % 2, np.arange(200) // 100, np.zeros(200, int)])
def test_too_few_documents_or_one_for_each_editor_are_split_by_source(documents):
    assert set(find_blocks(log_of(document=documents.astype(str)))["basis"]) == {"sources"}


@pytest.mark.parametrize("one_file", [False, True])
def test_the_latest_whole_days_are_held_out(one_file):
    table = log_of(date=pd.Timestamp("2026-03-02 09:00") + pd.to_timedelta(np.arange(200) // 10, "D"))
    table = table.assign(document="strings") if one_file else table
    table = table.sample(frac=1, random_state=0)
    assert (held_out(table) == (table.index >= 150)).all()
    assert (held_out(table, hold_out="sources") != held_out(table)).any()


def test_a_late_repeat_of_early_text_is_not_tested_on():
    table = log_of(date=pd.Timestamp("2026-03-02") + pd.to_timedelta(np.arange(200) // 10, "D"))
    table.loc[199, "source"] = table.at[0, "source"]
    assert held_out(table)[[0, 198, 199]].tolist() == [False, True, False]


def test_the_folds_are_quarters():
    table = log_of()
    assert np.bincount(split_folds(table, find_blocks(table), 0)).tolist() == [50] * 4
