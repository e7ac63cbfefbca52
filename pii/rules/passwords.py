"""Passwords that no label stands beside: in commands, as phrases, or some words away."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby, takewhile

from mnemonic import Mnemonic

from pii.languages.language import Language
from pii.rules.base import Rule
from pii.spans import Span
from pii.text.patterns import FUNCTION_WORDS, any_of, any_word, word_set
from pii.words.lexicon import WORD
from pii.words.product_names import PRODUCTS

_FLAGS = re.VERBOSE | re.IGNORECASE
_ARGUMENT = r"""["']? (?P<value> (?<=") [^"\n]{1,200} (?=") | (?<=') [^'\n]{1,200} (?=')
                               | [^\s"'`<-] [^\s`]{0,200} (?<![.,;)]) )"""


def _after(name: str, before: str, needs: str) -> Rule:
    return Rule(name, "PASSWORD", rf"(?<![\w-]) (?:{before}) {_ARGUMENT}", 0.95, needs=needs)


def _flag(programs: str, flag: str) -> Rule:
    """Elsewhere the same letter means a port or a path, so the program must be named."""
    arguments = r"(?:[^\n|;]|\\\n){0,300}?"
    return _after("command", rf"{any_of(programs)} \b {arguments} [ ] {flag}", any_of(programs))


RULES = (
    _flag("curl", r"(?:-[a-z]{0,3}u[ ]?|--(?:proxy-)?user[ =]) (?=\S{1,200}:)"),
    _flag("http https httpie", r"(?:-a|--auth)[ =] (?=\S{1,200}:)"),
    _flag(r"mysql\w{0,8} mariadb 7za? unrar rar", r"(?-i:-p)"),
    _flag(r"sshpass login mongo\w{0,8} cqlsh cypher-shell useradd xfreerdp", r"(?-i:-p[ ]?|/p:)"),
    _flag(r"sqlcmd bcp isql zip unzip ipmitool mosquitto_\w{3}", r"(?-i:-P)[ ]?"),
    _flag(r"redis-cli valkey-cli", r"(?:(?-i:-a)|auth)[ ]"),
    _flag(r"ldap[a-z]{3,6}", r"(?-i:-w)[ ]?"),
    _flag("ssh-keygen", r"(?-i:-[NP])[ ]"),
    _flag("smbclient rpcclient", r"-U[ ]? (?=\S{1,200}%)"),
    _flag("lftp", r"-u[ ] (?=\S{1,200},)"),
    _flag("nmcli mysqladmin", r"(?:password|[\w-]{1,30}\.psk)[ ]"),
    *(_flag(r"snmp[a-z]{3,8}", rf"(?-i:-{letter})[ ]") for letter in "AXc"),
    _flag("openssl", r"(?:pass:|-k[ ])"),
    _after("command", r"htpasswd[ ]-\w{0,3}b\w{0,3} (?:[ ]\S{1,200}){2} [ ]", "htpasswd"),
    _after("command", r"(?:add_user|change_password)[ ]\S{1,100}[ ]", "add_user|change_pass"),
    _after("command", r"pass[ ] (?=\S{0,60}[a-z]{3}\S{0,60}\d)", "pass "),
    _after("command", r"net[ ]use [^\n]{1,200}? /user:\S{1,100}[ ] (?![/*])", "/user:"),
    _after("command", r"(?:sqlplus|expdp|impdp|rman)[ ](?:-\w[ ])? (?=\w{1,60}/)", r"\w/"),
    _after(
        "command",
        r"""--? (?:\w{1,20}[.-]){0,3} (?:pass(?:word|wd|phrase)?|pwd?|storepass|keypass|token|secret
                                        |api-?key) [ =]
          | (?:\w{1,40}_)? (?:[a-z]{0,20}pass(?:word|wd|phrase)|sshpass) =
          | \w{1,40}_ (?:pass|pwd?|auth|token|secret|(?-i:KEY)) [ ]?=[ ]? (?!none|null|true|false)
          | identified [ ] (?:with[ ]\w{1,40}[ ])? by [ ] (?=["'])
          | (?:login|username) [ ]\S{1,60}[ ] (?<!\band[ ]|[ ]or[ ]|the[ ]) password [ ] (?:\d[ ])?
            (?=\S{1,200}[ ]*(?:\n|\Z))
          | (?:login|credentials|creds) (?::|[ ]is|[ ]are|[ ]was|[ ]were) [ ][\w.@-]{2,60} [ ]?/[ ]?
          | [a-z]{0,20} (?:account|access|secret|private|api) key =
          | requirepass [ ] | masterauth [ ]
          | convertto-securestring [ ] (?:-string[ ])? | authorization"?:[ ]"?basic [ ]""",
        "pass|pw|token|secret|key|auth|identified|securestring|login|cred",
    ),
    _after(
        "command",
        r"echo [ ] (?=[^|\n]{1,200} \| [^|\n]{0,200}? (?:chpasswd|sudo[ ]-S|-stdin))",
        "echo ",
    ),
    _after(
        "command",
        r"""\w{0,20} (?:auth|authenticate|login|credentials?) [ ]?=?[ ]?
            \( ["'][^"'\n]{1,100}["'] ,[ ]? (?=["'])""",
        "auth|login|cred",
    ),
    Rule(
        "connection",
        "PASSWORD",
        r""";[ ]? (?:password|pwd) [ ]?=[ ]? (?P<value> [^;\n"']{1,100} ) (?=[;"'])""",
        needs="; ?p",
    ),
    Rule(
        "connection",
        "PASSWORD",
        r"""(?<![\w.+/-]) (?!mailto|sip|https?:) [a-z][\w.-]{0,60} (?: : | (?<=thin):\w{1,60}/ )
            (?P<value> [^\s/:@]{3,100} ) @ (?=[\w(/-])""",
        needs="@",
    ),
)

_PHRASES = """pass_phrase recovery_phrase recovery_words recovery_seed seed_phrase seed_words
    secret_phrase backup_phrase backup_words wallet_seed wallet_phrase mnemonic mnemonic_phrase
    security_phrase secret_words memorable_phrase code_phrase key_phrase unlock_phrase
    secret_answer security_answer memorable_answer"""
# What opens a remark about a password, and so no password.
_REMARK = re.compile(
    rf"""(?: \w{{2,20}}(?:ed|ing|ly) | {
        any_of(
            '''not no too so very still always never also now just being wrong incorrect invalid
            right fine ok okay good bad weak strong long short lost gone stolen forgotten written
            known unknown safe secure empty blank due case in on at with for about over under more
            less only all either both exactly what where that it a an the_same the_one different
            somewhere something nothing one [0-9]+ somewhat quite rather'''
        )
    } | (?:six|eight|ten|twelve) [ ] (?:char|digit|letter|word|or|to)\w{{0,7}} ) \b
      | (?:correct|valid) (?=[ ](?:and|but|so|as|for|on|in|because|yet|now)\b|\W*\Z)""",
    _FLAGS,
)
_CLAUSE = re.compile(
    r"""[^\s"'] [^\n.,;!?()"]{2,300}?
         (?= [ ]? (?:[\n.,;!?()"]|\Z) | [ ]-[ ]
           | [ ] (?:but|so|which|because|if|when|and[ ](?:it|i|the|now|nothing)) \b )""",
    _FLAGS,
)
_TOKEN = re.compile(
    r"""(?<![^\s"'(`*]) [^\s"'(`*] [^\s"'(`]{4,62} [^\s"'`.,;:?)*] (?=["'`.,;:?)*]*+(?:\s|\Z))""",
    _FLAGS,
)
_LOOKS_MADE_UP = re.compile(r"(?=.*[a-z]{2}) (?=.*[\d!#$%^&+]) .+", _FLAGS)
_EVERYDAY = re.compile(
    rf"""[^\W\d]+!+ | \d+-?[a-z]{{1,10}} | [a-z]+-\d+ | .*(?:[/<>=\[\]{{}}]|\(|\.[a-z]{{2}}).*
       | {any_of(f"{PRODUCTS} windows office win sha base utf argon pbkdf oauth log")}
         \d[\w.]{{0,4}}""",
    _FLAGS,
)
_GIVING = "is was be been to it'?s used? using try tried typed? entered chose picked set reads says"
_TYPING = any_of("typed? typing enter(?:ed|ing)? try(?:ing)? tried used? using with")
_WORDS_IN_A_ROW = re.compile(r"(?<![\w'@./-]) [a-z]{2,20}+ (?:[ ][a-z]{2,20}+\b(?!')){2,}", _FLAGS)
_STATES = re.compile(
    r"""\b (?: is | was | be | been | tried
             | (?P<typed> typed? | typing | entered | (?:told|gave)[ ](?:them|him|her) ) )
        [ ] \Z""",
    _FLAGS,
)
_BEFORE_A_SUBJECT = re.compile(r"(?: \b(?:the|an?|my|our|your) | [.!?] ) [ ] \Z", _FLAGS)
_CLAUSE_ENDS = re.compile(
    rf"[ ]?(?:[^\w\s'-]|\n|\Z) | [ ](?:{any_of(FUNCTION_WORDS)}|\w{{3,12}}ly)\b", _FLAGS
)
_WORDS_AND_COMMAS = re.compile(r"[a-z]{2,20}+ (?:,[ ]?[a-z]{2,20}+){2,30} \b", _FLAGS)
_OWN_SENTENCE = re.compile(r"(?:the|my|our|i|we) (?:[ ][a-z]{1,20}){2,6}", _FLAGS)
_GIVES = re.compile(
    rf"""(?:\b{any_of(_GIVING)}|[:,]) [ ] (?:(?:now|still|just|probably|simply)[ ])? ["']? \Z""",
    _FLAGS,
)
_IS_THE = re.compile(r"""["']? [ ] (?:is|was|as|for) [ ] (?:\w{1,12}[ ]){1,3} \Z""", _FLAGS)
_GRAMMAR_ZIPF = 5.7  # a commoner word, such as "of" or "time", is part of a sentence
_EVERYDAY_ZIPF = 4.5
_BEFORE, _AFTER = 60, 140  # characters from the label in which a password is looked for
_PRODUCTS = word_set(PRODUCTS)
_FUNCTION_WORDS = word_set(FUNCTION_WORDS)


class Passwords:
    def __init__(self, language: Language) -> None:
        self._language, cues = language, language.cues
        password = any_word(cues.labels["PASSWORD"])
        verb = any_word(f"{cues.assigning} are were reads should_be set_to changed_to")
        self._label = re.compile(
            rf"\b (?: (?P<phrase>{any_word(_PHRASES)}|seed(?=:[ ]?[a-z])) | {password} ) s?\b",
            _FLAGS,
        )
        self._link = re.compile(
            rf"""[*"']{{0,3}} (?: (?:[ ](?:for|on|to|of|i|we)(?:[ ][\w.'-]{{1,40}}){{1,8}}?)?
                     (?: [ ] {verb}\b :? | [ ]?[:=] )
                   | (?P<weak> ,? (?:[ ](?:and|so))? [ ](?:i|we)[ ] {_TYPING} | , | [ ](?:to|as)
                             | (?=[ ]\() ) )
                 (?:\s{{1,4}}+|(?<=[:=])(?=["'])) \(? (?P<quote>["'])?""",
            _FLAGS,
        )

    def find(self, text: str) -> Iterator[Span]:
        yield from _recovery_phrases(text)
        for label in self._label.finditer(text):
            yield from self._phrase(text, label)
            yield from self._nearby(text, label)
            if label["phrase"]:
                yield from self._strings_of_words(text, label)

    def _phrase(self, text: str, label: re.Match[str]) -> Iterator[Span]:
        """Several words. Unless a phrase is announced, they must make no sentence."""
        if not (link := self._link.match(text, label.end())):
            return
        start, quote, is_weak = link.end(), link["quote"], link["weak"] is not None
        if quote:
            end = text.find(quote, start, start + 300)
        elif label["phrase"] and (listed := _WORDS_AND_COMMAS.match(text, start)):
            end = listed.end()
        elif _REMARK.match(text[start : start + 40]) or not (clause := _CLAUSE.match(text, start)):
            return
        elif not is_weak and (label["phrase"] or self._is_phrase(clause[0])):
            end = clause.end()
        else:
            run = self._content_words(clause[0])
            end = start + len(" ".join(run)) if len(run) >= 3 else start
        if end > start:
            yield Span(start, end, "PASSWORD", 0.9, "rule:passphrase")

    def _strings_of_words(self, text: str, label: re.Match[str]) -> Iterator[Span]:
        """Three plain words or more with no grammar between them, on either side of the label."""
        before = _WORDS_IN_A_ROW.finditer(text, max(0, label.start() - _BEFORE), label.start())
        for row in (*before, *_WORDS_IN_A_ROW.finditer(text, label.end(), label.end() + _AFTER)):
            words = WORD.finditer(text, *row.span())
            for is_content, group in groupby(words, lambda word: self._is_content(word[0])):
                run = self._without_verbs(list(group)) if is_content else []
                bare = sum(not self._language.lexicon.is_inflected(word[0]) for word in run)
                if bare >= 3 and not _opens_a_clause(run[0]):
                    yield Span(run[0].start(), run[-1].end(), "PASSWORD", 0.6, "rule:passphrase")

    def _without_verbs(self, run: list[re.Match[str]]) -> list[re.Match[str]]:
        """Leave out a "type" that opens the words, and a "stopped working" that ends them."""
        is_inflected = self._language.lexicon.is_inflected
        while run and run[-1][0].endswith(("ed", "ing")) and is_inflected(run[-1][0]):
            run = run[:-1]
        return run[1:] if run and re.fullmatch(_TYPING, run[0][0], _FLAGS) else run

    def _is_content(self, word: str) -> bool:
        is_rare = self._language.lexicon.usage(word).zipf < _GRAMMAR_ZIPF
        return word.isalnum() and is_rare and word.lower() not in _FUNCTION_WORDS

    def _content_words(self, clause: str) -> list[str]:
        """Those that it opens with."""
        return list(takewhile(self._is_content, clause.split(" ")))

    def _is_phrase(self, clause: str) -> bool:
        """As are "sunny side up" and "my dog has fleas", unlike "the only one that works"."""
        usage, words = self._language.lexicon.usage, clause.split(" ")
        if _OWN_SENTENCE.fullmatch(clause):
            return any(usage(word).zipf < _EVERYDAY_ZIPF for word in words)
        is_content = [self._is_content(word) for word in takewhile(str.isalnum, words)]
        opens = is_content[:2] == [True, True] or self._language.lexicon.is_only_a_noun(words[0])
        return len(words) <= 4 and sum(is_content) >= 2 and opens

    def _nearby(self, text: str, label: re.Match[str]) -> Iterator[Span]:
        """A word with digits or symbols in it, or a rare one after "was" or "tried"."""
        lexicon = self._language.lexicon
        for token in _TOKEN.finditer(text, max(0, label.start() - _BEFORE), label.end() + _AFTER):
            word, start = token[0], token.start()
            if start >= label.end():
                is_given = _GIVES.search(text, max(0, start - 20), start)
            else:
                is_given = _IS_THE.fullmatch(text, token.end(), label.start())
            is_unknown = lexicon.usage(word).zipf < 2 and not lexicon.is_only_a_word(word)
            is_odd = word.isalpha() and (
                is_unknown or (lexicon.usage(word).zipf < 3 and word.istitle())
            )
            is_made_up = _LOOKS_MADE_UP.fullmatch(word) and not _EVERYDAY.fullmatch(word)
            is_stated = start >= label.end() and self._is_a_bare_noun(token)
            if is_made_up or is_stated or (is_given and is_odd and word.lower() not in _PRODUCTS):
                yield Span(*token.span(), "PASSWORD", 0.6, "rule:near_password")

    def _is_a_bare_noun(self, token: re.Match[str]) -> bool:
        """As in "... is cappuccino.", where a noun of the sentence would have an article."""
        lexicon, text, start = self._language.lexicon, token.string, token.start()
        verb = _STATES.search(text, max(0, start - 20), start)
        if not (verb and _CLAUSE_ENDS.match(text, token.end())):
            return False
        is_typed = verb["typed"] is not None and not _REMARK.match(token[0])
        is_rare = lexicon.usage(token[0]).zipf < _EVERYDAY_ZIPF
        return is_rare and (is_typed or lexicon.is_only_a_noun(token[0]))


def _opens_a_clause(word: re.Match[str]) -> bool:
    """As in "the vault stays shut", or in a new sentence."""
    return bool(_BEFORE_A_SUBJECT.search(word.string, max(0, word.start() - 6), word.start()))


_FEWEST_WALLET_WORDS = 9  # of 12 or more, so that a mistyped word hides nothing
_WORD_LIST = re.compile(r"\b [a-z]{3,9} (?: [\s,;\d.):\"'-]{1,12}+ [a-z]{3,9} \b ){8,}+", _FLAGS)


@cache
def _wallet_words() -> frozenset[str]:
    return frozenset(Mnemonic("english").wordlist)


def _recovery_phrases(text: str) -> Iterator[Span]:
    """A wallet's phrase needs no label: all its words are among the 2,048 of BIP 39."""
    for candidate in _WORD_LIST.finditer(text):
        words = list(re.compile("[A-Za-z]+").finditer(text, *candidate.span()))
        # Capitalised words are a table's header: "Address, City, Region".
        listed = [word[0].lower() in _wallet_words() and not word[0].istitle() for word in words]
        listed[0] = words[0][0].lower() in _wallet_words()
        for i, word in enumerate(words[2:-2], 2):
            is_alone = all(listed[i - 2 : i] + listed[i + 1 : i + 3])
            listed[i] |= is_alone and word[0].lower() not in _FUNCTION_WORDS
        for is_listed, group in groupby(zip(listed, words, strict=True), lambda pair: pair[0]):
            if is_listed and len(run := [word for _, word in group]) >= _FEWEST_WALLET_WORDS:
                yield Span(run[0].start(), run[-1].end(), "SECRET", 0.5, "rule:recovery_phrase")
