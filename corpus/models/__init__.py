"""Pretrained models: finding and loading them, the sentence encoder, and chat endpoints."""
