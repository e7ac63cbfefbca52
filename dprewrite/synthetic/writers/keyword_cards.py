"""Keyword cards, for a language that no writer knows: "Stichwörter: wecker, morgen, stellen"."""

import re
from collections.abc import Sequence

import numpy as np

from dprewrite.label_topics_and_rest import TaskWording
from dprewrite.synthetic.briefs_and_pool.briefs import Brief, WriterKind

# "Keywords". Some backends show a worker nothing but the text, so each card says what it is.
_HEADINGS = {
    "ar": "كلمات مفتاحية", "bg": "Ключови думи", "bn": "মূল শব্দ", "ca": "Paraules clau",
    "cs": "Klíčová slova", "da": "Nøgleord", "de": "Stichwörter", "el": "Λέξεις-κλειδιά",
    "en": "Keywords", "es": "Palabras clave", "fa": "کلیدواژه ها", "fi": "Avainsanat",
    "fil": "Mga susing salita", "fr": "Mots-clés", "he": "מילות מפתח", "hi": "मुख्य शब्द",
    "hu": "Kulcsszavak", "id": "Kata kunci", "is": "Lykilorð", "it": "Parole chiave",
    "ja": "キーワード", "ko": "키워드", "lt": "Raktažodžiai", "lv": "Atslēgvārdi",
    "mk": "Клучни зборови", "ms": "Kata kunci", "nb": "Stikkord", "nl": "Trefwoorden",
    "pl": "Słowa kluczowe", "pt": "Palavras-chave", "ro": "Cuvinte-cheie", "ru": "Ключевые слова",
    "sh": "Ključne riječi", "sk": "Kľúčové slová", "sl": "Ključne besede", "sv": "Nyckelord",
    "ta": "முக்கியச் சொற்கள்", "tr": "Anahtar kelimeler", "uk": "Ключові слова",
    "ur": "کلیدی الفاظ", "vi": "Từ khóa", "zh": "关键词",
}  # fmt: skip


class CardWriter:
    """Shows each brief's own words. It never names the label that a brief was meant for."""

    kind: WriterKind = "cards"

    def __init__(self, language: str) -> None:
        self._heading = _HEADINGS.get(language, _HEADINGS["en"])

    def check(self, task: TaskWording, count: int) -> None:
        """It needs no model, so nothing can fail."""

    def write(
        self, task: TaskWording, briefs: Sequence[Brief], generator: np.random.Generator
    ) -> list[str]:
        cards = (filter(None, (brief.opening, *brief.words)) for brief in briefs)
        texts = (f"{self._heading}: {', '.join(words)}" for words in cards)
        return [re.sub(r"σ\b", "ς", text) for text in texts]  # which case-folding had changed
