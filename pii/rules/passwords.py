"""Passwords in prose: as phrases, or some words away from their label.

Any words can be a password. So what stands in a password's place is masked unless it is known to
be a remark about one, such as "too short" or "sent by mail".
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby, takewhile

from mnemonic import Mnemonic

from pii.languages.language import Language
from pii.spans import Span
from pii.text.patterns import FUNCTION_WORDS, any_of, any_word, word_set
from pii.words import lexicon_sources
from pii.words.lexicon import WORD, cached_lists
from pii.words.product_names import PRODUCTS

_FLAGS = re.VERBOSE | re.IGNORECASE
_OF_SECRETS = any_of(
    """pass recovery seed secret backup wallet security memorable unlock master door safe vault
    encryption decryption mnemonic"""
)
_PHRASES = rf"""(?: (?:{_OF_SECRETS}|code|key|login|wi-?fi|\w{{2,6}}[ -]word) [ _-]? phrase
    | {_OF_SECRETS} [ _-]? (?:words|(?<=[ ])word|seed|key|answer) | mnemonic
    | seed (?=:[ ]?[a-z]|[ ]is[ ][a-z]) )"""
_SECRET = r"(?P<whose>(?:my|our|shared|client|api)[ ])? (?P<secret>secret) (?=[ ](?:is|was)\b|:)"
_FUNCTION_WORDS = word_set(FUNCTION_WORDS)
_GRAMMAR = word_set(
    f"""{FUNCTION_WORDS} again against already although always anymore anyway anywhere being between
    both cannot either else enough even ever every everywhere exactly however instead less like
    might must neither never nor nothing quite rather something somehow somewhat somewhere still
    though today twice unless very whenever whether will within without yesterday yet gives says
    shows another anything everything"""
)
# What is said of passwords, other than with a word that describes by its ending.
_STATES = """bad blank different due easy empty fine forgotten gone good hard incorrect invalid
    known long lost ok okay right safe secure sent set short shown stolen unknown weak written
    wrong"""
_TOPICS = word_set(
    """access account app case change character characters digit digits error field issue letter
    letters login number numbers ones page password phrase problem prompt screen secret seed symbol
    symbols time times user wallet word words work"""
)
_NUMBERS = word_set("one two three four five six seven eight ten twelve")
_TALK = word_set(
    f"""{_STATES} active automatic broken chosen compatible complex confidential correct critical
    down essential fail fails given hidden identical important impossible inactive include includes
    insecure kept last longer lower lowercase mandatory mine necessary new next offline old online
    optional personal plain possible pretty private random ready reset same sensitive shorter
    similar simple slow strong stronger stuck temporary unique unsafe upper uppercase valid visible
    works"""
).union(_TOPICS, _NUMBERS)
_DESCRIBES = re.compile(
    r"\d{1,2} | \w+n't | (?P<stem>\w{2,}?) (?:i?ed|ing|i?ly|[ai]ble|ful|less)", _FLAGS
)
_OPENINGS = any_of(
    f"""{_STATES} not no too so very still always never also now just case in on at with for about
    over under more less only all either both exactly what where that it a an the_same the_one
    somewhere something nothing one(?!_one|_two) [0-9]+ somewhat quite rather"""
)
_OPENS_A_REMARK = re.compile(
    rf"""(?: \w{{2,20}}(?:ed|ing|ly) | {_OPENINGS}
           | (?:six|eight|ten|twelve) [ ] (?:char|digit|letter|word|or|to)\w{{0,7}} ) (?![\w-])
      | (?:correct|valid|strong) (?=[ ](?:and|but|so|as|for|on|in|enough|yet|now)\b|\W*\Z)""",
    _FLAGS,
)
_OPENS_A_SENTENCE = word_set("the my our i we all")
_VERB = any_of("keeps is was will won't does doesn't cannot can't says")
_NEXT_CLAUSE = rf"""(?: {any_of("but so which because if when until or_something by_default")}
    | i[ ](?:think|believe) | and [ ] {any_of("it i the now nothing forgot lost")}
    | and [ ] (?:\w{{2,20}}[ ])? {_VERB} )"""
_CLAUSE = re.compile(
    rf"""[^\s"'] [^\n.,;!?()"]{{2,300}}? (?=[ ]?(?:[\n.,;!?()"]|\Z)|[ ]-[ ]|[ ]{_NEXT_CLAUSE}\b)""",
    _FLAGS,
)
_TOKEN = re.compile(
    r"""(?<![^\s"'(`*]) [^\s"'(`*] (?:[^\s"'(`]|\b'\b){2,62} [^\s"'`.,;:?)*]
        (?=["'`.,;:?)*]*+(?:\s|\Z))""",
    _FLAGS,
)
_QUOTED = re.compile(r"""(?<![^\s(]) (["']) (?P<value> \w[^\n]{2,100}? ) \1 (?!\w)""", _FLAGS)
_LOOKS_MADE_UP = re.compile(r"(?=.*[a-z]{2}) (?=.*[\d!#$%^&+]) .{6,}", _FLAGS)
_EVERYDAY = re.compile(
    rf"""[^\W\d]+!+ | \d+-?[a-z]{{1,10}} | [a-z]+-\d+ | .*(?:[/<>=\[\]{{}}]|\(|\.[a-z]{{2}}).*
       | {any_of(f"{PRODUCTS} windows office win sha base utf argon pbkdf oauth log")}
         \d[\w.]{{0,4}}""",
    _FLAGS,
)
_TYPING = any_of("typed? typing enter(?:ed|ing)? try(?:ing)? tried used? using with")
_WORDS_IN_A_ROW = re.compile(r"(?<![\w'@./-]) [a-z]{2,20}+ (?:[ ][a-z]{2,20}+\b(?!')){2,}", _FLAGS)
_ADVERB = any_of("now still just probably simply either")
# What comes before a value: surely, if it is the thing typed, and perhaps after a mere "is".
_GIVES = re.compile(
    rf"""(?: \b (?P<typed> typed? | typing | entered | tr(?:y|ied)[ ](?:both|either)
                        | (?:told|gave)[ ](?:them|him|her|me) | (?:made|set)[ ]it(?:[ ]to)? )
           | \b (?P<pronoun> it'?s | (?:it|one|mine)[ ](?:is|was) )
           | \b (?P<states> is | was | be | been | try | tried | (?:is|was)[ ](?:the|my)[ ]pass\w+ )
           | (?P<colon>:)
           | \b {any_of("to used? using chose picked set reads says")} | , )
         [ ] (?:{_ADVERB}[ ])? ["']? \Z""",
    _FLAGS,
)
_CHANGED = re.compile(
    r"(?:\b(?:re)?set|chang|updat|switch)\w{0,3} [ ] (?:\w{1,12}[ ]){0,3} \Z", _FLAGS
)
_USED = re.compile(rf"\b {_TYPING} [ ] (?:\w{{1,12}}[ ]){{0,2}} \Z", _FLAGS)
_COMPOUNDS = word_set("change field generator manager page policy prompt recovery reset vault")
_FROM_TO = re.compile(r"[ ]from[ ] (\S{3,60}) [ ]to[ ] (\S{2,60}[^\s.,;])", _FLAGS)
_ANOTHER = re.compile(r",?[ ](?:and|or|then)[ ] ([^\W\d]{4,40}) \b", _FLAGS)
_OPENS_A_CLAUSE = re.compile(r"(?: \b(?:the|an?|my|our|your) | [.!?] ) [ ] \Z", _FLAGS)
_NEW_SUBJECT = re.compile(r"[.?!:\n] | \b(?:and|but|so|because|although|when|while)\b", _FLAGS)
_NEXT_WORD = re.compile(r"[ ]([\w']++)")
_WORDS_AND_COMMAS = re.compile(r"\b [a-z]{2,20}+ (?:,[ ]?[a-z]{2,20}+){2,30} \b", _FLAGS)
_IS_THE = re.compile(r"""["']? [ ] (?:is|was|as|for) [ ] (?:\w{1,12}[ ]){1,3} \Z""", _FLAGS)
_GRAMMAR_ZIPF = 5.7  # a commoner word, such as "of" or "time", is part of a sentence
_EVERYDAY_ZIPF = 4.5
_BEFORE, _AFTER = 60, 140  # characters from the label in which a password is looked for
_LONGEST_PET_NAME = 6  # letters. An adjective as short as "fluffy" is a likely password.
_SHORT_CLAUSE = 4  # words
_PRODUCTS = word_set(PRODUCTS)


class Passwords:
    def __init__(self, language: Language) -> None:
        self._lexicon, cues = language.lexicon, language.cues
        self._is_english = language.code == "en"
        password = any_word(cues.labels["PASSWORD"])
        verb = any_word(f"{cues.assigning} are were reads became set_to changed_to")
        verb = rf"(?: {verb} | (?:\w{{2,8}}[ ]){{1,2}} be(?:en)? )"  # "used to be"
        self._label = re.compile(rf"\b(?:(?P<phrase>{_PHRASES})|{password}|{_SECRET}) s?\b", _FLAGS)
        self._link = re.compile(
            rf"""[*"']{{0,3}} (?: (?:[ ](?:for|on|to|of|i|we)(?:[ ][\w.'/~-]{{1,40}}){{1,8}}?)?
                     (?: [ ] {verb}\b :? (?:[ ]{_ADVERB}\b)? | (?P<colon>[ ]?[:=]) )
                   | (?P<weak> ,? (?:[ ](?:and|so))? [ ](?:i|we)[ ] {_TYPING} | , | [ ](?:to|as)
                             | [ ][-—→] | (?=[ ]\() ) )
                 (?:\s{{1,4}}+|(?<=[:=])(?=["'])) \(? (?P<quote>["'])?""",
            _FLAGS,
        )

    def find(self, text: str) -> Iterator[Span]:
        yield from _recovery_phrases(text)
        for label in self._label.finditer(text):
            phrases = [*self._stated(text, label), *self._strings_of_words(text, label)]
            for start, end in phrases:
                end = _end_of_wallet_words(text, end) if label["phrase"] else end
                yield Span(start, end, "PASSWORD", 0.9, "rule:passphrase")
            if label["secret"]:
                continue
            nearby = [*self._nearby(text, label), *_quoted(text, label), *_changed(text, label)]
            yield from (Span(*place, "PASSWORD", 0.6, "rule:near_password") for place in nearby)

    def _stated(self, text: str, label: re.Match[str]) -> Iterator[tuple[int, int]]:
        """What follows "the password is"."""
        if not (link := self._link.match(text, label.end())):
            return
        start = end = link.end()
        if link["quote"]:
            end = text.find(link["quote"], start, start + 300)
        elif label["phrase"] and (listed := _WORDS_AND_COMMAS.match(text, start)):
            end = listed.end()
        elif clause := _CLAUSE.match(text, start):
            end += len(" ".join(self._value_in(clause[0].split(" "), label, link)))
        if end > start:
            yield start, end

    def _value_in(self, words: list[str], label: re.Match[str], link: re.Match[str]) -> list[str]:
        """A short clause or a passphrase goes whole, and another up to a word of grammar."""
        run = list(takewhile(self._is_content, words))
        if label["secret"]:  # more often a remark than a password is
            is_odd = sum(map(self._is_odd, run)) >= (2 if label["whose"] else 3)
            return words if is_odd and not _OPENS_A_REMARK.match(words[0]) else []
        is_new = link["weak"] == " to" and _before(_CHANGED, label)
        if link["weak"] is not None and (not is_new or words[0] in _never_nouns()):
            return run if len(run) >= 3 and self._is_odd(run[0]) else []
        if label["phrase"] and link["colon"]:
            return words
        if self._is_remark(words, run, bool(label["phrase"])):
            return []
        is_short = len(words) <= _SHORT_CLAUSE and "".join(words).isalpha()
        return words if label["phrase"] or is_short or not run else run

    def _is_remark(self, words: list[str], run: list[str], is_a_phrase: bool) -> bool:
        """It must be made of a remark's words, and open as one does."""
        if not self._is_english:  # whose remarks are not listed, so one word is left to other rules
            return len(run) < 2 or len(words) > _SHORT_CLAUSE
        zipfs = {word: self._lexicon.usage(word).zipf for word in words}
        if words[0].lower() in _OPENS_A_SENTENCE:  # "my dog has fleas", not "the one that works"
            run = [word for word in words if zipfs[word] < _GRAMMAR_ZIPF]
        elif is_a_phrase or len(words) <= _SHORT_CLAUSE or not run:  # "never say never"
            run = [*run, *takewhile(self._goes_on, words)]
        if any(map(self._is_odd, run)):
            return False
        if (opening := _OPENS_A_REMARK.match(" ".join(words))) or is_a_phrase:
            return bool(opening)
        if len(words) == 1:
            return words[0].lower() not in _TOPICS
        if words[0] in _OPENS_A_SENTENCE and 3 <= len(words) <= _SHORT_CLAUSE:
            return min(zipfs.values()) >= _EVERYDAY_ZIPF
        has_grammar = any(zipfs[w] >= _GRAMMAR_ZIPF and w not in _NUMBERS for w in words[:2])
        return has_grammar or len(words) > _SHORT_CLAUSE

    def _goes_on(self, word: str) -> bool:
        """What follows "to" or "rejected" is the rest of a sentence."""
        is_a_verdict = word not in _GRAMMAR and self._describes(word)
        return not is_a_verdict and word.lower() not in _FUNCTION_WORDS

    def _is_content(self, word: str) -> bool:
        is_grammar = not self._is_english and self._lexicon.usage(word).zipf >= _GRAMMAR_ZIPF
        return word.isalnum() and not is_grammar and word.lower() not in _GRAMMAR

    def _is_odd(self, word: str) -> bool:
        """No word of a remark about a password."""
        return self._is_content(word) and word.lower() not in _TALK and not self._describes(word)

    def _describes(self, word: str) -> bool:
        """As "tedious" and "expired" do. "Spring" and "butterfly" only end like such a word."""
        if word in _never_nouns() and len(word) > _LONGEST_PET_NAME:
            return True
        if not (form := _DESCRIBES.fullmatch(word)) or not (stem := form["stem"]):
            return bool(form)
        stem = stem.removeprefix("un") if len(stem) > 4 else stem
        spellings = (stem, f"{stem}e", f"{stem}y", stem[:-1] if stem[-1] == stem[-2] else stem)
        is_derived = any(len(s) > 2 and self._lexicon.usage(s).zipf >= 2.5 for s in spellings)
        is_a_participle = word.endswith("ed") and len(word) > _LONGEST_PET_NAME
        return (is_derived or is_a_participle) and not self._lexicon.is_only_a_noun(word)

    def _strings_of_words(self, text: str, label: re.Match[str]) -> Iterator[tuple[int, int]]:
        """Three plain words or more with no grammar between them, on either side of the label."""
        if not label["phrase"]:
            yield from self._after_its_use(text, label)
            return
        for listed in _WORDS_AND_COMMAS.finditer(text, label.end(), label.end() + _AFTER):
            if sum(map(self._is_odd, WORD.findall(listed[0]))) >= 4:
                yield listed.span()
        before = _WORDS_IN_A_ROW.finditer(text, max(0, label.start() - _BEFORE), label.start())
        for row in (*before, *_WORDS_IN_A_ROW.finditer(text, label.end(), label.end() + _AFTER)):
            words = WORD.finditer(text, *row.span())
            for is_content, group in groupby(words, lambda word: self._is_content(word[0])):
                run = self._without_verbs(list(group)) if is_content else []
                bare = [word[0] for word in run if not self._lexicon.is_inflected(word[0])]
                if len(bare) >= 3 and not _before(_OPENS_A_CLAUSE, run[0]):
                    yield run[0].start(), run[-1].end()

    def _after_its_use(self, text: str, label: re.Match[str]) -> Iterator[tuple[int, int]]:
        """As in "with the password slow green river", unlike "with the password manager"."""
        row = _WORDS_IN_A_ROW.match(text, label.end() + 1, label.end() + _AFTER)
        if row and _before(_USED, label):
            run = list(takewhile(self._is_content, row[0].split(" ")))
            if len(run) >= 3 and sum(map(self._is_odd, run)) >= 2 and run[0] not in _COMPOUNDS:
                yield row.start(), row.start() + len(" ".join(run))

    def _without_verbs(self, run: list[re.Match[str]]) -> list[re.Match[str]]:
        """Leave out a "type" that opens the words, and a "stopped working" that ends them."""
        while run and run[-1][0].endswith(("ed", "ing")) and self._lexicon.is_inflected(run[-1][0]):
            run = run[:-1]
        return run[1:] if run and re.fullmatch(_TYPING, run[0][0], _FLAGS) else run

    def _nearby(self, text: str, label: re.Match[str]) -> Iterator[tuple[int, int]]:
        """A word with digits or symbols in it, or one that is given as a value would be."""
        for token in _TOKEN.finditer(text, max(0, label.start() - _BEFORE), label.end() + _AFTER):
            if _LOOKS_MADE_UP.fullmatch(token[0]) and not _EVERYDAY.fullmatch(token[0]):
                yield token.span()
            elif self._is_given(token, label):
                yield token.span()
                other = _ANOTHER.match(text, token.end())
                if other and self._stands_alone(other[1], text, other.end()):
                    yield other.span(1)

    def _is_given(self, token: re.Match[str], label: re.Match[str]) -> bool:
        """The weaker the words before it, the rarer it must be."""
        lexicon, text, word = self._lexicon, token.string, token[0]
        verb, zipf = _before(_GIVES, token), lexicon.usage(word).zipf
        is_unknown = zipf < 2 and not lexicon.is_only_a_word(word)
        is_rare = is_unknown or (zipf < 3 and word.istitle())
        follows = token.start() >= label.end()
        if is_rare and len(word) > 5 and word.isalpha() and word.lower() not in _PRODUCTS:
            return bool(verb if follows else _IS_THE.fullmatch(text, token.end(), label.start()))
        may_describe = word in _never_nouns() or word in _TALK
        if verb and verb["typed"] and follows and may_describe and zipf < _EVERYDAY_ZIPF:
            return not _OPENS_A_REMARK.match(word)
        if not (verb and self._is_english and self._stands_alone(word, text, token.end())):
            return False
        if verb["typed"]:
            return True
        if not follows or word in _never_nouns():
            return False
        is_of_label = not _NEW_SUBJECT.search(text, label.end(), verb.start())
        is_stated = verb["states"] and (is_of_label or self._is_a_rare_noun(word) or word.isdigit())
        return bool(verb["pronoun"] or is_stated or (verb["colon"] and is_of_label))

    def _stands_alone(self, word: str, text: str, end: int) -> bool:
        """As in "... is cappuccino.", where no noun or verb goes on with the sentence."""
        after = _NEXT_WORD.match(text, end)
        ends = not after or after[1].lower() in _GRAMMAR or after[1].endswith("ly")
        return ends and (self._is_odd(word) or self._is_a_rare_noun(word) or word.endswith("ly"))

    def _is_a_rare_noun(self, word: str) -> bool:
        lexicon = self._lexicon
        return lexicon.usage(word).zipf < _EVERYDAY_ZIPF and lexicon.is_only_a_noun(word)


@cache
def _never_nouns() -> frozenset[str]:
    return frozenset(cached_lists("never-nouns", lexicon_sources.never_nouns)["words"])


def _before(pattern: re.Pattern[str], place: re.Match[str]) -> re.Match[str] | None:
    """The pattern's match that ends where `place` starts."""
    return pattern.search(place.string, max(0, place.start() - _BEFORE), place.start())


def _quoted(text: str, label: re.Match[str]) -> Iterator[tuple[int, int]]:
    """What a screen "says" is a message."""
    for quoted in _QUOTED.finditer(text, max(0, label.start() - _AFTER), label.end() + _AFTER):
        verb = _before(_GIVES, quoted) if quoted.start() >= label.end() else None
        is_given = verb and (verb["typed"] or verb["pronoun"] or verb["states"])
        if is_given or _IS_THE.fullmatch(text, quoted.end(), label.start()):
            yield quoted.span("value")


def _changed(text: str, label: re.Match[str]) -> Iterator[tuple[int, int]]:
    if _before(_CHANGED, label) and (both := _FROM_TO.match(text, label.end())):
        yield from (both.span(n) for n in (1, 2) if both[n].lower() not in _GRAMMAR | _TALK)


_FEWEST_WALLET_WORDS = 9  # of 12 or more, so that a mistyped word hides nothing
_WORD_LIST = re.compile(r"\b [a-z]{3,9} (?: [\s,;\d.):\"'-]{1,12}+ [a-z]{3,9} \b ){8,}+", _FLAGS)
_ONE_MORE = re.compile(r",?[ ] (?:and[ ])? ([\w']++) (?=([ ]\w)?)", _FLAGS)


@cache
def _wallet_words() -> frozenset[str]:
    return frozenset(Mnemonic("english").wordlist)


def _end_of_wallet_words(text: str, end: int) -> int:
    """A phrase may go on after a comma or an "and"."""
    for word in _ONE_MORE.finditer(text, end, end + 2 * _AFTER):
        is_prose = word[2] and word[1].lower() in _GRAMMAR | _NUMBERS
        if word.start() == end and word[1].lower() in _wallet_words() and not is_prose:
            end = word.end()
    return end


def _recovery_phrases(text: str) -> Iterator[Span]:
    """A wallet's phrase needs no label: all its words are among the 2,048 of BIP 39."""
    for candidate in _WORD_LIST.finditer(text):
        words = list(re.compile("[A-Za-z]+").finditer(text, *candidate.span()))
        # Capitalised words are a table's header: "Address, City, Region".
        listed = [word[0].lower() in _wallet_words() and not word[0].istitle() for word in words]
        listed[0] = words[0][0].lower() in _wallet_words()
        for i, word in enumerate(words[2:-2], 2):
            is_alone = all(listed[i - 2 : i] + listed[i + 1 : i + 3])
            listed[i] |= is_alone and word[0].lower() not in _GRAMMAR
        for is_listed, group in groupby(zip(listed, words, strict=True), lambda pair: pair[0]):
            if is_listed and len(run := [word for _, word in group]) >= _FEWEST_WALLET_WORDS:
                end = _end_of_wallet_words(text, run[-1].end())
                yield Span(run[0].start(), end, "SECRET", 0.5, "rule:recovery_phrase")
