"""Word codes: common English words become one or two bytes, so a model has fewer and better symbols.

FROZEN since format 2, the vocabulary included.
"""

from ctwzip.transforms.words.codes import MAX_GROWTH, MEMORY, VOCABULARY, Codebook, in_word_codes, standard

__all__ = ["MAX_GROWTH", "MEMORY", "VOCABULARY", "Codebook", "in_word_codes", "standard"]
