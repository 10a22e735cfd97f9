"""docs/layers/jpeg.md, "Writing a scan". Bits are strings of digits."""


def digits(number, count):
    return "".join(str(number >> place & 1) for place in reversed(range(count)))


def signed(value):
    """Its size, and its bits."""
    size = abs(value).bit_length()
    return size, digits(value - (value < 0), size)


class Interval:
    def __init__(self, scan, longest_run, most_pending):
        self.scan, self.most_pending = scan, most_pending
        self.longest_run = longest_run if scan.is_progressive else 1
        self.bits, self.predictions, self.run, self.pending = "", [0] * len(scan.planes), 0, ""

    def write_dc(self, member, block):
        value = block[0] >> self.scan.shift
        if self.scan.is_refinement:
            self.bits += digits(value, 1)
        else:
            size, bits = signed(value - self.predictions[member])
            self.bits += self.scan.tables[member][0].get(size, "") + bits
            self.predictions[member] = value

    def end_run(self, table):
        if self.run:
            size = self.run.bit_length() - 1
            self.bits += table.get(16 * size, "") + digits(self.run, size) + self.pending
            self.run, self.pending = 0, ""

    def write_ac(self, member, block):
        scan, table = self.scan, self.scan.tables[member][1]
        values = [(abs(value) >> scan.shift) * (-1 if value < 0 else 1) for value in block[: scan.last + 1]]
        places = range(max(scan.first, 1), scan.last + 1)
        new = [k for k in places if values[k] and not (scan.is_refinement and abs(values[k]) > 1)]
        zeros = 0
        if new:
            self.end_run(table)
        for k in places:
            if values[k] and k not in new:
                self.pending += digits(values[k], 1)
            elif k in new or (zeros == 15 and new and k < new[-1]):
                size, bits = signed(values[k])
                self.bits += table.get(16 * zeros + size, "") + bits + self.pending
                zeros, self.pending = 0, ""
            else:
                zeros += 1
        if scan.last not in new:
            self.run += 1
            if self.run >= self.longest_run or len(self.pending) > self.most_pending:
                self.end_run(table)


def blocks_of(scan, unit):
    y, x = divmod(unit, scan.width)
    for member, plane in enumerate(scan.planes):
        across, down = (plane.across, plane.down) if len(scan.planes) > 1 else (1, 1)
        for row in range(y * down, (y + 1) * down):
            for column in range(x * across, (x + 1) * across):
                yield member, plane.blocks[column, row].coefficients


def write(scan, units, longest_run, most_pending, padding):
    code, length, padding = b"", scan.interval or units, padding or b"\xff"
    for number, start in enumerate(range(0, units, length)):
        interval = Interval(scan, longest_run, most_pending)
        for unit in range(start, min(start + length, units)):
            for member, block in blocks_of(scan, unit):
                if scan.first == 0:
                    interval.write_dc(member, block)
                if scan.last:
                    interval.write_ac(member, block)
        interval.end_run(scan.tables[0][1])
        bits = interval.bits + digits(padding[: number + 1][-1], -len(interval.bits) % 8)
        code += bytes([255, 0xD0 + (number - 1) % 8]) if number else b""
        code += bytes(int(bits[at : at + 8], 2) for at in range(0, len(bits), 8)).replace(b"\xff", b"\xff\0")
    return code
