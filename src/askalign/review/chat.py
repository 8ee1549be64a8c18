"""A job's questions as text for any chat model, and its replies back."""

from typing import NamedTuple

from askalign.errors import InputError
from askalign.loop.aligner import Aligner
from askalign.questions import CHAT, Capacity, Cost, OpenAnswer, estimate_tokens
from askalign.verifiers.chat import ChatVerifier
from askalign.verifiers.open_prompt import read_reply, tag, tags, write_reply

# Less leaves too little room beside the instructions.
MIN_TOKENS = 600


class ChatPrompt(NamedTuple):
    text: str
    # How many of the source's elements it asks about, and how many of the target's it shows.
    sources: int
    targets: int


class Receipt(NamedTuple):
    """How many sources a reply answered, of those that its questions asked about."""

    answered: int
    asked: int


class Chat:
    """What `askalign ask`, `askalign tell` and `askalign mcp` do.

    Args:
        aligner: The job. Its `share_values`, `hide_values` and `domain` shape the prompts.
        max_tokens: About the most tokens in one prompt.

    >>> chat = Chat(Aligner("examples/crm.csv", "examples/billing.csv", answers=False))
    >>> heading = chat.ask().text.splitlines()[-3]
    >>> chat.tell(f"{heading}\\ntier -> PlanLevel 95%").answered
    1
    """

    def __init__(self, aligner: Aligner, *, max_tokens: int | None = None) -> None:
        if max_tokens is not None and max_tokens < MIN_TOKENS:
            raise InputError(f"a prompt needs at least {MIN_TOKENS} tokens, not {max_tokens}")
        self.aligner = aligner
        self._verifier = ChatVerifier(
            share_values=aligner.options.share_values,
            hide_values=aligner.options.hide_values,
            domain=aligner.options.domain,
            capacity=Capacity(tokens=max_tokens) if max_tokens else Capacity(),
        )

    def ask(self) -> ChatPrompt | None:
        """The most useful prompt, which stays the same until a reply is told; None at the end."""
        for question in self.aligner.hand_out(self._verifier):
            text = self._verifier.open_prompt(question)
            return ChatPrompt(text, len(question.elements), len(question.candidates))
        return None

    def tell(self, reply: str) -> Receipt:
        """Log and weigh a model's reply. One that is of no use raises InputError."""
        if not (headings := tags(reply)):
            raise InputError(
                "the reply lacks the line `askalign` and six characters, which says what it "
                "answers. Copy that line from the end of the prompt to the top of the reply."
            )
        questions = {tag(one): one for one in self.aligner.handed_out(self._verifier)}
        if unknown := [heading for heading in headings if heading not in questions]:
            raise InputError(
                f"the reply is to the prompt {unknown[0]}, which was not asked of "
                f"{self.aligner.source.name} and {self.aligner.target.name} as they are now. "
                "Give the inputs and options that `ask` had, or ask again."
            )
        replied = [(questions[one], read_reply(questions[one], reply)) for one in headings]
        if not any(partners for _, partners in replied):
            raise InputError(
                "no line of the reply is an answer. Each must have the form at the end of the "
                "prompt, with the prompt's own names."
            )
        for question, partners in replied:
            if partners:
                text = self._verifier.open_prompt(question) + write_reply(question, partners)
                cost = Cost(pairs=len(partners), tokens=estimate_tokens(text))
                self.aligner.hear(self._verifier, OpenAnswer(question, partners, CHAT, cost))
        return Receipt(
            answered=sum(len(partners) for _, partners in replied),
            asked=sum(len(question.elements) for question, _ in replied),
        )

    def what_is_left(self, receipt: Receipt) -> str:
        """What a reply achieved and whether to ask again, in a few sentences."""
        said = f"The reply answered {receipt.answered:,} of {receipt.asked:,} sources."
        if receipt.answered < receipt.asked:
            said += " The lines of the others are missing, cut or name nothing in the prompt."
        if prompt := self.ask():
            return f"{said} More is worth asking: the next prompt has {prompt.sources:,} sources."
        return f"{said} Nothing is left to ask."
