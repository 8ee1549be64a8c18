"""Getting one question answered, with at most one attempt that may be billed."""

import time
from dataclasses import replace
from threading import Event

from askalign.errors import ModelError
from askalign.questions import Verdict
from askalign.verifiers.endpoint.dialect import Dialect
from askalign.verifiers.endpoint.prices import Usage
from askalign.verifiers.endpoint.replies import Reply, every, read
from askalign.verifiers.endpoint.server import Cause, Fault, Server

# Failures in a row after which the server is given up on. Those in flight together count once.
_STRIKES = 4
# The longest that rate limits may hold up every request, in seconds.
_PATIENCE = 300
FREE = Usage(0, 0)


class Conversation:
    """What has been learned of one model on one server, shared by the requests in flight."""

    def __init__(self, server: Server, model: str, backoff: float) -> None:
        self._server, self._model, self._backoff = server, model, backoff
        self.dialect = Dialect()
        # Whether the server has given a reply in this dialect.
        self.settled = False
        self._strikes = 0
        self._replied_at = 0.0
        self._resume_at = 0.0

    def ask(self, text: str, width: int, cap: int, stop: Event) -> Reply:
        """A reply without usage may have cost anything up to its bound."""
        try:
            return self._persist(text, width, cap, stop)
        except ModelError as error:
            return Reply(every(Verdict.FAILED, width), FREE, error=str(error))

    def _persist(self, text: str, width: int, cap: int, stop: Event) -> Reply:
        failed = Reply(every(Verdict.FAILED, width))
        began, throttled = time.monotonic(), 0
        while not stop.wait(max(0.0, self._resume_at - time.monotonic())):
            dialect, strikes = self.dialect, self._strikes
            try:
                return self._attempt(dialect, text, width, cap)
            except Fault as caught:
                fault = caught
            match fault.cause:
                case Cause.FILTERED:
                    return Reply(every(Verdict.UNSURE, width))
                case Cause.STARVED:
                    return Reply(every(Verdict.UNSURE, width), starved=True)
                case Cause.NO_CREDIT:
                    raise ModelError(f"the account's quota or credit is spent ({fault})")
                case Cause.REJECTED:
                    self.dialect = self._adapt(dialect, fault)
                case Cause.THROTTLED:
                    wait = max(self._backoff * 2 ** min(throttled, 4), fault.wait)
                    throttled += 1
                    resume_at = time.monotonic() + wait
                    if resume_at - max(began, self._replied_at) > _PATIENCE:
                        raise ModelError(f"its rate limit does not lift; try later ({fault})")
                    self._resume_at = max(self._resume_at, resume_at)
                case Cause.UNREACHABLE:
                    if not self.settled or self._strike(strikes, fault, stop):
                        raise ModelError(f"cannot reach {self._server.url} ({fault})")
                case Cause.LOST | Cause.TOO_LONG:
                    if strikes and not self.settled:
                        # Some gateways fail on a path that they do not know.
                        self.dialect = replace(dialect, decisions=False)
                    hopeless = self._strike(strikes, fault, stop)
                    return failed._replace(
                        usage=FREE if fault.cause is Cause.TOO_LONG else None,
                        error=f"requests keep failing ({fault})" if hopeless else "",
                    )
        return failed._replace(usage=FREE)

    def _attempt(self, dialect: Dialect, text: str, width: int, cap: int) -> Reply:
        path, request = dialect.request(text, width, cap)
        body = self._server.post(path, {"model": self._model, **request})
        if reply := read(body, width):
            self.settled, self._strikes, self._replied_at = True, 0, time.monotonic()
            return reply
        # Some servers answer a path that they do not know with 200 and a note or a web page.
        billed = isinstance(body, dict) and "usage" in body
        unknown = dialect.decisions and not self.settled and not billed
        message = self._server.redact(f"the reply is not a model's: {body}")
        raise Fault(Cause.REJECTED if unknown else Cause.LOST, message)

    def _adapt(self, dialect: Dialect, fault: Fault) -> Dialect:
        objects = fault.status in (400, 403, 422, 501)
        if objects and not dialect.decisions and (better := dialect.heeding(fault.about)):
            return better
        guess = dialect.decisions or fault.status in (400, 422)
        if guess and not self.settled and (plainer := dialect.plainer()):
            return plainer
        if fault.status in (401, 403):
            advice = f"access is refused; check {self._server.key_variable}"
        elif fault.status == 404:
            advice = "no such model or path; check the name, and that the address ends like /v1"
        elif 300 <= fault.status < 400:
            advice = "redirects are not followed; give the final address"
        else:
            advice = "the request is rejected"
        raise ModelError(f"{advice} ({fault})")

    def _strike(self, seen: int, fault: Fault, stop: Event) -> bool:
        """Count a failure and back off. True if it is time to give up."""
        if self._strikes == seen:
            self._strikes += 1
        if self._strikes >= _STRIKES:
            return True
        stop.wait(max(self._backoff * 2**seen, min(fault.wait, 60)))
        return False
