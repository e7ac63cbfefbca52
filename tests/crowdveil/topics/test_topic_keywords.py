from crowdveil.topics.topic_keywords import telling_words


def test_a_phrase_stands_for_its_words_and_common_words_come_last():
    cards = ["my credit card is lost", "the credit card is here", "is the credit card 25 or 25"]
    alarms = ["set the alarm for 25", "stop my alarm", "the alarm is loud", "alarms", "no alarms"]
    first, second = telling_words([cards, alarms], "en")
    assert (first[0], second[0]) == ("credit card", "alarm")
    assert "alarms" not in second
    assert not {"credit", "card", "25"} & set(first)


def test_a_script_without_spaces_gets_whole_words():
    topics = [
        ["我的密码忘了", "密码不对", "怎么改密码"],
        ["明天天气好吗", "北京的天气", "天气很冷"],
    ]
    assert [words[0] for words in telling_words(topics, "zh")] == ["密码", "天气"]
