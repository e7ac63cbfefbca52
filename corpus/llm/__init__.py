"""Language models behind an OpenAI-compatible endpoint. What is sent has left the machine."""

from corpus.llm.llm_client import ChatClient

__all__ = ["ChatClient"]
