"""A sample that primes the model."""

import hashlib


class Dictionary:
    """Sample data that primes the model. Keep one for many small records: it primes only once."""

    def __init__(self, data: bytes) -> None:
        self.data = bytes(memoryview(data))
        self.id = hashlib.sha256(self.data).digest()[:4]
