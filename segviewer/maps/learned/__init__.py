"""What a network that learned without labels sees in an image: DINOv2 small."""
