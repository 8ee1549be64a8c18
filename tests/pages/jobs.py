"""Jobs whose candidates and prior are given, so that no test depends on the matchers."""

import json
from dataclasses import replace

import numpy as np
from scipy.special import logit

from askalign.inference.matching.belief import MatchingBelief
from askalign.loop.aligner import Aligner
from askalign.proposals.from_pairs import propose_pairs
from tests.conftest import EXAMPLES

CRM = {
    ("e_mail", "EmailAddress"): 0.99,
    ("town", "City"): 0.97,
    ("zip", "PostalCode"): 0.96,
    ("tier", "PlanLevel"): 0.55,
    ("tier", "Currency"): 0.3,
    ("cell", "MobilePhone"): 0.85,
    ("fax", "MobilePhone"): 0.1,
    ("owed", "BalanceDue"): 0.8,
}


def job(source, target, chances, **options):
    def propose(source, target, decided):
        start = propose_pairs(source, target, chances)
        prior = logit([chances[pair] for pair in start.pairs])
        ends = start.belief.ends
        belief = MatchingBelief(ends, prior, np.full(ends.max() + 1, 0.1))
        return replace(start, belief=belief, contributions={"names": prior}, given=False)

    return Aligner(source, target, propose=propose, **options)


def crm_job(log, **options):
    return job(EXAMPLES / "crm.csv", EXAMPLES / "billing.csv", CRM, answers=log, **options)


def logged(log):
    """The latest verdict of each giver on each pair, read from the file as anyone could."""
    verdicts = {}
    for entry in map(json.loads, log.read_text().splitlines()):
        for target, verdict in zip(
            entry.get("targets", ()), entry.get("verdicts", ()), strict=False
        ):
            verdicts[entry["by"], entry["source"], target] = verdict
    return {key: verdict for key, verdict in verdicts.items() if verdict != "unanswered"}


def orders_job(orders, log, **options):
    chances = {(name, f"sale.{name}"): 0.95 for name in ("customer", "date", "status")}
    return job(*orders, chances, answers=log, **options)
