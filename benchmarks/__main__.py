"""python -m benchmarks COMMAND --data FOLDER"""

import argparse
from pathlib import Path

from askalign.verifiers.local import DEFAULT_MODEL
from benchmarks import (
    accuracy,
    fit,
    formats,
    invented,
    open_questions,
    papers,
    prompt_tokens,
    review,
    speed,
    terms,
    verifiers,
)
from benchmarks.suites import Bench

COMMANDS = {
    "fit": fit.fit,
    "accuracy": accuracy.accuracy,
    "unrelated": accuracy.unrelated,
    "local-model": accuracy.local_model,
    "memory": accuracy.memory,
    "authority": open_questions.authority,
    "strong": open_questions.strong,
    "useless": open_questions.useless,
    "people": open_questions.people,
    "questions": open_questions.questions,
    "prompts": verifiers.prompts,
    "int8": verifiers.int8,
    "hosted": verifiers.hosted,
    "tokens": prompt_tokens.tokens,
    "terms-fit": terms.fit,
    "terms": terms.accuracy,
    "terms-scale": terms.scale,
    "coherence": terms.coherence,
    "he": papers.he,
    "rerank": papers.rerank,
    "pairs": papers.pairs,
    "selection": papers.selection,
    "review": review.review,
    "speed": speed.speed,
    "scale": speed.scale,
    "formats": formats.formats,
    "latency": speed.latency,
}


def main() -> None:
    listing = "\n".join(
        f"  {name:10} {run.__doc__.splitlines()[0]}" for name, run in COMMANDS.items()
    )
    parser = argparse.ArgumentParser(
        "python -m benchmarks", epilog=listing, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("command", choices=COMMANDS)
    parser.add_argument("suites", nargs="*", help="only these suites")
    parser.add_argument("--data", type=Path, required=True, help="see docs/benchmarks.md")
    parser.add_argument(
        "--work", type=Path, default=Path("build/benchmarks"), help="for what is kept"
    )
    parser.add_argument("--model", default=DEFAULT_MODEL, help="the local verifier's")
    given = parser.parse_args()
    invented.write_suites(given.work)
    COMMANDS[given.command](Bench(given.data, given.work, given.suites, given.model))


main()
