"""Method 1: binary CTW as it was published, on a compressed trie. FROZEN since format 1."""
