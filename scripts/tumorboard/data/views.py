"""Which augmented views balance a data set. They depend on no fold."""

import numpy as np
import pandas as pd


def balancing_views(samples: pd.DataFrame) -> pd.DataFrame:
    """A row for each view: its own `sample` name, `view_of`, and its number `view` from 1.

    The images of the smaller class get as many views each as can be, evenly spread.
    """
    counts = np.bincount(samples["label"], minlength=2)
    rare = samples.loc[samples["label"] == counts.argmin(), "sample"].to_numpy()
    shortfall = int(np.ptp(counts)) if len(rare) else 0
    shares = np.diff(np.arange(len(rare) + 1) * shortfall // max(len(rare), 1))
    views = pd.DataFrame({"view_of": np.repeat(rare, shares)}, dtype="str")
    views["view"] = views.groupby("view_of").cumcount() + 1
    views["sample"] = views["view_of"] + "#" + views["view"].astype("str")
    return views


def with_views(samples: pd.DataFrame) -> pd.DataFrame:
    """The sample table and its views, each of which has its source's patient and label."""
    views = balancing_views(samples)
    rows = samples.set_index("sample").loc[views["view_of"]].reset_index(drop=True)
    rows["sample"] = views["sample"]
    if "pixel_digest" in rows:
        rows["pixel_digest"] += "#" + views["view"].astype("str")
    return pd.concat([samples, rows], ignore_index=True)
