"""Files in and out: images, labels, settings and exports."""
