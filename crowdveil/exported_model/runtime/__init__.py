"""All that labels a new text. `export` copies this package into every model, as it is.

So it imports only the standard library, NumPy, ONNX Runtime, tokenizers, and itself by relative
names. `classifier_math.py` alone differs in the copy.
"""
