"""Copies: bytes that are not modelled because they stand earlier in the stream, or in the dictionary.

What no copy covers are a block's *new* bytes. What comes from earlier blocks, directly or by way of copies
within the block, is *borrowed*; all else are its *own* bytes. Later blocks copy from own bytes alone, so a
source never needs sources of its own.

FROZEN since format 2: the list of copies, and what it means. Which copies are found may change.
"""
