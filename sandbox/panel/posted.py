"""One message from a tab: the values of a form, and the data of the control that was used."""

from sandbox.host.host import Refused
from sandbox.wire import jsontext

STALE = "The page and the site disagree about that; reload the page and try again."


class Posted(dict[str, str | list[str]]):
    @classmethod
    def parse(cls, text: str) -> "Posted":
        try:
            values = jsontext.loads(text)
        except jsontext.NotJson:
            values = None
        if not isinstance(values, dict):
            raise Refused(STALE)
        return cls(
            (key, value if isinstance(value, str) else [str(item) for item in value])
            for key, value in values.items()
            if isinstance(value, str | list)
        )

    def text(self, key: str) -> str:
        value = self.get(key, "")
        return value if isinstance(value, str) else ""

    def texts(self, key: str) -> list[str]:
        value = self.get(key, [])
        return [value] if isinstance(value, str) else value

    def number(self, key: str) -> int:
        text = self.text(key)
        return int(text) if text.isdecimal() and len(text) < 10 else 0
