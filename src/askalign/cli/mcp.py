"""`askalign mcp`"""

from askalign.cli.ask import VERIFIER_OPTIONS
from askalign.cli.options import grouped, without
from askalign.loop.options import JobOptions
lazy from askalign.review.mcp_server import mcp_server


# A log or a file of decisions belongs to one job, and the server takes many.
@without(*VERIFIER_OPTIONS, "answers", "known")
@grouped
def mcp(options: JobOptions) -> None:
    """Serve ask and tell to an assistant, over MCP on standard input and output."""
    mcp_server(options.given).run()
