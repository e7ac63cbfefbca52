"""The PyTorch side of the taggers. The names of their parameters are part of the format."""
