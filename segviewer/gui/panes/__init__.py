"""The two linked pictures, each with the controls above it and a caption under it."""
