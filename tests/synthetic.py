"""Jobs whose prior is known to be right, and verifiers that keep a record."""

import numpy as np
from scipy.special import expit

from askalign.inference.matching.belief import MatchingBelief
from askalign.proposals.proposal import Proposal
from askalign.questions import Answer, Cost, Judgement, Unit, Verdict, Verifier
from askalign.schema import Element, Kind, Name, Schema


def columns(name, *ids):
    return Schema(name, tuple(Element(id, Kind.COLUMN, (Name(id),)) for id in ids), origin=name)


class World:
    """Each source has `rivals` candidates of its own. Pass it to an Aligner as `propose`."""

    def __init__(self, sources=60, rivals=2, seed=0, spread=2.0):
        rng = np.random.default_rng(seed)
        self.pairs = [(f"s{s}", f"t{s}.{t}") for s in range(sources) for t in range(rivals)]
        self.source = columns("source", *(f"s{s}" for s in range(sources)))
        self.target = columns("target", *(target for _, target in self.pairs))
        self.prior = rng.normal(0, spread, len(self.pairs))
        true = rng.random(len(self.pairs)) < expit(self.prior)
        self.truth = {pair for pair, is_true in zip(self.pairs, true, strict=True) if is_true}
        count = len(self.pairs)
        self.ends = np.stack([np.arange(count) // rivals, sources + np.arange(count)])

    def __call__(self, source, target, decided):
        belief = MatchingBelief(self.ends, self.prior, np.ones(self.ends.max() + 1))
        in_scope = np.ones(len(self.pairs), bool)
        return Proposal(source, target, self.pairs, belief, {"names": self.prior}, in_scope)

    def f1(self, alignment):
        found = {pair[:2] for pair in alignment}
        return 2 * len(found & self.truth) / (len(found) + len(self.truth))


class Recorder(Verifier):
    """Answers by `judge(pair)`, which gives a bool or a Verdict. Tokens vary by question."""

    billed = False

    def __init__(self, judge, name="recorder", width=1):
        self.judge, self.name, self.width = judge, name, width
        self.asked, self.charged = [], Cost()

    def prompt(self, question):
        return repr([(e.label, e.description) for e in (question.element, *question.candidates)])

    def cost(self, question, unit):
        return self._most(question)[unit]

    def _most(self, question):
        tokens = 5 + sum(map(ord, self.prompt(question))) % 40
        return Cost(len(question.candidates), tokens, tokens / 1000)

    def answer(self, questions):
        for question in questions:
            said = [self.judge(pair) for pair in question.pairs]
            self.asked += question.pairs
            verdicts = [{True: Verdict.YES, False: Verdict.NO}.get(one, one) for one in said]
            cost = self._most(question)
            if Verdict.FAILED in verdicts:
                verdicts = [Verdict.FAILED] * len(verdicts)
                cost = Cost(0, cost.tokens, cost[Unit.USD])
            self.charged += cost
            yield Answer(question, tuple(map(Judgement, verdicts)), self.name, cost)
