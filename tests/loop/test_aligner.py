import math
import random

import pytest
from scipy.special import logit

from askalign import Aligner, InputError, ModelError
from askalign.questions import Answer, Budget, Trust, Unit, Verdict
from tests.synthetic import Recorder, World


def start(world, **options):
    return Aligner(world.source, world.target, propose=world, **options)


def consulted(world, verifier, budget, **options):
    aligner = start(world, **options)
    aligner.consult(verifier, budget)
    return aligner.alignment()


def oracle(world, **options):
    return Recorder(world.truth.__contains__, **options)


@pytest.mark.parametrize("seed", range(45))
def test_no_budget_is_ever_exceeded(seed):
    rng, world = random.Random(seed), World(30, 4, seed)
    unit = list(Unit)[seed % 3]
    amount = {Unit.PAIRS: rng.randrange(70), Unit.TOKENS: rng.randrange(1500)}.get(
        unit, rng.random()
    )
    replies = [True, False, Verdict.UNSURE, Verdict.PASSED, Verdict.FAILED]
    verifier = Recorder(
        lambda pair: rng.choices([pair in world.truth, *replies], [15, 1, 1, 1, 1, 2])[0],
        width=rng.choice([1, 3]),
    )
    aligner = start(world, answers=False)
    aligner.consult(verifier, Budget(amount, unit), rounds=rng.choice([1, 3]))
    used = len(set(verifier.asked)) if unit is Unit.PAIRS else verifier.charged[unit]
    assert 0.6 * amount - {Unit.PAIRS: 3, Unit.TOKENS: 45, Unit.USD: 0.045}[unit] <= used <= amount
    assert aligner.alignment().spending[0].cost.tokens == verifier.charged.tokens


def test_good_answers_remove_errors():
    world = World(150)
    before = world.f1(start(world).alignment())
    assert world.f1(consulted(world, oracle(world), 200)) > before + 0.1


@pytest.mark.parametrize("share_of_yes", [0, 0.5, 1])
def test_a_useless_verifier_does_no_harm_and_is_dropped(share_of_yes):
    world, rng = World(2000, spread=5), random.Random(0)
    verifier = Recorder(lambda _: rng.random() < share_of_yes)
    after = consulted(world, verifier, 2000, answers=False)
    assert world.f1(after) > world.f1(start(world).alignment()) - 0.005
    assert len(verifier.asked) < 1000


def test_it_stops_when_nothing_is_in_doubt():
    world = World(spread=500)
    verifier = oracle(world)
    consulted(world, verifier, 100)
    assert len(verifier.asked) < 5


@pytest.mark.parametrize("width", [1, 3])
def test_the_same_job_again_asks_nothing_and_gives_the_same(width):
    world = World(rivals=4)
    first, again, more = (oracle(world, width=width) for _ in range(3))
    assert consulted(world, first, 30).candidates == consulted(world, again, 30).candidates
    assert (len(first.asked), again.asked) == (30, [])
    assert consulted(world, more, 42).spending[0].remembered == 30
    assert len(more.asked) == 12
    assert not set(more.asked) & set(first.asked)


def test_an_interrupted_run_resumes():
    world = World()

    def judge(pair):
        if len(first.asked) == 11:
            raise KeyboardInterrupt
        return pair in world.truth

    first, second = Recorder(judge), oracle(world)
    with pytest.raises(KeyboardInterrupt):
        consulted(world, first, 30)
    consulted(world, second, 30)
    assert len(set(first.asked + second.asked)) == len(first.asked + second.asked) == 30


def test_a_model_that_gives_out_leaves_its_answers_in_the_result():
    world = World()

    def judge(pair):
        if len(verifier.asked) == 5:
            raise ModelError("out of quota")
        return pair in world.truth

    verifier = Recorder(judge)
    with pytest.raises(ModelError) as raised:
        consulted(world, verifier, 30)
    judged = [(said.source, said.target) for said in raised.value.alignment.exchanges]
    assert sorted(judged) == sorted(verifier.asked)


def test_a_question_without_a_reply_is_retried_and_is_no_evidence():
    world = World(1, 1, spread=0)
    verifier = Recorder(lambda _: Verdict.FAILED)
    alignment = consulted(world, verifier, 10)
    assert verifier.asked == world.pairs * 3
    assert alignment.candidates[0].probability == 0.5
    assert "gave no reply" in alignment.notes[0]
    assert consulted(world, Recorder(lambda _: True), 10).candidates[0].probability > 0.5


def test_one_prompt_is_asked_once():
    world = World()
    verifier = oracle(world)
    verifier.prompt = lambda question: "the same"
    consulted(world, verifier, 20)
    assert len(verifier.asked) == 1


def test_verifiers_in_turn_are_each_judged_on_their_own():
    world, rng = World(400), random.Random(0)
    coin, good = Recorder(lambda _: rng.random() < 0.5, "coin"), oracle(world)
    aligner = start(world)
    aligner.consult(coin, 200)
    aligner.consult(good, 500)
    first, second = aligner.alignment().spending
    assert first.sensitivity + first.specificity < 1.25
    assert second.sensitivity + second.specificity > 1.75
    # Neither's answers serve a run that does not name it.
    assert start(world).alignment().candidates == start(world, answers=False).alignment().candidates


