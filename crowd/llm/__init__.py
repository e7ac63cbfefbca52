"""Language models as workers, behind an OpenAI-compatible endpoint."""
