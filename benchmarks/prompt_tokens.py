"""What an open question costs beside the plainest way to ask a chat model the same thing."""

import csv
from collections import defaultdict
from statistics import fmean

from tokenizers import Tokenizer

from askalign.questions import OpenQuestion, Partner
from askalign.verifiers.open_prompt import OpenPrompt, write_reply
from benchmarks.suites import Bench

# Any byte-pair tokenizer gives much the same ratio. This one is small and openly licensed.
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
PLAIN_TASK = (
    "Which source columns supply which target columns? Reply with one line for each pair: "
    "source, target and probability, separated by tabs. Include doubtful pairs."
)


def tokens(bench: Bench) -> None:
    """Tokens of one open question and its reply, over those of a plain prompt and its reply.

    The plain prompt lists each column's id, type, description and three values. Both replies hold
    the pairs of the case's whole-job recording.
    """
    tokenizer = Tokenizer.from_pretrained(TOKENIZER)
    ratios = defaultdict(list)
    for case in bench.cases():
        recording = bench.data / "recorded/whole-job" / case.suite / f"{case.folder.name}.tsv"
        if not recording.exists():
            continue
        source, target = case.schemas
        sides = [tuple(e for e in schema if e.matchable) for schema in case.schemas]
        question = OpenQuestion(*sides, source, target)
        partners = {element.id: [] for element in question.elements}
        reply = []
        with recording.open(encoding="utf-8") as lines:
            for row in csv.DictReader(lines, delimiter="\t"):
                if row["source"] in partners and row["target"] in target:
                    partners[row["source"]].append(
                        Partner(row["target"], float(row["probability"]))
                    )
                    reply.append("\t".join(row.values()))
        listed = [["Source:", *map(_plain, sides[0])], ["Target:", *map(_plain, sides[1])]]
        plain = len(tokenizer.encode("\n".join([PLAIN_TASK, *listed[0], *listed[1], *reply])))
        ours = [
            OpenPrompt(share_values=shared)(question) + write_reply(question, partners)
            for shared in (False, True)
        ]
        ratios[case.suite].append([len(tokenizer.encode(text)) / plain for text in ours])
    print(
        "| Suite | Mean | Worst | Mean, with values | Worst, with values |\n|---|---|---|---|---|"
    )
    for suite, cases in ratios.items():
        figures = [summary(each) for each in zip(*cases, strict=True) for summary in (fmean, max)]
        print(f"| {suite} | {' | '.join(f'{figure:.2f}' for figure in figures)} |")


def _plain(element) -> str:
    facts = [element.type.value, element.description, ", ".join(element.values.examples(3))]
    return " | ".join(filter(None, [element.id, *facts]))
