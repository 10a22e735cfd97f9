"""Generated files whose lines begin with a time: common among users' data, and absent from Debian's."""

import datetime
import random

START = datetime.datetime(2023, 3, 14, 6, 30)
ROUTES = ("/", "/login", "/search?q=%d", "/api/orders/%d", "/api/users/%d/cart", "/static/app.js", "/health")
STATUSES = (200,) * 16 + (201, 304, 304, 404, 500)


def meter_readings(rows: int = 7000) -> bytes:
    """A reading every quarter of an hour: a wandering voltage, a load, and their running total."""
    dice, lines = random.Random(0), ["time,meter,volts,watts,total_wh\n"]
    decivolts, watts, total = 2300, 400, 1_204_000
    for row in range(rows):
        decivolts += dice.randint(-3, 3) + (2300 - decivolts) // 20
        watts = abs(watts + dice.randint(-20, 20)) if dice.random() < 0.3 else watts
        total += watts // 4
        time = START + datetime.timedelta(minutes=15 * row)
        lines.append(f"{time.isoformat()}Z,M-17,{decivolts / 10},{watts},{total}\n")
    return "".join(lines).encode()


def request_log(rows: int = 4000) -> bytes:
    """Requests at random times, from a few busy clients and many rare ones."""
    dice, time, lines = random.Random(0), START, []
    clients = [f"10.{dice.randrange(4)}.{dice.randrange(256)}.{dice.randrange(256)}" for _ in range(300)]
    for row in range(rows):
        time += datetime.timedelta(milliseconds=dice.randrange(1 << dice.randrange(13)))
        client = clients[dice.randrange(dice.randint(1, len(clients)))]
        route = dice.choice(ROUTES).replace("%d", str(dice.randrange(5000)))
        lines.append(
            f"{time.isoformat(' ', 'milliseconds')} INFO request={880_000 + row} {client} "
            f"GET {route} {dice.choice(STATUSES)} {dice.randrange(1 << dice.randrange(3, 10))}ms\n"
        )
    return "".join(lines).encode()