def test_the_order_of_candidates_does_not_favour_the_prior():
    world = World(100, 3)
    verifier = oracle(world, width=3)
    consulted(world, verifier, 300)
    prior = dict(zip(world.pairs, world.prior, strict=True))
    questions = [verifier.asked[at : at + 3] for at in range(0, len(verifier.asked), 3)]
    favoured = [max(question, key=prior.get) == question[0] for question in questions]
    assert 0.2 < sum(favoured) / len(favoured) < 0.47


def test_reasons_add_up_to_the_probability():
    world = World()
    alignment = consulted(world, oracle(world), 20)
    for pair in alignment.candidates:
        assert sum(alignment.reasons(pair).values()) == pytest.approx(logit(pair.probability))


def test_a_person_outranks_a_model_and_is_remembered():
    world = World()
    aligner = start(world)
    yes, no, unsure = aligner.ask(3)
    aligner.consult(Recorder(lambda pair: pair in no.pairs), 50)
    for question, answer in ((yes, True), (no, False), (unsure, None)):
        aligner.tell(question, answer)
    for job in (aligner, start(world)):
        pairs = {pair[:2]: pair for pair in job.alignment().candidates}
        assert pairs[yes.pairs[0]][2:5] == (1, True, "person")
        assert pairs[no.pairs[0]][2:5] == (0, False, "person")
        assert 0 < pairs[unsure.pairs[0]].probability < 1
        assert job.alignment().reasons(pairs[yes.pairs[0]])["person"] == math.inf
        assert not {yes, no, unsure} & set(job.ask(200))


def test_undo_restores_the_belief_now_and_later():
    world = World()
    aligner = start(world)
    before, (question,) = aligner.alignment().candidates, aligner.ask()
    aligner.tell(question, True)
    aligner.undo(question)
    assert aligner.alignment().candidates == start(world).alignment().candidates == before


@pytest.mark.parametrize("answer", ["no", "", [True, False], 0.3])
def test_an_answer_that_is_no_verdict_is_refused(answer):
    aligner = start(World())
    with pytest.raises(InputError, match="True, False or None"):
        aligner.tell(aligner.ask()[0], answer)


def test_a_dry_run_asks_nothing_and_bounds_the_real_one():
    world = World()
    verifier, aligner = oracle(world), start(world, dry_run=True)
    aligner.consult(verifier, 20)
    (preview,) = aligner.alignment().previews
    assert verifier.asked == []
    consulted(world, verifier, 20)
    assert verifier.asked[0][0] in preview.prompts[0]
    assert preview.most[0] == Budget(20)
    assert verifier.charged.usd <= preview.most[1].amount


@pytest.mark.parametrize("budget", [Budget(50), Budget(1000, Unit.TOKENS)])
def test_questions_in_flight_at_a_kill_count_against_the_budget(budget):
    class Remote(Recorder):
        """Sends a whole batch at once, and dies before reading the replies to the second."""

        billed = True

        def answer(self, questions):
            answers = list(super().answer(questions))
            if dying and len(self.asked) > len(questions):
                yield answers[0]
                raise KeyboardInterrupt
            yield from answers

    world, dying = World(), True
    verifier = Remote(world.truth.__contains__)
    with pytest.raises(KeyboardInterrupt):
        consulted(world, verifier, budget)
    dying = False
    alignment = consulted(world, verifier, budget)
    assert 0.9 * budget.amount < verifier.charged[budget.unit] <= budget.amount
    assert "interrupted run" in alignment.notes[0]


def test_only_an_answer_that_changed_the_outcome_decided_it():
    world = World(4, 1)
    world.prior[:] = [0.5, -1, 1.5, -1.2]
    verifier = Recorder(lambda pair: pair[0] in ("s1", "s2"))
    verifier.trust = lambda _: Trust(slope=1, doubt=0.01, anchored=1)
    pairs = sorted(consulted(world, verifier, 4).candidates)
    assert [(pair.chosen, pair.decided_by, pair.rejected) for pair in pairs] == [
        (False, "recorder", True),
        (True, "recorder", False),
        (True, "evidence", False),
        (False, "evidence", True),
    ]


def test_an_outvoted_no_decides_nothing_and_lack_of_evidence_rejects_nothing():
    world = World(2, 1)
    world.prior[:] = [2, -9]
    verifier = Recorder(lambda _: False)
    verifier.trust = lambda _: Trust(slope=0.2, doubt=0.01, anchored=1)
    outvoted, unasked = consulted(world, verifier, 4).candidates
    assert verifier.asked == [outvoted[:2]]
    assert (outvoted.chosen, outvoted.decided_by, outvoted.rejected) == (True, "evidence", False)
    assert not unasked.rejected


def test_a_verifier_that_gives_no_name_or_cost_is_no_person_and_keeps_the_budget():
    class Terse(Recorder):
        def answer(self, questions):
            return (Answer(one.question, one.judgements) for one in super().answer(questions))

    world = World()
    verifier = Terse(lambda _: True)
    consulted(world, verifier, 2)
    assert len(verifier.asked) == 2
    assert start(world).alignment().exchanges == ()
