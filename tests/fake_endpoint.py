"""An OpenAI-compatible server on loopback, with the habits of the real ones.

    with FakeEndpoint("vllm", judge=lambda source, candidate: 0.9) as server:
        verifier = EndpointVerifier("model", base_url=server.url)

`judge` gets two labels from an open or a closed prompt and gives the probability of a match. With
`context`, a request for more tokens than that is refused. Items of
`script` replace the next replies, one each: a `Raw`, a string for the model to say, `DROP`, `HANG`,
or None for the usual reply. `requests` has all that arrived, and `billed` the prompts paid for.
"""

import json
import math
import re
import threading
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

KINDS = (
    "openai-decisions",
    "openai-chat",
    "openai-reasoning",
    "azure",
    "ollama",
    "vllm",
    "llama.cpp",
    "gemini",
    "anthropic",
)
DROP, HANG = object(), object()
_LABEL = re.compile(r'^(?:Source|Candidate(?: \d+)?): \w+ ("(?:[^"\\]|\\.)*")', re.MULTILINE)
_LISTED_NAME = re.compile(r'(?:Table )?(?:"(?:[^"\\]|\\.)*"|\w+)(?:#\d+)?')
_THINKING_TOKENS = 200


class Raw(NamedTuple):
    status: int
    body: object
    headers: tuple = ()


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body.get("input") or self.body["messages"][0]["content"]


def error(status, message, headers=(), **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers)


def token(text, chances):
    top = [{"token": word, "logprob": math.log(p) if p else -9999} for word, p in chances.items()]
    return {"token": text, "logprob": math.log(chances[text]), "top_logprobs": top}


