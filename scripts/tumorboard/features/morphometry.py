"""Measures cell groups and nuclei, in pixels. What an image has none of is NaN."""

import cv2
import numpy as np
from skimage.feature import graycomatrix, graycoprops
from skimage.segmentation import watershed

from tumorboard.features.segmentation import segment

_GROUP_GAP = 7
_SMALLEST_NUCLEUS = 20
_TEXTURE_LEVELS = 16
_SHAPE = ["area", "perimeter", "circularity", "convexity", "eccentricity", "darkness"]
_HU = [f"hu{order}" for order in range(1, 8)]
_HISTOGRAM = ["mean", "deviation", "skew", "energy", "entropy"]
_COOCCURRENCE = ["ASM", "contrast", "homogeneity", "correlation", "entropy"]


def measure(pixels: np.ndarray, method: str) -> tuple[dict[str, float], np.ndarray]:
    """An image's `groups_*` and `nuclei_*` features, and the mask that they come from."""
    mask = segment(pixels, method)
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    nuclei = _nuclei(mask, grey) | _histogram(pixels[mask], grey[mask]) | _texture(mask, grey)
    features = {f"groups_{name}": value for name, value in _groups(mask).items()}
    return features | {f"nuclei_{name}": value for name, value in nuclei.items()}, mask


def _groups(mask: np.ndarray) -> dict[str, float]:
    """Structure: nuclei that nearly touch are one group. High grades fall apart into many."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_GROUP_GAP, _GROUP_GAP))
    joined = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_CLOSE, disc)
    areas = cv2.connectedComponentsWithStats(joined)[2][1:, cv2.CC_STAT_AREA]
    mean, variation = _mean_and_variation(areas)
    return {
        "count": len(areas),
        "coverage": areas.sum() / mask.size,
        "area": mean,
        "dispersion": variation,
    }


def _nuclei(mask: np.ndarray, grey: np.ndarray) -> dict[str, float]:
    rows = [_shape(outline, grey) for outline in _outlines(mask)]
    table = np.array(rows).reshape(len(rows), len(_SHAPE) + len(_HU) + 2)
    features: dict[str, float] = {"count": len(rows)}
    for name, values in zip(_SHAPE, table.T, strict=False):
        # Variation between nuclei is what a pathologist calls pleomorphism.
        features[name], features[f"{name}_variation"] = _mean_and_variation(values)
    means = table.mean(axis=0) if rows else np.full(table.shape[1], np.nan)
    features |= dict(zip(_HU, means[len(_SHAPE) :], strict=False))
    # A slide has no up, so what counts is how well the long axes agree.
    features["alignment"] = np.hypot(*means[-2:])
    # A proxy for mitoses, not a detector: nuclei far darker than the image's typical one.
    darkness = table[:, _SHAPE.index("darkness")]
    typical = np.median(darkness) if rows else 0
    margin = max(3 * 1.4826 * np.median(np.abs(darkness - typical)), 10) if rows else 0
    return features | {"hyperchromatic": int((darkness > typical + margin).sum())}


def _outlines(mask: np.ndarray) -> list[np.ndarray]:
    """Each nucleus's outline, with touching ones parted at their waist."""
    depth = cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, 5)
    depth = cv2.GaussianBlur(depth, (0, 0), 1.5)
    peaks = mask & (depth >= cv2.dilate(depth, np.ones((9, 9), np.uint8)) - 0.1)
    labels = watershed(-depth, cv2.connectedComponents(peaks.astype(np.uint8))[1], mask=mask)
    touches_later = cv2.dilate(labels.astype(np.float32), np.ones((3, 3), np.uint8)) > labels
    parted = ((labels > 0) & ~touches_later).astype(np.uint8)
    outlines, _ = cv2.findContours(parted, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return [outline for outline in outlines if cv2.contourArea(outline) >= _SMALLEST_NUCLEUS]


def _shape(outline: np.ndarray, grey: np.ndarray) -> list[float]:
    left, top, width, height = cv2.boundingRect(outline)
    inside = np.zeros((height, width), dtype=np.uint8)
    cv2.drawContours(inside, [outline], -1, (1,), cv2.FILLED, offset=(-left, -top))
    moments = cv2.moments(inside, binaryImage=True)
    enclosed, perimeter = cv2.contourArea(outline), cv2.arcLength(outline, closed=True)
    # The axes of the ellipse with the same second moments; the angle is twice the long one's.
    axis = complex(moments["mu20"] - moments["mu02"], 2 * moments["mu11"])
    spread, angle = moments["mu20"] + moments["mu02"], np.angle(axis)
    return [
        moments["m00"],
        perimeter,
        4 * np.pi * enclosed / perimeter**2,
        enclosed / cv2.contourArea(cv2.convexHull(outline)),
        np.sqrt(2 * abs(axis) / (spread + abs(axis))),
        255 - cv2.mean(grey[top : top + height, left : left + width], inside)[0],
        # Absolute, as the last changes its sign in a mirror.
        *np.abs(cv2.HuMoments(moments).ravel()),
        np.cos(angle),
        np.sin(angle),
    ]


def _histogram(colours: np.ndarray, grey: np.ndarray) -> dict[str, float]:
    names = [*(f"histogram_{name}" for name in _HISTOGRAM), "red", "green", "blue"]
    if not len(grey):
        return dict.fromkeys(names, np.nan)
    shares = np.bincount(grey) / len(grey)
    mean, deviation = grey.mean(), grey.std()
    skew = shares @ (np.arange(len(shares)) - mean) ** 3 / deviation**3 if deviation else 0
    entropy = -shares[shares > 0] @ np.log2(shares[shares > 0])
    values = [mean, deviation, skew, shares @ shares, entropy, *colours.mean(axis=0)]
    return dict(zip(names, map(float, values), strict=True))


def _texture(mask: np.ndarray, grey: np.ndarray) -> dict[str, float]:
    """Haralick's measures of the chromatin, from neighbours that are both within nuclei."""
    levels = np.where(mask, grey // (256 // _TEXTURE_LEVELS) + 1, 0).astype(np.uint8)
    pairs = graycomatrix(levels, [1], [0, np.pi / 2], _TEXTURE_LEVELS + 1, symmetric=True)
    within = pairs[1:, 1:].sum(axis=3, keepdims=True)
    return {
        f"texture_{name.lower()}": graycoprops(within, name).item() if within.any() else np.nan
        for name in _COOCCURRENCE
    }


def _mean_and_variation(values: np.ndarray) -> tuple[float, float]:
    if not len(values):
        return np.nan, np.nan
    return values.mean(), values.std() / (values.mean() or 1)
