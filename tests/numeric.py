"""Arrays, recordings and pictures for tests. Only integer arithmetic and division make them: no libm."""

import io
import random
import wave

import numpy as np


def noise(count, spread, seed=0):
    rng = random.Random(seed)
    return np.array([sum(rng.randrange(-spread, spread + 1) for _ in range(2)) for _ in range(count)])


def walk(count, spread=20, seed=0):
    return np.cumsum(noise(count, spread, seed))


def tone(count, seed=0):
    """Noise through a resonator."""
    samples = [0, 0]
    for push in noise(count, 40, seed).tolist():
        samples.append((1900 * samples[-1] - 1000 * samples[-2]) // 1024 + push)
    return np.array(samples[2:])


def stereo(count):
    return np.stack([tone(count), tone(count) // 2 + tone(count, 1) // 4], axis=1).astype("<i2")


def terrain(rows, columns, seed=0):
    return noise(rows * columns, 3, seed).reshape(rows, columns).cumsum(0).cumsum(1)


def photo(rows, columns):
    light = terrain(rows, columns) // 6
    channels = [light + terrain(rows, columns, seed) // 40 for seed in (1, 2, 3)]
    return abs((np.stack(channels, axis=2) + 128) % 510 - 255).astype("u1")


def screenshot(rows, columns):
    rng, pixels = random.Random(0), np.full((rows, columns), 240, "u1")
    glyphs = [np.array(rng.choices([240, 20, 130], k=30)).reshape(6, 5) for _ in range(8)]
    for top in range(2, rows - 6, 9):
        for left in range(2, columns - 20, 6):
            pixels[top : top + 6, left : left + 5] = rng.choice(glyphs)
    return pixels


def timestamps(count):
    return (1_700_000_000_000 + np.cumsum(1000 + noise(count, 2))).astype("<i8") * 1_000_000


def readings(count):
    """Records of a time, a float, a decimal and a small integer."""
    table = np.zeros(count, [("time", "<i8"), ("wave", "<f4"), ("price", "<f8"), ("level", "<i2")])
    table["time"], table["wave"] = timestamps(count), tone(count) / 7 + 2000
    table["price"], table["level"] = (walk(count, 5, 1) + 20_000) / 100, walk(count, 9, 2)
    return table


def awkward(item_type, count):
    """A walk around zero, sown with NaNs of several kinds, infinities, both zeros and the extremes."""
    values, limits = (walk(count) / 7).astype(item_type), np.finfo(item_type)
    specials = [
        np.nan,
        -np.nan,
        np.inf,
        -np.inf,
        0.0,
        -0.0,
        limits.max,
        limits.min,
        limits.smallest_subnormal,
    ]
    for number, special in enumerate(specials):
        values[5 + 7 * number :: 251] = special
    values.view(item_type.replace("f", "u"))[5::502] += 1
    return values


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def wav(frames, width=2):
    """`frames` has a column for each channel."""
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((frames.shape[1], width, 8000, 0, "NONE", ""))
        writer.writeframes(frames.astype("<i4").view("u1").reshape(-1, 4)[:, :width].tobytes())
    return file.getvalue()


def pnm(pixels):
    rows, columns, *channels = pixels.shape
    return b"P%d\n%d %d\n255\n" % (6 if channels else 5, columns, rows) + pixels.tobytes()


def _with_gaps():
    heights = (terrain(30, 40) / 10).astype(">f4")
    heights[10:20, 5:15] = -9999.125
    return npy(heights)


# Small files that between them take every path of the model.
def _with_odd_items():
    records = np.zeros(300, [("time", "<i8"), ("value", ">f4")])
    records["time"], records["value"] = timestamps(300), walk(300) / 100
    records["time"][[0, 150]] += 7
    records["value"][[150, 299]] = 1 / 3
    return npy(records)


KINDS = {
    "odd items": _with_odd_items,
    "timestamps": lambda: timestamps(700).tobytes(),
    "stereo": lambda: wav(stereo(700)),
    "photo": lambda: pnm(photo(24, 32)),
    "pictures": lambda: b"".join(pnm(photo(rows, 20)) + b"between" for rows in (16, 20, 12)),
    "screenshot": lambda: pnm(screenshot(50, 80)),
    "gaps": _with_gaps,
    "volume": lambda: npy(
        (terrain(10, 16) * 9 + walk(8, 30)[:, None, None] + terrain(80, 16).reshape(8, 10, 16)).astype("<i2")
    ),
    "records": lambda: npy(readings(300)),
    "doubles": lambda: npy(awkward("<f8", 130)),
    "halves": lambda: npy(awkward(">f2", 400)),
}
