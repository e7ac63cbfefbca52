"""Language models behind an OpenAI-compatible endpoint. What is sent has left the machine."""

from corpus.llm.llm_client_and_retries import ChatClient

__all__ = ["ChatClient"]
