"""Language models behind an OpenAI-compatible endpoint. What is sent has left the machine."""

from corpus.chat.llm_client import KEY_VARIABLE, ChatClient, checked_endpoint, describe_model
from corpus.chat.llm_prices import Meter, Tariff

__all__ = ["KEY_VARIABLE", "ChatClient", "Meter", "Tariff", "checked_endpoint", "describe_model"]
