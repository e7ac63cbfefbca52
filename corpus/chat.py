"""The client that `crowd.LLMBackend` takes, under its public name."""

from corpus.models.chat import ChatClient

__all__ = ["ChatClient"]
