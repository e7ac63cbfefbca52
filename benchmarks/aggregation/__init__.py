"""Accuracy and speed of the methods that turn votes into labels."""
