"""What `fast` masks, to the character. A case marks each span as ⟦TYPE value⟧."""

import re

import pytest

MARK = re.compile(r"⟦([A-Z_]+) (.*?)⟧", re.DOTALL)

FOUND = [
    # Names and places
    "what flights from ⟦LOCATION indianapolis⟧ to ⟦LOCATION memphis⟧",
    "I spoke to ⟦NAME Dr. J. van der Berg⟧ about it",
    "my name is ⟦NAME priyamvada raghunathan⟧ and i need help",
    "Thanks,\n⟦NAME Siobhán O'Reilly-Nkemelu⟧",
    "⟦NAME Will Turner⟧ called. I will ask ⟦NAME Will⟧ again.",
    "⟦NAME Mr Quillane⟧ is late; tell ⟦NAME quillane⟧ to hurry",
    "Dear ⟦NAME Hope⟧, we hope that you are well",
    "Name: ⟦NAME OKONKWO CHIDI⟧",
    "it was ⟦NAME sarah⟧'s idea",
    "she moved from ⟦LOCATION salt lake city⟧ to ⟦LOCATION Austin, TX⟧",
    "we camped in ⟦LOCATION Kettle Creek State Park⟧",
    "WE DROVE TO ⟦LOCATION LJUBLJANA⟧ WITH ⟦NAME GEORGE⟧",
    # Addresses
    "I live at ⟦ADDRESS 12 Oak Road, Flat 4, Little Snoring NR21 0AA⟧ and like it",
    "Ship to ⟦ADDRESS 4471 N. Maple Ave., Apt 3B, Dayton, OH 45402⟧. Thanks!",
    "send it to ⟦ADDRESS 88 wren street apt 2⟧ please",
    "i live at ⟦ADDRESS 7 kestrel close⟧ now",
    "Office:\n⟦ADDRESS 200 Harbor Drive\nSuite 410\nTacoma, WA 98402⟧\nPhone lines are open",
    "She is at ⟦ADDRESS Lindenstraße 14, 50674 Köln⟧.",
    "write to ⟦ADDRESS 5 rue de la Paix, 75002 Paris⟧ instead",
    "the shop at ⟦ADDRESS Via Garibaldi 27⟧ is shut",
    "use ⟦ADDRESS P.O. Box 1187⟧ for letters",
    "my postcode is ⟦POSTCODE sw1a 2aa⟧, hers is ⟦POSTCODE K1A 0B1⟧",
    "zip code ⟦POSTCODE 02139⟧",
    # Dates, times and ages
    "born ⟦DATE 1984-03-09⟧, seen ⟦DATE 9/3/21⟧ and ⟦DATE 09.03.2021⟧",
    "on the ⟦DATE twenty first of june⟧",
    "from ⟦DATE March 3rd, 2020⟧ until ⟦DATE 14-Feb-2021⟧",
    "leaving ⟦DATE may fifth⟧, back on the ⟦DATE 12th⟧.",
    "it broke in ⟦DATE May⟧ and may break again",
    "since ⟦DATE 2019⟧, every ⟦DATE Tuesday⟧",
    "logged ⟦DATE 2024-05-01T09:30:00Z⟧",
    "at ⟦TIME 5pm⟧, ⟦TIME 17:45:10 UTC⟧ or ⟦TIME half past six⟧",
    "before ⟦TIME 838 am⟧ or at ⟦TIME seven o'clock⟧",
    "a ⟦AGE 42⟧-year-old man, aged ⟦AGE forty two⟧",
    "I'm ⟦AGE 29⟧ and my son is ⟦AGE 4⟧.",
    "me (⟦AGE 34F⟧) and him",
    "he served ⟦DURATION five years⟧",
    # Contact details
    "mail ⟦EMAIL t.o'koro+x@mail.example.co.uk⟧.",
    "mail ⟦EMAIL ana dot lopez at example dot org⟧ today",
    "mail ⟦EMAIL ana [at] example [dot] org⟧ or ⟦EMAIL bo(at)example.net⟧",
    "it is ⟦EMAIL zq77 at gmail.com⟧",
    "see ⟦URL https://example.org/a?b=c#d⟧, or (⟦URL www.example.net/x⟧).",
    "follow ⟦HANDLE @zq_77⟧ or ⟦HANDLE u/zq77⟧",
    "call ⟦PHONE (202) 555-0143 ext. 12⟧ or ⟦PHONE +44 20 7946 0958⟧",
    "call ⟦PHONE 06 12 34 56 78⟧ or ⟦PHONE 555-0143⟧",
    "it is ⟦PHONE two oh two five five five oh one four three⟧",
    # Identifiers
    "paid with ⟦CARD 4111 1111 1111 1111⟧ and ⟦CARD 378282246310005⟧",
    "the card ending in ⟦CARD 4242⟧",
    "to ⟦IBAN GB82 WEST 1234 5698 7654 32⟧ and then",
    "to ⟦IBAN de89370400440532013000⟧ soon",
    "mine is ⟦NATIONAL_ID 536-90-4399⟧, hers ⟦NATIONAL_ID QQ 12 34 56 C⟧",
    "it reads ⟦NATIONAL_ID 54362315K⟧ or ⟦NATIONAL_ID RCCMNL83S18D969H⟧",
    "passport no. ⟦NATIONAL_ID X1234567⟧",
    "from ⟦IP 203.0.113.7:8080⟧ and ⟦IP 2001:db8::8a2e:370:7334⟧.",
    "device ⟦MAC 00:1B:44:11:3A:B7⟧",
    "we are at ⟦COORDINATES 51.50135, -0.14189⟧",
    "at ⟦COORDINATES 40°26'46\"N 79°58'56\"W⟧ now",
    "a van, ⟦PLATE BD51 SMR⟧, and licence plate ⟦PLATE 7xk 2291⟧",
    "pay ⟦CRYPTO 1BvBMSEYstWetqTFn5Au4m4GFg7xJaNVN2⟧",
    f"pay ⟦CRYPTO 0x{'5a' * 20}⟧",
    f"use ⟦SECRET ghp_{'aB3x' * 9}⟧ for now",
    f"⟦SECRET -----BEGIN PRIVATE KEY-----\n{'abcd' * 16}\n-----END PRIVATE KEY-----⟧ is it",
    "about ⟦ID 123e4567-e89b-12d3-a456-426614174000⟧",
    "about ⟦ID ORD-2291-XK⟧",
    # Values that only their context gives away
    "my password is ⟦PASSWORD hunter2⟧.",
    "my password is ⟦PASSWORD sunshine⟧ and it fails",
    "Password: ⟦PASSWORD tr0ub4dor&3!⟧",
    "the password for the wifi is ⟦PASSWORD Blue$ky99⟧",
    'I set the password to "⟦PASSWORD correct horse battery⟧" today',
    '{"user_name": "⟦USERNAME zq77⟧", "api_key": "⟦SECRET abcdef⟧"}',
    "my username is ⟦USERNAME bluefalcon⟧; ⟦USERNAME bluefalcon⟧ is locked",
    "my PIN is ⟦PIN 4471⟧ and the cvv ⟦PIN 123⟧",
    "account number ⟦ID 4471⟧, customer no. ⟦ID C-882⟧",
    "student id: ⟦ID s12⟧",
    "MRN ⟦ID 00412⟧; medical record number is ⟦ID 77-1⟧",
    "<AccountNumber>⟦ID 9921⟧</AccountNumber>",
    "booking reference ⟦ID XKQZPL⟧",
    "pw: ⟦PASSWORD letmein⟧ / user: ⟦USERNAME jdoe⟧",
    "open ⟦URL postgres://admin:s3cret@db.internal:5432/prod⟧ or C:\\Users\\⟦USERNAME tokoro⟧\\a",
    "⟦CARD 4111 1111 1111 1111⟧ ⟦PHONE 202-555-0143⟧ ⟦PHONE 202-555-0199⟧",
    # Unicode
    "电话⟦PHONE 202-555-0143⟧谢谢",
    "\x1b[32m⟦PHONE 202-555-0143⟧\x1b[0m",
    "👩‍👩‍👧 🌧 call ⟦PHONE ２０２-５５５-０１４３⟧ now",
    "call ⟦PHONE 202\u00a0555\u00a00143⟧ or ⟦PHONE ٢٠٢٥٥٥٠١٤٣⟧",
    "ask ⟦NAME Jose\u0301 Nu\u0301n\u0303ez Andre\u0301⟧ 🍜 first",
    "ﬁrst mail ⟦EMAIL ana\u200b@example.org⟧",
    "\ud83d half an emoji and \0 then ⟦EMAIL ana@example.org⟧",
]

