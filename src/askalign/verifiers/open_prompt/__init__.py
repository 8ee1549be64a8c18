"""Open questions as text for a chat model, and the reading of its replies."""

from askalign.verifiers.open_prompt.prompt import OpenPrompt, tag
from askalign.verifiers.open_prompt.reply import read_reply, tags, write_reply

__all__ = ["OpenPrompt", "read_reply", "tag", "tags", "write_reply"]
