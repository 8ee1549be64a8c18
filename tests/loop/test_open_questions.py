import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit

from askalign import Aligner
from askalign.alignment import Correspondence
from askalign.inference.matching.belief import MatchingBelief
from askalign.proposals.proposal import Proposal
from askalign.questions import (
    CHAT,
    Budget,
    Capacity,
    Cost,
    OpenAnswer,
    OpenVerifier,
    Partner,
    Side,
    Trust,
    Unit,
)
from askalign.schema import Relation
from tests.synthetic import Recorder, columns


class Unfamiliar:
    """Source i belongs to target i. The prior is sure of a third, and all but blind to the rest.

    The last source's partner is not even a candidate, and the one before has none.
    """

    def __init__(self, size=30):
        self.source = columns("a", *(f"s{i}" for i in range(size)))
        self.target = columns("b", *(f"t{i}" for i in range(size)))
        self.truth = {(f"s{i}", f"t{i}") for i in range(size) if i != size - 2}
        ends = [(i, (i + step) % size) for i in range(size) for step in range(4)]
        self.ends = np.array([pair for pair in ends if pair != (size - 1, size - 1)]).T
        sources, targets = self.ends
        right = np.where(sources < size / 3, 5.0, -5.0)
        self.prior = np.where(sources == targets, right, -6.5)
        self.relations = None

    def __call__(self, source, target, decided):
        size = len(self.source)
        belief = MatchingBelief(self.ends + np.c_[[0, size]], self.prior, np.full(2 * size, 0.01))
        pairs = [(f"s{s}", f"t{t}") for s, t in self.ends.T]
        everything = np.ones(len(pairs), bool)
        reasons = {"names": self.prior}
        return Proposal(source, target, pairs, belief, reasons, everything, (), self.relations)

    def start(self, **options):
        return Aligner(options.pop("source", self.source), self.target, propose=self, **options)


class Model(OpenVerifier):
    """Answers each source by `pick(source id, shown ids)`; None leaves it unanswered."""

    name = "model"

    def __init__(self, pick, capacity=OpenVerifier.capacity):
        self.pick, self.capacity, self.asked = pick, capacity, []

    def prompt(self, question):
        return repr(question.pairs)

    def answer(self, questions):
        raise AssertionError("asked a closed question")

    def open_prompt(self, question):
        return repr([[e.id for e in side] for side in (question.elements, question.candidates)])

    def answer_open(self, questions):
        for question in questions:
            self.asked.append(question)
            shown = [candidate.id for candidate in question.candidates]
            picks = {e.id: self.pick(e.id, shown) for e in question.elements}
            partners = {
                id: tuple(p if isinstance(p, Partner) else Partner(p, 0.95) for p in named)
                for id, named in picks.items()
                if named is not None
            }
            cost = Cost(len(partners), int(self.open_cost(question, Unit.TOKENS)))
            yield OpenAnswer(question, partners, self.name, cost)


def right(job, **options):
    return Model(lambda source, shown: [t for t in shown if (source, t) in job.truth], **options)


def found(aligner):
    return {pair[:2] for pair in aligner.alignment()}


def consulted(job, model, budget=None, **options):
    aligner = job.start(**options)
    aligner.consult(model, budget)
    return aligner


def test_a_strong_model_overrules_the_prior_in_one_question():
    job = Unfamiliar()
    aligner = consulted(job, model := right(job))
    assert found(aligner) == job.truth != found(job.start(answers=False))
    assert len(model.asked) == 1
    assert aligner.alignment().spending[0].cost.pairs == 30


def test_several_partners_are_kept_though_the_prior_expects_one():
    job = Unfamiliar()
    job.truth |= {("s20", "t3"), ("s20", "t21")}
    assert found(consulted(job, right(job))) == job.truth


@pytest.mark.parametrize("way", ["none", "all", "random"])
def test_a_useless_model_changes_nothing(way):
    job, rng = Unfamiliar(), random.Random(0)
    pick = {"none": lambda shown: [], "all": list, "random": lambda shown: rng.sample(shown, 1)}
    aligner = consulted(job, Model(lambda _, shown: pick[way](shown)))
    assert found(aligner) == found(job.start(answers=False))
    assert aligner.alignment().spending[0].authority < 0.05


