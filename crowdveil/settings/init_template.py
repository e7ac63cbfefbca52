"""The commented project file that `crowdveil init` writes."""

import json
from collections.abc import Mapping, Sequence

EPSILON = 3
VOTES = 4
MAX_TEXTS = 625

_TEMPLATE = """\
# Paths are relative to this file. Remove a line's "# " to set it. Next: crowdveil preview

[data]
path = {path}
text = {text}  # the column to label, or a list of columns
{id}  # without one, records are numbered from 1
{person}  # protects all of a person's records as one; "" protects each record alone
{known}  # labels that you have for some records, to train the model
# gold = "label"  # right answers, which only the scoring reads
{public}  # unlabelled texts of the same kind that anyone may see
{reading}
[task]
{question}
labels = {labels}
{multiple}  # a record may have any number of the labels
{target}{rest}# instructions = "Read the whole message before you answer."

# Say in a line what belongs under each label. Workers read these, and they steer the texts that
# are written and the model that is trained. They are public, so quote no record.
[task.descriptions]
{descriptions}

[privacy]
pii = "default"  # off | paper | fast | default | strict
# What the crowd sees:
#   synthetic  texts written from the task and noised word counts. Best with thousands of records.
#   proxy      texts from data.public, or written from the task alone. It reads no record: ε = 0.
#   nearest    for each record, a public text that is likely to be near it. Needs data.public.
#   adept      each record, decoded from a noised vector. Useful only at a very large ε.
#   none       each record after PII removal. No guarantee.
rewriter = {rewriter}
{epsilon}  # for synthetic, nearest and adept only. Smaller is safer.
# delta = 1e-6  # public, like ε. Keep it under a tenth of 1 / (the most records that you may have).

[crowd]
backend = "files"  # simulated | files | market | mturk | llm
votes = {votes}  # for each text, so it takes this many different people
max_texts = {max_texts}  # in all the rounds together
# recipient = "our labelling agency"  # who gets the texts, for the disclosure statement

[labels]
method = "auto"  # {methods}
"""


def project_text(
    *,
    path: str,
    text: Sequence[str],
    id: str | None,
    person: str | None,
    known: str | None,
    public: str | None,
    encoding: str | None,
    separator: str | None,
    question: str | None,
    labels: Sequence[str],
    multiple: bool,
    descriptions: Mapping[str, str],
    spends_epsilon: bool,
) -> str:
    """A value of None becomes a commented example. Only a choice of two labels has a target."""
    target = f"target = {_toml(labels[0])}  # the class that F1 is given for\n"
    rest = '# rest = "other"  # the label that takes whatever the others do not\n'
    methods = "auto | mv | mace | ds | mv_mv | mace_mv"
    reading = {"encoding": encoding, "separator": separator}
    return _TEMPLATE.format(
        path=_toml(path),
        text=_toml(text[0] if len(text) == 1 else list(text)),
        id=_setting("id", id, "id"),
        person=_setting("person", person, "customer"),
        known=_setting("known", known, "team"),
        public=_setting("public", public, "public.csv"),
        reading="".join(f"{key} = {_toml(value)}\n" for key, value in reading.items() if value),
        question=_setting("question", question, "Which team should handle this?"),
        labels=_toml(list(labels)),
        multiple=_setting("multiple", multiple or None, True),
        target=target if len(labels) == 2 and not multiple else "",
        rest="" if multiple else rest,
        methods=methods if multiple else f"{methods} | t0, t1, ... | mace_t0",
        descriptions="\n".join(_setting(_toml(x), descriptions.get(x), "") for x in labels),
        rewriter=_toml("synthetic" if spends_epsilon else "proxy"),
        epsilon=_setting("epsilon", EPSILON if spends_epsilon else None, EPSILON),
        votes=VOTES,
        max_texts=MAX_TEXTS,
    )


def _setting(key: str, value: object, example: object) -> str:
    return f"# {key} = {_toml(example)}" if value is None else f"{key} = {_toml(value)}"


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
