"""Pretrained models on this machine: finding and loading them, and the sentence encoder."""
