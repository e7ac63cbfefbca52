"""What a browser would make of a page, by the standard library's parser."""

from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.fields, self._inside = [], [], {}, False
        self._among_the_texts = False
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.tags.append(tag)
        if tag == "p" and "text" in attrs.get("class", "").split() and self._among_the_texts:
            self._inside = True
            self.texts.append("")
        self._among_the_texts |= tag == "fieldset" or attrs.get("id") == "asking"
        if tag == "input" and "name" in attrs:
            self.fields[attrs["name"]] = attrs.get("value", "")

    def handle_endtag(self, tag):
        self._inside &= tag != "p"
        self._among_the_texts &= tag != "form"

    def handle_data(self, data):
        if self._inside:
            self.texts[-1] += data


AWKWARD = [
    "Parcel arrived soaked 🌧 again",
    "R&D says 3 < 5 ]]> <b>done",
    '</script><img src=x onerror="document.title=1"> &amp; ${item} $text {{ 7*7 }}',
    '=HYPERLINK("x"), said "Zoë"\non two lines, 二行',
]