def completion(content, tokens=None, finish="stop", usage=(50, 1), **message):
    choice = {
        "index": 0,
        "finish_reason": finish,
        "message": {"role": "assistant", "content": content, **message},
        "logprobs": tokens and {"content": tokens},
    }
    counts = {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
    return {"object": "chat.completion", "choices": [choice], "usage": counts}


def same_name(source, candidate):
    return 0.9 if source.casefold() == candidate.casefold() else 0.02


class FakeEndpoint(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(
        self,
        kind="openai-chat",
        *,
        judge=same_name,
        script=(),
        key=None,
        latency=0,
        context=math.inf,
    ):
        assert kind in KINDS
        super().__init__(("127.0.0.1", 0), _Handler)
        self.kind, self.judge, self.key, self.latency = kind, judge, key, latency
        self.script, self.context = deque(script), context
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.billed = [], []
        self.busy = self.most_busy = 0
        self.lock, self.closing = threading.Lock(), threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def respond(self, request):
        self.requests.append(request)
        if objection := self._objection(request):
            return objection
        with self.lock:
            step = self.script.popleft() if self.script else None
            self.busy += 1
            self.most_busy = max(self.most_busy, self.busy)
        if not (isinstance(step, Raw) and 300 <= step.status < 500 and step.status != 408):
            self.billed.append(request.prompt)
        self.closing.wait(None if step is HANG else self.latency)
        with self.lock:
            self.busy -= 1
        if isinstance(step, str):
            return Raw(200, completion(step))
        if step is not None:
            return step
        if "\n# Sources\n" in request.prompt:
            return Raw(200, self._answer_open(request.body, request.prompt))
        labels = [json.loads(label) for label in _LABEL.findall(request.prompt)]
        chances = [self.judge(labels[0], label) for label in labels[1:]] or [0.02]
        reply = self._decide if "input" in request.body else self._chat
        return Raw(200, reply(request.body, chances, len(request.prompt.encode()) // 4))

    def _objection(self, request):
        body, kind = request.body, self.kind
        given = request.headers.get("authorization")
        if self.key and given != f"Bearer {self.key}":
            return error(401, f"Incorrect API key provided: {given}", code="invalid_api_key")
        if "/decisions" in request.path:
            status = {"vllm": 501, "openai-chat": 400, "openai-reasoning": 400}.get(kind, 404)
            return None if kind == "openai-decisions" else error(status, "Not supported.")
        refused = ["n", "stop"] + [name for name in body if body[name] is None]
        if kind.startswith("openai") or kind == "azure":
            refused += ["chat_template_kwargs"]
            if kind != "openai-reasoning":
                refused += ["reasoning_effort"]
        if kind == "openai-reasoning":
            refused += ["max_tokens", "temperature", "logprobs", "top_logprobs"]
            if body.get("reasoning_effort") in ("none", "minimal"):
                refused += ["reasoning_effort"]
        if body.get("top_logprobs", 0) > (5 if kind == "azure" else 20):
            refused += ["top_logprobs"]
        if name := next((name for name in refused if name in body), None):
            return error(400, "Unsupported parameter.", param=name)
        if len(request.prompt.encode()) // 4 + _cap(body, kind, 0) > self.context:
            return error(400, f"This model's maximum context length is {self.context} tokens.")
        if "top_logprobs" in body and not body.get("logprobs"):
            return error(400, "top_logprobs requires logprobs to be set to true")
        if kind == "gemini" and "logprobs" in body:
            return Raw(400, [{"error": {"code": 400, "message": 'Unknown name "logprobs"'}}])
        return None

    def _decide(self, body, chances, read):
        answers = [
            {"type": "refusal"} if p is None else {"type": "predicate", "probability": p}
            for p, _ in zip(chances, body["questions"], strict=True)
        ]
        usage = {"input_tokens": read, "output_tokens": 0, "total_tokens": read}
        return {"model": body["model"], "answers": answers, "usage": usage}

    def _chat(self, body, chances, read):
        if len(chances) == 1:
            words = {"yes": chances[0], "no": 1 - chances[0]}
            said = [max(words, key=words.get)]
        else:
            words = {str(number): p for number, p in enumerate(chances, 1)}
            said = [word for word, p in words.items() if p >= 0.5] or ["none"]
            words["none"] = math.prod(1 - p for p in chances)
        total = sum(words.values())
        tokens = [token(said[0], {word: p / total for word, p in words.items()})]
        for word in said[1:]:
            tokens += [token(",", {",": 1}), token(f" {word}", {f" {word}": 1, " 0": 0})]
        written = len(tokens) + self._thinking(body)
        if written > (cap := _cap(body, self.kind)):
            return completion(None, finish="length", usage=(read, cap))
        shown = tokens if body.get("logprobs") and self.kind != "anthropic" else None
        return completion(", ".join(said), shown, usage=(read, written))

    def _answer_open(self, body, prompt):
        *_, targets, sources, form = prompt.split("\n\n")
        lines = re.findall(r"(?m)^askalign \w+$", form)
        relation, targets = " exact" * ("<relation>" in form), _listed(targets)
        for source, label in _listed(sources):
            chances = [(target, self.judge(label, other) or 0) for target, other in targets]
            named = [f"{target} {p:.0%}{relation}" for target, p in chances if p >= 0.1]
            lines.append(f"{source} -> {'; '.join(named) or 'none'}")
        text, thinking, cap = "\n".join(lines), self._thinking(body), _cap(body, self.kind)
        read, written = len(prompt.encode()) // 4, thinking + len(text) // 4
        details = {"reasoning_content": "Hmm."} if thinking else {}
        if written > cap:
            kept = text[: 4 * max(cap - thinking, 0)]
            return completion(kept, finish="length", usage=(read, cap), **details)
        return completion(text, usage=(read, written), **details)

    def _thinking(self, body):
        thinks = {
            "openai-reasoning": True,
            "gemini": True,
            "ollama": body.get("reasoning_effort") != "none",
            "vllm": body.get("chat_template_kwargs", {}).get("enable_thinking", True),
        }.get(self.kind, False)
        return thinks * _THINKING_TOKENS


def _cap(body, kind, default=math.inf):
    newer = default if kind == "ollama" else body.get("max_completion_tokens", default)
    return body.get("max_tokens", newer)


def _listed(section):
    """Each element of one side of an open prompt: how to write it, and its label."""
    table, found = "", []
    for line in section.splitlines()[1:]:
        name = _LISTED_NAME.match(line)[0]
        if name.startswith("Table "):
            table = name.removeprefix("Table ") + "."
        else:
            label = re.sub(r"#\d+$", "", name)
            found.append((table + name, json.loads(label) if label[0] == '"' else label))
    return found


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.respond(Request(self.path, headers, body))
        if reply is DROP or reply is HANG:
            self.close_connection = True
            return
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        usual = {"content-type": "application/json", "content-length": str(len(data))}
        for name, value in (usual | dict(reply.headers)).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass
