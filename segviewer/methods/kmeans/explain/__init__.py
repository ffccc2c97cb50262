"""How k-means is drawn."""
