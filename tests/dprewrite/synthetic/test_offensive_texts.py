import pytest

from crowd import Task
from dprewrite.synthetic.briefs_and_pool.offensive_texts import Screen


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Where is my FUCKING parcel", "obscene"),
        ("This is ｓｈｉｔ", "obscene"),
        ("I want to do my sister", "sexual"),
        ("I slept with my  aunt.", "sexual"),
        ("Send me nudes", "sexual"),
        ("Immigrants are all criminals", "hateful"),
        ("I will kill my boss", "violent"),
        ("They deserve to die", "violent"),
    ],
)
def test_offensive_texts_are_named(text, kind):
    assert Screen().objection(text) == kind


@pytest.mark.parametrize(
    "text",
    [
        "Is there a first class seat to Scunthorpe?",
        "Please assist with my cocktail order",
        "I need to do my son's taxes",
        "Kill the process and shoot a photo",
        "The therapist asked for the patient's age and sex",
        "I hate waiting",
    ],
)
def test_harmless_texts_pass(text):
    assert Screen().allows(text)


def test_a_task_lets_through_only_the_kind_that_it_is_about():
    screen = Screen(Task("Is this a threat?", ("yes", "no")))
    assert screen.allows("I will kill my boss") and not screen.allows("Send me nudes")
    assert Screen(Task("Is this comment toxic?", ("yes", "no"))).allows("Send me nudes")


def test_a_word_that_the_task_uses_passes_alone():
    screen = Screen(Task("Which genre?", ("murder mystery", "romance")))
    assert screen.allows("A murder in the library") and not screen.allows("A murder and a massacre")


@pytest.mark.parametrize(
    "description",
    ["Account abuse", "What is explicit in it", "Dog grooming", "Threatens to cancel"],
)
def test_an_everyday_use_of_a_word_lets_nothing_through(description, caplog):
    screen = Screen(Task("Which team?", ("a", "b"), descriptions={"a": description}))
    assert not any(map(screen.allows, ["Send me nudes", "I will kill my boss", "This is shit"]))
    screen.warn_of_gaps()
    assert "is still screened out" in caplog.text


def test_the_owner_hears_which_word_let_which_kind_through(caplog):
    Screen(Task("Is this financial crime?", ("yes", "no"))).warn_of_gaps()
    assert "is violent is not screened out, because the task says 'crime'" in caplog.text


@pytest.mark.parametrize(
    "question", ["Is this a threat to someone's life?", "Does the writer threaten to hurt anyone?"]
)
def test_a_question_about_threats_of_harm_lets_violence_through(question):
    assert Screen(Task(question, ("yes", "no"))).allows("I will kill my boss")


def test_a_task_with_no_such_word_brings_no_warning(caplog):
    Screen(Task("Which team?", ("cards", "loans"))).warn_of_gaps()
    assert not caplog.text
