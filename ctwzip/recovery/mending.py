"""Work out what a damaged archive was, as far as its recovery records allow."""

import bisect
import contextlib
import functools
import itertools
import re
import zlib
from collections.abc import Callable, Iterator

from ctwzip.container.frame import MAGIC
from ctwzip.container.groups import Group, largest_single_lane
from ctwzip.container.reader import Reader
from ctwzip.container.records import OPENING_TAGS, Recovery, pack_recovery, recovery_payload
from ctwzip.container.source import Source
from ctwzip.errors import CTWError
from ctwzip.recovery.code import errors_of_lane, xor
from ctwzip.recovery.overlay import Overlay
from ctwzip.recovery.protector import coder_of, pack_set
from ctwzip.recovery.survey import content_of, survey

_PIECE_SIZE = 1 << 17  # larger ones would each take fresh pages
# A record may be forged, or misplaced, and so claim any group. All attempts together may cover the archive
# so many times, and each counts for some bytes more.
_PASSES, _ATTEMPT_COST, _FREE_ATTEMPTS = 4, 1 << 12, 256
_HEAD_SIZE, _LEAST_HEAD = 12, len(MAGIC) + 1  # of a record, up to its group's checksum; and up to its length
_OPENING = re.compile(b"%b[%b]" % (MAGIC, re.escape(bytes(OPENING_TAGS))))


class Mending:
    """Afterwards, `overlay` has the right bytes. `read` takes a position and a size."""

    def __init__(self, read: Callable[[int, int], bytes], length: int) -> None:
        self.overlay = Overlay()
        self.damage = 0  # the bytes of the shards and records that were mended
        self.margins: list[int] = []  # for each mended group, the bytes in one more burst that it can lose
        self._read = read
        self._settled: list[tuple[int, int]] = []  # where groups start, and their records stop
        claims, marks = survey(read, length)
        self.has_records = bool(claims or marks)
        budget = _PASSES * length + _FREE_ATTEMPTS * _ATTEMPT_COST
        for (start, group), votes in claims.most_common():
            stop = start + group.size + group.shape.set_size
            if stop - start <= budget and self._is_open(start, stop):
                budget -= stop - start
                is_intact = self._checksum(start, group.size) == group.checksum
                if is_intact and votes == group.shape.records:
                    bisect.insort(self._settled, (start, stop))
                else:
                    budget -= _ATTEMPT_COST
                    self._mend(start, group, is_intact)
        for start, stop in itertools.pairwise([*marks, length]):
            if budget > 0 and self._is_open(start, start + 1):
                budget -= _ATTEMPT_COST
                self._replace_lost_set(start, stop, marks[start])

    def vouches_for(self, position: int) -> bool:
        """Whether it lies in a group that is intact or mended, or among its records."""
        return not self._is_open(position, position + 1)

    def _is_open(self, start: int, stop: int) -> bool:
        number = bisect.bisect(self._settled, (stop, 0))
        return not number or self._settled[number - 1][1] <= start

    def _pieces(self, start: int, size: int, overlay: Overlay | None = None) -> Iterator[bytes]:
        for at in range(start, start + size, _PIECE_SIZE):
            piece = self._read(at, min(start + size - at, _PIECE_SIZE))
            yield overlay.over(at, piece) if overlay else piece

    def _checksum(self, start: int, size: int, overlay: Overlay | None = None) -> int:
        return functools.reduce(
            lambda crc, piece: zlib.crc32(piece, crc), self._pieces(start, size, overlay), 0
        )

    def _mend(self, start: int, group: Group, is_intact: bool) -> None:
        shape, first = group.shape, start + group.size
        found = b"".join(self._pieces(first, shape.set_size))
        records = [found[at : at + shape.record_size] for at in range(0, shape.set_size, shape.record_size)]
        payloads = {
            number: recovery_payload(record, shape)
            for number, record in enumerate(records)
            if content_of(record) == Recovery(group, number)
        }
        patches = {} if is_intact else self._solve(start, group, payloads)
        if patches is None or not self._is_open(start, first + shape.set_size):
            return
        bisect.insort(self._settled, (start, first + shape.set_size))
        for number, patch in patches.items():
            self.overlay.add(start + number * shape.shard, patch)
        lost = [number for number in range(shape.records) if number not in payloads]
        if lost and not self._is_cut_and_joined(first, found, shape.set_size):
            right = pack_set(group, coder_of(group, self._pieces(start, group.size, self.overlay)))
            for at in (number * shape.record_size for number in lost):
                self.overlay.add(first + at, right[at : at + shape.record_size])
        losses = [0] * shape.lanes
        for number in (*patches, *lost):
            losses[number % shape.lanes] += 1
        self.damage += sum(map(len, patches.values())) + len(lost) * shape.record_size
        self.margins.append(shape.longest_burst(shape.rows - max(losses)))

    def _solve(self, start: int, group: Group, payloads: dict[int, bytes]) -> dict[int, bytes] | None:
        """Return the right bytes of the damaged shards by number, if they give the group its checksum."""
        shard, lanes, rows = group.shape
        computed = coder_of(group, self._pieces(start, group.size)).payloads(rows)
        patches, trial = {}, Overlay()
        for lane in range(lanes):
            numbers = (number for number in range(lane, lanes * rows, lanes) if number in payloads)
            differences = {number // lanes: xor(payloads[number], computed[number]) for number in numbers}
            places = range(lane * shard, group.size, lanes * shard)
            if (errors := errors_of_lane(differences, len(places), shard)) is None:
                return None
            for row, error in errors.items():
                damaged = self._read(start + places[row], min(shard, group.size - places[row]))
                patches[row * lanes + lane] = xor(damaged, error)
        patches = dict(sorted(patches.items()))
        for number, patch in patches.items():
            trial.add(start + number * shard, patch)
        return patches if self._checksum(start, group.size, trial) == group.checksum else None

    def _is_cut_and_joined(self, first: int, found: bytes, size: int) -> bool:
        """Whether another archive begins where records should be, which must not vanish beneath them."""
        return bool(_OPENING.search(found)) and (
            len(found) < size or self._read(first + size, len(MAGIC)) not in (b"", MAGIC)
        )

    def _replace_lost_set(self, start: int, stop: int, share: int) -> None:
        """A small group has few records, or one. If all are damaged, its mark still tells what they were."""
        if stop - start > largest_single_lane(share):
            return
        source = Source()
        source.buffer += b"".join(self._pieces(start, stop - start))
        reader = Reader(source)
        with contextlib.suppress(CTWError):
            while header := reader.header():
                reader.payload(header)
                reader.skip(header)
        if reader.streams and reader.stream is None:
            group = Group(share, source.position, self._checksum(start, source.position))
            # Without the remains of a record, this may be a cut that took more streams.
            head = source.copy(0, _HEAD_SIZE)
            right = pack_recovery(group, 0, bytes(group.shape.payload_size))
            if sum(map(int.__eq__, head, right)) >= max(len(head) - 1, _LEAST_HEAD):
                self._mend(start, group, is_intact=True)
