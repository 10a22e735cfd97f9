"""Recovery records: write them beside an archive's other records, and mend damage with them."""
