import pytest

from crowd.text_direction import directed, direction


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("iPhone 15 Pro Max لا يعمل", "rtl"),
        ("<NAME> <EMAIL> <PHONE_2> שלום", "rtl"),
        ("https://shop.example/my/order/page لا يعمل", "rtl"),
        ("wifi لا يعمل", "rtl"),
        ("wifi مقطوع", "rtl"),
        ("iphone 15 pro max لا يعمل", "rtl"),
        ("محمد wants his money back", "ltr"),
        ("the sign says مغلق", "ltr"),
        ("返金してください", "ltr"),
        ("12:30 !", ""),
    ],
)
def test_a_text_runs_the_way_of_most_of_its_words(text, expected):
    assert direction(text) == expected


def test_a_line_that_runs_the_other_way_is_set_apart_and_still_escaped():
    assert (
        directed("a <b> c d\n1\nשלום") == 'a &#60;b&#62; c d&#10;1&#10;<span dir="rtl">שלום</span>'
    )
