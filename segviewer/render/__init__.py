"""Pictures of results, as plain arrays: palettes, overlays and point rasters."""
