"""The pipeline's adapters for other programs."""
