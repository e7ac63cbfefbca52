"""Passwords in commands, code and connection strings."""

from pii.rules.base import Rule
from pii.text.patterns import CONTENT, any_of
from pii.words.product_names import PROGRAMS

_ARGUMENT = r"""["']? (?P<value> (?<=") [^"\n]{1,200} (?=") | (?<=') [^'\n]{1,200} (?=')
    | [^\s"'`<-] [^\s`]{0,200} (?<![.,;)]) )"""


def _after(before: str, needs: str) -> Rule:
    return Rule("command", "PASSWORD", rf"(?<![\w-]) (?:{before}) {_ARGUMENT}", 0.95, needs=needs)


def _flag(programs: str, flag: str) -> Rule:
    """Elsewhere the same letter means a port or a path, so the program must be named."""
    arguments = r"(?:[^\n|;]|\\\n){0,300}?"
    return _after(rf"{any_of(programs)} \b {arguments} [ ] {flag}", any_of(programs))


_NOT_A_USER = r"(?!\w{2,20}(?:ed|ing|[^s]s)[ ]|(?:page|screen|forgot|cannot|must|will|wrong)[ ])"
_USER_THEN_PASSWORD = any_of("add_user change_password wpa_passphrase net_user")
_GOES_ON = any_of(f"is was has does did fails gives works but so and_it and_i {PROGRAMS}")
# With no ";" to end it, a value runs to a verb, or to a word of grammar unless the line ends soon.
_IN_A_CONNECTION = rf"""(?: (;[ ]?) | (?<![^\n]) (?:\w{{1,40}}_)? | (?<!\S)(?-i:(?=P[a-z])) )
    (?:password|pwd) [ ]?=[ ]? (?P<value> (?(1) [^;\n"']{{1,100}} (?=[;"']) | (?!) )
      | (?<==) [^\s;"']{{1,100}}+ (?<![.,]) (?: [ ] (?!{_GOES_ON}\b|[^\s;]{{1,40}}[='])
        (?:{CONTENT}|(?=(?:\w++[ ]?){{2,3}}\.?(?![^\r\n]))) \w[\w!@#$%*+-]*+ ){{1,5}} )"""

RULES = (
    # Beside a user's name, "-p" is a password in any program, unless it is a port or a path.
    _after(
        r"""(?:-[ul]|--user(?:name)?) [ =]\S{1,100} (?:[ ]-\S{1,30}[ ]\S{1,100}){0,4}?
            [ ]-(?:pw?|w)[ ] (?![\d:]{1,11}(?!\S)|[/.~$])""",
        " -[pw]",
    ),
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
    _after(r"htpasswd[ ]-\w{0,3}b\w{0,3} (?:[ ]\S{1,200}){2} [ ]", "htpasswd"),
    _after(
        rf"{_USER_THEN_PASSWORD} [ ]\S{{1,100}}[ ] (?!/(?:add|del|delete|domain|active)\b)",
        _USER_THEN_PASSWORD,
    ),
    _after(r"pass[ ] (?=\S{0,60}[a-z]{3}\S{0,60}\d)", "pass "),
    _after(r"net[ ]use [^\n]{1,200}? /user:\S{1,100}[ ] (?![/*])", "/user:"),
    _after(r"(?:sqlplus|expdp|impdp|rman)[ ](?:-\w[ ])? (?=\w{1,60}/)", r"\w/"),
    _after(
        r"""/pass(?:word)?: | pass["']:[ ]? (?=["']) | \w{0,20}password["'][ ]value=
          | --? (?:\w{1,20}[.-]){0,3} (?:pass(?:word|wd|phrase)?|pwd?|storepass|keypass|token|secret
                                        |api-?key) [ =]
          | (?:\w{1,40}_)? (?:[a-z]{0,20}pass(?:word|wd|phrase)|sshpass) =
          | \w{1,40}_ (?:pass|pwd?|auth|token|secret|(?-i:KEY)) [ ]?=[ ]? (?!none|null|true|false)
          | identified [ ] (?:with[ ]\w{1,40}[ ])? by [ ] (?=["'])
          | (?:login|username) [ ]\S{1,60}[ ] (?<!\band[ ]|[ ]or[ ]|the[ ]) password [ ] (?:\d[ ])?
            (?=\S{1,200}[ ]*(?:\n|\Z))
          | (?:log[ ]?in|credentials|creds) [ ](?:with|as|is|are|was|were) [ ][\w.@-]{2,60}:
          | (?:login|credentials|creds) (?::|[ ]is|[ ]are|[ ]was|[ ]were) [ ][\w.@-]{2,60} [ ]?/[ ]?
          | [a-z]{0,20} (?:account|access|secret|private|api) key =
          | requirepass [ ] | auth[ ]default[ ] | masterauth [ ]
          | convertto-securestring [ ] (?:-string[ ])? | authorization"?:[ ]"?basic [ ]""",
        "pass|pw|token|secret|key|auth|identified|securestring|login|cred",
    ),
    _after(
        rf"""(?:login|user(?:name)?) [ ] {CONTENT}{_NOT_A_USER} \S{{1,60}} [ ]
             (?:password|pass|pwd?) [ ] (?:\d[ ])? {CONTENT}
             (?= \S{{1,200}} (?:[ ]*(?:\n|\Z)|[ ](?!{CONTENT})) )""",
        "pass|pw",
    ),
    _after(r"echo [ ] (?=[^|\n]{1,200} \| [^|\n]{0,200}? (?:chpasswd|sudo[ ]-S|-stdin))", "echo "),
    _after(
        r"""\w{0,20} (?:auth|authenticate|login|credentials?) [ ]?=?[ ]?
            \( ["'][^"'\n]{1,100}["'] ,[ ]? (?=["'])""",
        "auth|login|cred",
    ),
    Rule("connection", "PASSWORD", _IN_A_CONNECTION, needs="password ?=|pwd ?="),
    Rule(
        "connection",
        "PASSWORD",
        r"""(?<![\w.+/-]) (?!mailto|sip|https?:) [a-z][\w.-]{0,60} (?: : | (?<=thin):\w{1,60}/ )
            (?P<value> [^\s/:@]{3,100} ) @ (?=[\w(/-])""",
        needs="@",
    ),
)
