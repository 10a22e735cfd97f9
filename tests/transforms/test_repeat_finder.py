"""The repeat finder of format 1 takes linear time."""

from ctwzip.kernels import FIND_PIECES
from ctwzip.native import Buffer
from ctwzip.transforms.kernels.layout import NOISE_WINDOW
from ctwzip.transforms.repeats import NOISE
from tests.archives import noise


def test_it_looks_no_further_once_its_list_is_full():
    """Or it would measure a long run again at every anchor, and never move past it."""
    data = noise(500) * 2 + noise(99, seed=1) + bytes(20_000)
    room_for_one, anchors = Buffer(12), Buffer(4 << 12)
    scratch = Buffer(4 * 256), Buffer(1 << 16), anchors
    assert FIND_PIECES(data, 64, NOISE, Buffer(len(data) // NOISE_WINDOW + 1), room_for_one, scratch) == 3
    assert list(room_for_one.view.cast("i")) == [500, 500, 500]
    assert max(anchors.view.cast("i")) <= 1000
