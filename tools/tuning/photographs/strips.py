"""What a model is trained on: narrow strips of many pictures, so that it meets them all by turns."""

import io
import itertools
import random
from collections.abc import Iterator, Sequence

from PIL import Image

from ctwzip.layers.jpeg.model import Run
from ctwzip.layers.jpeg.picture import Ring, Transcoder, parse
from ctwzip.native import Buffer

WIDTH = 24  # MCUs
TALLEST = 48  # bands


def recoded(data: bytes, generator: random.Random) -> bytes:
    """Save part of a picture as other programs would: smaller and so sharper, and at another quality."""
    image = Image.open(io.BytesIO(data))
    image.draft("RGB", (generator.choice([600, 1200, 2400]),) * 2)
    side, zoom = 16 * WIDTH, generator.uniform(1.0, 2.0)
    width, height = min(image.width, side * zoom), min(image.height, 2 * side * zoom)
    left, top = generator.uniform(0, image.width - width), generator.uniform(0, image.height - height)
    size = max(round(width / zoom), 1), max(round(height / zoom), 1)
    part = image.convert("RGB").resize(
        size, Image.Resampling.LANCZOS, (left, top, left + width, top + height)
    )
    saved, quality = io.BytesIO(), generator.choice([50, 65, 75, 75, 80, 85, 85, 90, 90, 92, 95, 95, 97, 99])
    part.save(saved, "JPEG", quality=quality, subsampling=generator.choice([0, 1, 2, 2]))
    return saved.getvalue()


def strip(data: bytes, strength: int, weights: Buffer, generator: random.Random) -> Iterator[None]:
    """Code a band of a strip of the picture at each step, and so teach the `weights`."""
    if not (picture := parse(data[2:])):
        return
    frame, ring = picture.frame, Ring(picture.frame)
    mcus, bands = min(frame.mcus, WIDTH), min(picture.bands, TALLEST)
    left, top = generator.randint(0, frame.mcus - mcus), generator.randint(0, picture.bands - bands)
    planes = [plane._replace(start=plane.start + left * plane.across) for plane in frame.planes]
    encode = Run(strength, weights, False, Buffer(0)).begin(frame._replace(planes=planes, mcus=mcus), ring)
    reader = Transcoder(picture, False, data[2:], ring)
    for band in range(top + bands):
        reader.code(band)
        if band >= top:
            encode(band, False)
            yield


def samples(files: Sequence[bytes], generator: random.Random) -> Iterator[bytes]:
    """Draw pictures without end. Large files, which cameras write, come more often."""
    shares = list(itertools.accumulate(len(data) ** 0.75 for data in files))
    while True:
        (data,) = generator.choices(files, cum_weights=shares)
        yield recoded(data, generator) if generator.random() < 0.35 else data
