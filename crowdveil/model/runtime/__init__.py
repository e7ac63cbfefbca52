"""What labels new texts."""
