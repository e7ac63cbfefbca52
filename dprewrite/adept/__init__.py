"""ADePT (Krishna, Gupta and Dupuy 2021): encode a text, clip, add noise, decode."""
