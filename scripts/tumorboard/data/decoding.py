"""Opens images as 8-bit RGB, and checks a whole set of them."""

import struct
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image, UnidentifiedImageError

from tumorboard.errors import InputError, listed

MOST_PIXELS = 80_000_000

_TOO_LARGE = f"over {MOST_PIXELS // 10**6} megapixels; cut it into tiles"


def open_rgb(path: str | Path) -> Image.Image:
    """Decode an image, or raise InputError."""
    try:
        with Image.open(path, formats=["PNG", "JPEG", "TIFF", "BMP"]) as image:
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            image.load()
            return _as_rgb(image)
    except Image.DecompressionBombError:
        cause = _TOO_LARGE
    except FileNotFoundError:
        cause = "no such file"
    except UnidentifiedImageError:
        cause = "corrupt, or not a PNG, JPEG, TIFF or BMP image"
    except (OSError, ValueError, SyntaxError, EOFError, struct.error) as error:
        cause = f"corrupt or unreadable: {error}"
    raise InputError(f"{path} ({cause})")


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip these at 255. Cameras put 10, 12, 14 or 16 bits into the 16.
        values = np.nan_to_num(np.asarray(image, dtype=np.float32)).clip(min=0)
        bits = max(8, int(values.max()).bit_length())
        is_unit_range = image.mode == "F" and values.max() <= 1
        full_scale = 1 if is_unit_range else 2 ** (bits + bits % 2) - 1
        image = Image.fromarray((values * (255 / full_scale)).round().astype(np.uint8))
    elif image.has_transparency_data:
        glass = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(glass, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def with_pixel_digests(samples: pd.DataFrame, threads: int) -> pd.DataFrame:
    """Add the digest by which identical images are known, whatever their file format."""

    def digest(path: str) -> str | InputError:
        try:
            image = open_rgb(path)
        except InputError as error:
            return InputError(*error.args)
        return sha256(repr(image.size).encode() + image.tobytes()).hexdigest()[:24]

    with ThreadPoolExecutor(threads) as pool:
        digests = list(pool.map(digest, samples["path"]))
    if unreadable := [f"\n  {error}" for error in digests if isinstance(error, InputError)]:
        raise InputError(
            f"{len(unreadable):,} of {len(samples):,} images cannot be read. "
            f"Replace or remove them:{''.join(unreadable)}"
        )
    samples = samples.assign(pixel_digest=digests)
    disputed = samples[samples.groupby("pixel_digest")["label"].transform("nunique") > 1]
    if not disputed.empty:
        sets = (" = ".join(paths) for _, paths in disputed.groupby("pixel_digest")["path"])
        raise InputError(f"The same image has both labels: {listed(sets)}. Keep one of each.")
    return samples


def pixel_facts(digests: pd.Series) -> dict[str, Any]:
    """How many images repeat another, and a checksum of them all."""
    checksum = sha256("".join(sorted(digests)).encode()).hexdigest()
    return {"duplicates": int(digests.duplicated().sum()), "checksum": checksum}
