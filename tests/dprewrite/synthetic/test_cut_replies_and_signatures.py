import pytest

from dprewrite.synthetic.learning.cut_replies_and_signatures import own_words

OWN = "My card was declined twice."


@pytest.mark.parametrize(
    "rest",
    [
        "\n\nOn Mon, 3 Mar 2025 at 10:02, Ana <ana@example.org> wrote:\n> Did it work?",
        "\r\n\r\n-----Original Message-----\r\nFrom: Ana\r\nDid it work?",
        "\nFrom: Ana\nSent: Monday\nDid it work?",
        "\nAm 3.3.2025 um 10:02 schrieb Ana:\nGeht es?",
        "\n> Did it work?\n>> No.",
        "\n\nKind regards,\nAna Ruiz\nChief Happiness Wrangler\n+1 555 0100",
        "\n-- \nAna Ruiz",
        "\nSent from my iPhone",
        "\nThis email is confidential and intended only for you.",
        " Best regards, Ana Ruiz, Chief Happiness Wrangler",
        " On 3 March 2025, Ana wrote: Did it work?",
    ],
)
def test_other_peoples_words_and_signatures_are_cut(rest):
    assert own_words(OWN + rest) == OWN


@pytest.mark.parametrize(
    "text",
    [
        "Hello\nThanks\nI still cannot log in, though",
        "On Monday I wrote to you and heard nothing.",
        "It works. Thanks, I will try again tomorrow.",
        "Thanks",
        "> all of it is quoted",
        "",
    ],
)
def test_the_authors_own_words_stay(text):
    assert own_words(text) == text
