"""Other ways to see a stretch's records: as rows, or as channels. Trials choose among them."""

import itertools

from ctwzip.kernels import ROW_MISSES
from ctwzip.layers.arrays import forms
from ctwzip.layers.arrays.layout import MAX_FIELDS, Layout, Stretch
from ctwzip.layers.arrays.records import Reading
from ctwzip.native import Buffer

MIN_FOUND_ROW, MAX_FOUND_ROW, MIN_ROWS = 16, 16384, 6
MAX_SURVEYED = 1 << 18  # records
MIN_POINTS, MAX_POINTS, RECORDS_PER_POINT = 512, 2048, 128
ROW_SHARE = 0.93  # of the median lag's misses: a row predicts at least so much better
MULTIPLE_SHARE = 1.03  # a fraction of the best length wins unless it misses more than this
CHANNELS, CHANNEL_CONTRAST = (2, 3, 4), 1.08  # steps differ so much between phases if these are channels


def variants(data: bytes, stretch: Stretch) -> list[Layout]:
    """Return the stretch's own layout, and any others that look likely."""
    layout = stretch.layout
    if layout.row:
        is_narrow = len(layout.items) * layout.row <= MAX_FIELDS
        return [layout, Layout(layout.items * layout.row, layout.plane)] if is_narrow else [layout]
    if stretch.is_recording:
        return [layout]
    count = min(stretch.size // layout.record_size, MAX_SURVEYED)
    start = stretch.start + (stretch.size // layout.record_size - count) // 2 * layout.record_size
    middle, layouts = data[start : start + count * layout.record_size], [layout]
    if len(layout.items) == 1 and (channels := _channels(middle, layout)) > 1:
        layouts.append(Layout(layout.items * channels))
    return layouts + [each._replace(row=row) for each in layouts if (row := _row(middle, each))]


def _channels(records: bytes, layout: Layout) -> int:
    """Channels that are much alike pass for one, but the step from the last to the first is larger."""
    costs = Reading(layout, 0).record_costs(records[: 1 << 16])
    for channels in CHANNELS:
        sums = [sum(costs[phase::channels]) for phase in range(channels)]
        if max(sums) > CHANNEL_CONTRAST * min(sums):
            return channels
    return 1


def _row(records: bytes, layout: Layout) -> int:
    """Return the likeliest number of records in a row, or 0."""
    count = len(records) // layout.record_size
    lags = min(count // MIN_ROWS, MAX_FOUND_ROW) + 1
    if lags <= MIN_FOUND_ROW:
        return 0
    costs = Reading(layout, 0).field_costs(records, len(records) // 2)
    form = forms.fit(records[: count * layout.record_size], layout)[costs.index(max(costs))]
    points, buffer = min(max(count // RECORDS_PER_POINT, MIN_POINTS), MAX_POINTS), Buffer(8 * lags)
    ROW_MISSES(records, layout.record_size, Buffer.of("q", form), points, Buffer(16 * count), buffer)
    misses = buffer.view.cast("d").tolist()
    bar = ROW_SHARE * sorted(misses)[lags // 2]
    # Short lags do well in any smooth signal: a row's length is a dip after the misses have risen.
    peaks = itertools.accumulate(misses, max)
    dips = [
        lag
        for lag, peak in enumerate(peaks)
        if lag >= MIN_FOUND_ROW and misses[lag] < min(bar, ROW_SHARE * peak)
    ]
    best = min(dips, key=misses.__getitem__, default=0)
    return next((lag for lag in dips if best % lag == 0 and misses[lag] <= MULTIPLE_SHARE * misses[best]), 0)
