"""Many sites renew a session by setting the cookie that they were sent, which would carry it into Redis."""

from crawlkit.downloadhandlers.messages import FetchResponse
from crawlkit.options import Options


class OwnCookies:
    def __init__(self, options: Options) -> None:
        pairs = [f"{name}={value}" for name, value in options.cookies.items()]
        for name, value in options.headers.items():
            if name.lower() == "cookie":
                pairs += value.split(";")
        self._pairs = {pair.strip().encode(errors="replace") for pair in pairs}

    def withhold(self, answer: FetchResponse) -> FetchResponse:
        """Nothing is lost, since every process adds these cookies to its requests anyway."""
        if self._pairs and (values := answer.headers.pop(b"Set-Cookie", None)):
            others = [value for value in values if value.partition(b";")[0].strip() not in self._pairs]
            if others:
                answer.headers[b"Set-Cookie"] = others
        return answer
