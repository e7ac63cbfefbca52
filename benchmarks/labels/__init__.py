"""Label quality of whole jobs under each rewriter, and the controls."""
