"""Where requests go, with which key, and what it means when one goes wrong."""

import base64
import json
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

lazy import openai

from askalign.errors import InputError, ModelError

OPENAI = "https://api.openai.com/v1"
CONNECT_SECONDS = 10
# Nothing arrives until a reply is whole, so the wait grows with the tokens that it may have.
TOKENS_PER_TIMEOUT = 2048
_THIS_MACHINE = re.compile(r"localhost|127(\.\d+){3}|0\.0\.0\.0|::1?")


class Cause(Enum):
    # These are not billed.
    UNREACHABLE = auto()
    THROTTLED = auto()
    NO_CREDIT = auto()
    TOO_LONG = auto()
    REJECTED = auto()
    # These may be.
    FILTERED = auto()
    STARVED = auto()
    LOST = auto()


_CAUSES = {
    Cause.NO_CREDIT: r"insufficient_quota|credit.balance|spend_limit|billing_hard_limit",
    Cause.FILTERED: r"content_filter|content_policy|invalid_prompt",
    Cause.TOO_LONG: (
        r"context.(?:length|size|window)|(?:prompt|input) is too long|[Rr]equest.too.large"
        r"|input token count|maximum model length"
        # A cap on output that is more than the model can write.
        r"|tokens\W+(?:is too large|must be less|\d+ > \d)|valid range of max_tokens"
    ),
    Cause.STARVED: r"output limit was reached",
}


class Fault(Exception):
    """A request that brought no reply. Its message is safe to show."""

    def __init__(
        self, cause: Cause, message: str, status: int = 0, about: str = "", wait: float = 0.0
    ) -> None:
        super().__init__(message)
        self.cause, self.status, self.wait = cause, status, wait
        # The field that the server objects to or, if it names none, all that it said.
        self.about = about


def _retry_after(headers: Mapping[str, str]) -> float:
    """In seconds, from any of the three forms that the SDK would have honoured."""
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, OverflowError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0.0


class Server:
    def __init__(self, base_url: str | None, timeout: float) -> None:
        # OpenAI's key and settings belong with OpenAI's own variable for the address.
        self._foreign = base_url is not None
        self.key_variable = "ASKALIGN_API_KEY" if self._foreign else "OPENAI_API_KEY"
        self._timeout = timeout
        address = base_url if base_url is not None else os.environ.get("OPENAI_BASE_URL") or OPENAI
        try:
            self._address = parts = urlsplit(address.strip())
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            # The address is not repeated, as it may hold a password.
            place = "--base-url" if self._foreign else "OPENAI_BASE_URL"
            raise InputError(f"{place} is not a web address like http://localhost:11434/v1")
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        self.url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}{path}"
        self._secrets = [value for _, value in parse_qsl(parts.query) if len(value) >= 8]

    @cached_property
    def client(self) -> openai.OpenAI:
        key = os.environ.get(self.key_variable, "").strip()
        if not key and self.url == OPENAI:
            raise ModelError(f"{self.url} needs a key: set {self.key_variable}")
        if not (key.isascii() and key.isprintable()):
            raise ModelError(f"{self.key_variable} holds characters that no key has")
        # Servers without keys ignore this one, and the SDK will not go without.
        authorization = f"Bearer {key or 'unset'}"
        self._secrets.append(key)
        if self._address.username is not None:
            user, password = unquote(self._address.username), unquote(self._address.password or "")
            login = base64.b64encode(f"{user}:{password}".encode()).decode()
            authorization = f"Basic {login}"
            self._secrets += [login, password or user]
        headers: dict[str, Any] = {}
        if self._foreign:
            custom = re.findall(r"(?m)^\s*(.+?)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""))
            withheld = ["OpenAI-Organization", "OpenAI-Project", *custom]
            headers = {name: openai.omit for name in withheld if name.lower() != "authorization"}
        local = _THIS_MACHINE.fullmatch(self._address.hostname or "")
        return openai.OpenAI(
            api_key=key or "unset",
            base_url=self.url,
            default_headers={**headers, "Authorization": authorization},
            default_query=dict(parse_qsl(self._address.query)),
            # The SDK's own retries could be billed without being counted.
            max_retries=0,
            # Prompts go to the address given and no further: not on to a redirect's target, nor
            # through a proxy when the server is on this machine.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not local or self._address.scheme == "https"
            ),
        )

    def post(self, path: str, body: dict[str, Any], *, output_tokens: int) -> object:
        """One attempt. The SDK's errors stop here, since they can hold an echo of the key."""
        try:
            client = self.client
        except ModelError:
            raise
        except Exception as error:  # Its message may hold a proxy's password.
            raise ModelError(
                f"cannot set up a connection ({type(error).__name__}); check the address, and "
                "the environment's proxy and certificate settings"
            ) from None
        seconds = self._timeout * max(1, output_tokens / TOKENS_PER_TIMEOUT)
        timeout = openai.Timeout(seconds, connect=min(self._timeout, CONNECT_SECONDS))
        try:
            return client.post(path, body=body, cast_to=object, options={"timeout": timeout})
        except openai.APIStatusError as error:
            fault = self._explain(error)
        except openai.APIConnectionError as error:
            reason = type(error.__cause__).__name__
            unsent = reason in ("ConnectError", "ConnectTimeout", "ProxyError")
            message = self.redact(f"{reason}: {error.__cause__}")
            fault = Fault(Cause.UNREACHABLE if unsent else Cause.LOST, message)
        except ValueError, RecursionError:
            fault = Fault(Cause.LOST, "the reply is not valid JSON")
        raise fault

    def _explain(self, error: openai.APIStatusError) -> Fault:
        status, body = error.status_code, error.body
        if isinstance(body, list) and body and isinstance(body[0], dict):
            body = body[0].get("error", body)
        whole = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)
        said = str(body.get("message") or whole) if isinstance(body, dict) else whole
        cause = next((one for one, sign in _CAUSES.items() if re.search(sign, whole)), None)
        if status == 402:
            cause = Cause.NO_CREDIT
        elif status == 413:
            cause = Cause.TOO_LONG
        # A request larger than a minute's allowance of tokens gets a 429 that never lifts.
        elif status == 429 and cause not in (Cause.NO_CREDIT, Cause.TOO_LONG):
            cause = Cause.THROTTLED
        elif status in (408, 409) or (status >= 500 and status != 501):
            cause = Cause.LOST
        wait = _retry_after(error.response.headers)
        message = self.redact(f"HTTP {status}: {said}")
        return Fault(cause or Cause.REJECTED, message, status, str(error.param or said), wait)

    def redact(self, text: str) -> str:
        """A server's words on one short line, less any word that holds a secret or part of one."""
        secrets = list(filter(None, self._secrets))
        for secret in secrets:
            text = text.replace(secret, "***")
        signs = ["***", *(end for secret in secrets for end in (secret[:8], secret[-8:]))]
        words = ("[hidden]" if any(s in word for s in signs) else word for word in text.split())
        return "".join(filter(str.isprintable, " ".join(words)[:400]))
