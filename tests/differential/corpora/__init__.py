"""Cases made from tests that others wrote, which are fetched when the suite runs."""
