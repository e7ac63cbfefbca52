"""All that labels a new text. `export` copies this package into every model, as it is.

So it imports only the standard library, NumPy, ONNX Runtime, tokenizers, and itself by relative
names. `prediction.py` alone differs in the copy.
"""
