"""What the two cuts share: their graph's parameters, and splitting region after region."""
