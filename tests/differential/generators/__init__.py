"""Cases made from a seed. Each line of a source stands alone, so that any can be cut."""