def test_a_model_that_always_names_something_adds_no_pairs():
    job = Unfamiliar()
    aligner = consulted(job, Model(lambda source, _: [f"t{int(source[1:]) % 10}"]))
    assert found(aligner) == found(job.start(answers=False))


def test_a_model_that_lapses_on_known_pairs_does_not_undo_them():
    job = Unfamiliar(60)
    lapses = {"s0", "s3", "s6", "s9", "s12", "s15", "s18"}
    model = Model(lambda s, _: [f"t{int(s[1:]) + (s in lapses)}"] if s != "s58" else [])
    assert found(consulted(job, model)) >= {(s, f"t{s[1:]}") for s in lapses}


def test_an_invented_id_is_no_evidence():
    job = Unfamiliar()
    aligner = consulted(job, Model(lambda *_: ["invented"]))
    assert aligner.alignment().candidates == job.start(answers=False).alignment().candidates
    assert "gave no answer about 30 sources" in aligner.alignment().notes[0]


@pytest.mark.parametrize("budget", [Budget(7), Budget(90, Unit.TOKENS)])
def test_a_budget_goes_to_the_sources_most_in_doubt(budget):
    job = Unfamiliar()
    job.prior[(job.ends[0] == 25) & (job.ends[1] == 25)] = 0
    aligner = consulted(job, model := right(job), budget)
    assert 0 < aligner.alignment().spending[0].cost[budget.unit] <= budget.amount
    assert job.source["s25"] in model.asked[0].elements


def test_a_small_capacity_gets_each_sources_likeliest_candidates():
    job = Unfamiliar()
    job.prior[job.prior < 0] += 3
    aligner = consulted(job, model := right(job, capacity=Capacity(5, 12)))
    assert all(len(q.elements) <= 5 and len(q.candidates) <= 12 for q in model.asked)
    assert found(aligner) >= job.truth - {("s29", "t29")}


def test_logged_answers_are_not_asked_again_but_a_reworded_source_is():
    job = Unfamiliar()
    first = consulted(job, right(job)).alignment()
    assert consulted(job, again := right(job)).alignment().candidates == first.candidates
    elements = tuple(replace(e, description="new") if e.id == "s20" else e for e in job.source)
    later = consulted(job, third := right(job), source=replace(job.source, elements=elements))
    assert again.asked == []
    assert [e.id for question in third.asked for e in question.elements] == ["s20"]
    assert found(later) == job.truth


def test_a_chat_reply_told_later_counts_in_every_run():
    job = Unfamiliar()
    chat = right(job)
    chat.name = CHAT
    (question,) = job.start().hand_out(chat)
    later = job.start()
    assert later.handed_out(chat) == [question]
    later.hear(chat, next(chat.answer_open([question])))
    assert found(job.start()) == job.truth
    assert job.start().hand_out(chat) == []
    assert {pair.decided_by for pair in job.start().alignment()} == {"evidence", CHAT}


def test_reasons_add_up_with_every_kind_of_answer():
    job = Unfamiliar()
    aligner = consulted(job, right(job), 12)
    aligner.choose(aligner.question("s0"), ["t1"])
    alignment = aligner.alignment()
    for pair in (pair for pair in alignment.candidates if pair.decided_by != "person"):
        assert sum(alignment.reasons(pair).values()) == pytest.approx(logit(pair.probability))
    used = {why for pair in alignment.candidates for why in alignment.reasons(pair)}
    assert used >= {"names", "competition", "overlap", "model", "person"}


def test_the_model_names_the_relation_of_a_link():
    job = Unfamiliar()
    job.relations = np.tile([0.7, 0.1, 0.1, 0.1], (len(job.prior), 1))
    model = Model(lambda source, _: [Partner(f"t{source[1:]}", 0.95, Relation.BROADER)])
    assert {pair.relation for pair in consulted(job, model).alignment()} == {Relation.BROADER}
    assert model.asked[0].relations


def test_two_surprising_yeses_lift_the_whole_job():
    job = Unfamiliar()
    aligner = job.start()
    before = aligner.alignment()
    for number in (20, 21):
        aligner.choose(aligner.question(f"s{number}"), [f"t{number}"])
    after = aligner.alignment()
    assert after.alternatives("s15")[0].probability > 4 * before.alternatives("s15")[0].probability
    assert after.expected_missed > 2 * before.expected_missed