LEFT_ALONE = [
    "",
    " \n ",
    "Please refund my order, it arrived broken.",
    "I may march on, and I will mark the bill as paid.",
    "My password is wrong and the password reset link has expired.",
    "I forgot my password and my username is not accepted. The password is too short.",
    "The login page is broken and the token is invalid.",
    "It cost $1,299.99, or 1200 dollars, which is 15% more than the 128GB model.",
    "Version 2.4.1 shows error 404 at 1920x1080.",
    "I walked 2 miles down the road and gave it 5 stars.",
    "Thanks! However, the Payment Terms are unclear. Regards",
    "it was fine.thanks for asking, see notes.txt and/or the manual",
    "Look at this. Come at once, I am at home.",
    "Can you do it tomorrow morning or next week?",
    "I miss you. One of the first things was a 3-4 page form.",
    "<NAME> flew to <LOCATION> on <DATE>.",
]


@pytest.mark.parametrize("case", FOUND + LEFT_ALONE, ids=lambda case: ascii(case[:40]))
def test_fast_masks_exactly(fast, case):
    text = MARK.sub(r"\2", case)
    [result] = fast.redact([text])
    assert result.text == MARK.sub(r"<\1>", case)
    assert [(s.type, text[s.start : s.end]) for s in result.spans] == MARK.findall(case)
    assert all(span.source and 0 < span.score <= 1 for span in result.spans)
