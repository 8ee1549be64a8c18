"""Open questions as text for a chat model, and the reading of its replies."""

from askalign.verifiers.open_prompt.prompt import HiddenValues, OpenPrompt, tag
from askalign.verifiers.open_prompt.reply import Partners, read_reply, tags, write_reply

__all__ = ["HiddenValues", "OpenPrompt", "Partners", "read_reply", "tag", "tags", "write_reply"]
