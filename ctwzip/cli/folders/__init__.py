"""The commands pack and unpack, and the listing of members."""
