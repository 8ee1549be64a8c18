"""Getting one request answered, with at most one attempt that may be billed."""

import time
from dataclasses import replace
from threading import Event

from askalign.errors import ModelError
from askalign.verifiers.endpoint.dialect import Dialect, Request
from askalign.verifiers.endpoint.prices import Usage
from askalign.verifiers.endpoint.replies import Reply, Status, read_body
from askalign.verifiers.endpoint.server import Cause, Fault, Server

# Failures in a row after which the server is given up on. Those in flight together count once.
MAX_FAILURES = 4
# The longest that rate limits may hold up every request, in seconds.
MAX_THROTTLED_SECONDS = 300
# The wait after a rate limit doubles this often, unless the server asks for a longer one.
MAX_DOUBLINGS = 4
# The longest that a failing server's `Retry-After` is honoured.
MAX_PAUSE_SECONDS = 60
FREE = Usage(0, 0)


class Conversation:
    """What has been learned of one model on one server, shared by the requests in flight."""

    def __init__(
        self, server: Server, model: str, *, name: str, dialect: Dialect, backoff: float
    ) -> None:
        self._server, self._model, self._backoff = server, model, backoff
        self.name, self.dialect = name, dialect
        # Whether the server has given a reply in this dialect.
        self.settled = False
        self._failures = 0
        self._replied_at = 0.0
        self._resume_at = 0.0

    def ask(self, request: Request, stop: Event) -> Reply:
        """A reply without usage may have cost anything up to its bound."""
        try:
            return self._persist(request, stop)
        except ModelError as error:
            return Reply(Status.UNSENT, FREE, error=str(error))

    def _persist(self, request: Request, stop: Event) -> Reply:
        began, throttled = time.monotonic(), 0
        while not stop.wait(max(0.0, self._resume_at - time.monotonic())):
            dialect, failures = self.dialect, self._failures
            try:
                return self._attempt(dialect, request)
            except Fault as caught:
                fault = caught
            match fault.cause:
                case Cause.FILTERED:
                    return Reply(Status.REFUSED)
                case Cause.STARVED:
                    return Reply(Status.CUT, reasoned=True)
                case Cause.NO_CREDIT:
                    raise ModelError(f"the account's quota or credit is spent ({fault})")
                case Cause.REJECTED:
                    self.dialect = self._adapt(dialect, fault)
                case Cause.THROTTLED:
                    wait = max(self._backoff * 2 ** min(throttled, MAX_DOUBLINGS), fault.wait)
                    throttled += 1
                    resume_at = time.monotonic() + wait
                    if resume_at - max(began, self._replied_at) > MAX_THROTTLED_SECONDS:
                        raise ModelError(f"its rate limit does not lift; try later ({fault})")
                    self._resume_at = max(self._resume_at, resume_at)
                case Cause.UNREACHABLE:
                    if not self.settled or self._count_failure(failures, fault, stop):
                        raise ModelError(f"cannot reach {self._server.url} ({fault})")
                case Cause.TOO_LONG if not request.predicates:
                    # The caller has smaller requests to try, so this counts as no failure.
                    return Reply(Status.TOO_LONG, FREE)
                case Cause.LOST | Cause.TOO_LONG:
                    if failures and not self.settled:
                        # Some gateways fail on a path that they do not know.
                        self.dialect = replace(dialect, decisions=False)
                    hopeless = self._count_failure(failures, fault, stop)
                    error = f"requests keep failing ({fault})" if hopeless else ""
                    if fault.cause is Cause.TOO_LONG:
                        return Reply(Status.TOO_LONG, FREE, error=error)
                    return Reply(Status.LOST, error=error)
        return Reply(Status.UNSENT, FREE)

    def _attempt(self, dialect: Dialect, request: Request) -> Reply:
        path, fields = dialect.encode(request)
        body = self._server.post(path, {"model": self._model, **fields}, output_tokens=request.cap)
        if reply := read_body(body, len(request.predicates)):
            self.settled, self._failures, self._replied_at = True, 0, time.monotonic()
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

    def _count_failure(self, seen: int, fault: Fault, stop: Event) -> bool:
        """Count a failure and back off. True if it is time to give up."""
        if self._failures == seen:
            self._failures += 1
        if self._failures >= MAX_FAILURES:
            return True
        stop.wait(max(self._backoff * 2**seen, min(fault.wait, MAX_PAUSE_SECONDS)))
        return False