def test_a_file_of_yeses_does_not_lift_the_job(tmp_path):
    job = Unfamiliar()
    (tmp_path / "k.csv").write_text("source,target\ns20,t20\ns21,t21\n")
    before, after = (
        job.start(known=k, answers=False).alignment() for k in ([], tmp_path / "k.csv")
    )
    assert after.alternatives("s15")[0][2] == pytest.approx(before.alternatives("s15")[0][2], 0.01)


@pytest.mark.parametrize("side", [None, *Side])
def test_a_person_is_asked_until_nothing_is_missing(side):
    job = Unfamiliar()
    aligner = job.start()
    while questions := aligner.ask_open(side=side):
        (question,) = questions
        own = [pair for pair in job.truth if pair[question.side] == question.element.id]
        aligner.choose(question, [pair[1 - question.side] for pair in own])
    assert found(aligner) == found(job.start()) == job.truth
    assert aligner.alignment().expected_errors < 0.5


def test_no_partner_rules_out_every_candidate_until_it_is_undone():
    aligner = Unfamiliar().start()
    before = aligner.alignment().candidates
    aligner.choose(aligner.question("t0", Side.TARGET), [])
    assert aligner.alignment().no_partner == (set(), {"t0"})
    assert ("s0", "t0") not in found(aligner)
    assert aligner.undo()
    assert aligner.alignment().candidates == before
    assert not aligner.undo()


def test_a_new_choice_replaces_the_old_and_undo_brings_that_back():
    job = Unfamiliar()
    aligner = job.start()
    for partner in ("t17", "t5"):
        aligner.choose(aligner.question("s20"), [partner])
    assert {t for s, t in found(job.start()) if s == "s20"} == {"t5"}
    aligner.undo()
    assert {t for s, t in found(job.start()) if s == "s20"} == {"t17"}


def test_a_chosen_groups_members_are_not_asked_about_by_themselves(tables):
    asked = {question.element.id for question in Aligner(*tables[:2]).ask_open(100)}
    assert "tier" in asked or "PlanLevel" in asked
    assert asked.isdisjoint({"first_name", "last_name"})


def test_choosing_a_groups_members_confirms_the_group(tables):
    aligner = Aligner(*tables[:2])
    aligner.choose(aligner.question("FullName", Side.TARGET), ["first_name", "last_name"])
    (pair,) = (pair for pair in aligner.alignment() if pair.target == "FullName")
    assert aligner.source[pair.source].members == ["first_name", "last_name"]
    assert pair.decided_by == "person"


@pytest.mark.parametrize(
    ("typed", "first"),
    [("postal", "PostalCode"), ("DUE bal", "BalanceDue"), ("curency", "Currency")],
)
def test_search_finds_words_in_any_order_and_near_spellings(tables, typed, first):
    assert Aligner(*tables[:2]).search(typed)[0].id == first


def test_a_persons_correction_displaces_the_models_pick():
    job = Unfamiliar()
    job.truth |= {("s28", "t20")}
    job.truth -= {("s20", "t20")}
    aligner = consulted(job, right(job))
    aligner.decide([Correspondence("s20", "t20")])
    assert {source for source, target in found(aligner) if target == "t20"} == {"s20"}


def test_a_verifier_that_is_asked_afterwards_can_overturn_an_open_answer():
    job = Unfamiliar()
    job.truth |= {("s28", "t29")}
    aligner = consulted(job, right(job))
    second = Recorder(lambda pair: pair != ("s28", "t29") and pair in job.truth)
    second.trust = lambda _: Trust(slope=1.5, doubt=0.01, anchored=1)
    aligner.consult(second, 200)
    assert found(aligner) == job.truth - {("s28", "t29")}


@pytest.mark.parametrize("size", [4, 8, 20])
@pytest.mark.parametrize("log_odds", [-3.0, -6.0])
def test_a_strong_model_is_believed_where_the_prior_sees_nothing_at_all(size, log_odds):
    job = Unfamiliar(size)
    job.prior[:] = log_odds
    job.truth = {(f"s{i}", f"t{i}") for i in range(size)}
    assert found(consulted(job, right(job))) == job.truth
