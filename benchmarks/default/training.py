"""Fit the noise model's constants on planted errors, and rewrite sklnoise/_noise/constants.py.

Run it after changing a learner or a statistic. It takes about half an hour of CPU.
"""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.default.observations import Observation, collect, observe_classes, observe_tags
from benchmarks.harness import ROOT
from benchmarks.tables.trials import class_trials, tag_trials
from sklnoise._noise.model import FLOOR, MAX_SHARPNESS, MIN_BLUR, Parameters, infer, open_shares
from sklnoise._noise.rates import BLUR_FREEDOM, NODE_CHANCES, NODES
from sklnoise._noise.survey import Statistics
from tests.reference.noise_probe import digest, probe

ROWS_A_TRIAL = 100
PENALTY = 4e-4
HARM_COST = 15  # of a wrong label more than were given, beside the log of all wrong labels left
CLEAN_WEIGHT = 0.5  # in the scores, since people mostly clean tables that they doubt
UNDECIDED = (0,) * 5

Weights = dict[str, tuple[float, ...]]


def wrong_share(seen: Observation, codes: np.ndarray | None = None) -> float:
    """Return the share of wrong labels among the given ones, or among `codes`."""
    codes = seen.sample.codes if codes is None else codes
    return float(open_shares(seen.sample) @ (codes != seen.true))


def thin(observations: Sequence[Observation]) -> list[torch.Tensor]:
    """Draw the telling rows of each noisy trial, with weights that undo the choice.

    Returns columns over those rows, and then columns over each row's rival classes.
    """
    rng, rows, rivals, n_rows = np.random.default_rng(0), [], [], 0
    for number, seen in enumerate(observations):
        codes, shapes, proba = seen.sample.codes, seen.survey.shapes, seen.survey.proba
        wrong, shares = codes != seen.true, open_shares(seen.sample)
        if not wrong.any():
            continue
        joint = proba * seen.survey.assumed[:, codes]
        doubt = 1 - joint[codes, np.arange(len(codes))] / joint.sum(axis=0)
        interest = (0.15 * shares @ doubt) * (doubt > 0) + doubt * (1.1 - doubt)
        interest = shares * (interest + 0.3 * wrong * (1 - doubt))
        chance = np.minimum(1, ROWS_A_TRIAL * interest / interest.sum())
        kept = np.flatnonzero(rng.random(len(codes)) < chance)
        weights, labels = shares[kept] / chance[kept], codes[kept]
        for value in np.unique(wrong[kept]):
            alike = wrong[kept] == value
            weights[alike] *= shares @ ((wrong == value) & (chance > 0)) / weights[alike].sum()
        rival, row = np.nonzero(np.arange(len(proba))[:, None] != labels)
        ratios = np.log(proba[rival, kept[row]] / proba[labels[row], kept[row]]).clip(-15, 15)
        rows.append([np.full(len(kept), number), shapes[:, labels, labels].T, wrong[kept], weights])
        rivals.append([n_rows + row, shapes[:, rival, labels[row]].T, ratios])
        n_rows += len(kept)
    columns = [*zip(*rows, strict=True), *zip(*rivals, strict=True)]
    tensors = [torch.tensor(np.concatenate(column)) for column in columns]
    return [tensor.float() if tensor.is_floating_point() else tensor for tensor in tensors]


def fit_weights(observations: Sequence[Observation]) -> Weights:
    """Score the rows' posteriors, the rate's and the chance of any noise, each by a proper rule."""
    statistics = np.array([seen.survey.statistics for seen in observations])
    mean, spread = statistics.mean(axis=0), np.maximum(statistics.std(axis=0), 0.2)
    inputs = torch.tensor(np.c_[np.ones(len(statistics)), (statistics - mean) / spread]).float()
    facts = [(wrong_share(seen), seen.unit, seen.weight) for seen in observations]
    rate, unit, importance = torch.tensor(facts).float().T
    trial, stays, wrong, shares, row, flips, ratios = thin(observations)
    nodes, node_chances = torch.tensor(np.array([NODES, NODE_CHANCES])).float()

    def per_trial(values: torch.Tensor) -> torch.Tensor:
        weighted = (values.T * shares).T if values.ndim > 1 else values * shares
        return torch.zeros(len(rate), *values.shape[1:]).index_add(0, trial, weighted)

    def loss(weights: torch.Tensor) -> torch.Tensor:
        outputs = inputs @ weights
        theta, mix = Parameters(*outputs.T), outputs[:, :3].softmax(dim=1).index_select(0, trial)
        power = theta.log_sharpness.exp().clamp(max=MAX_SHARPNESS).index_select(0, trial[row])
        each = (power * ratios).exp() * (mix.index_select(0, row) * flips).sum(dim=1)
        others = torch.zeros(len(trial)).index_add(0, row, each)
        levels = theta.log_level[:, None] + theta.log_spread[:, None].exp() * nodes
        log_odds = (others + 1e-20).log() - (mix * stays).sum(dim=1).log()
        by_level = (log_odds[:, None] + levels.index_select(0, trial)).sigmoid()
        miss = (by_level @ node_chances - wrong.float()).abs()
        brier, log_loss = per_trial(miss**2), per_trial(-(1.0001 - miss).log())
        blur = theta.log_blur[:, None].exp() + MIN_BLUR
        gap = ((per_trial(by_level) + 1e-6).sqrt() - rate[:, None].sqrt()) / blur
        density = (1 + gap**2 / BLUR_FREEDOM) ** (-(BLUR_FREEDOM + 1) / 2) / blur @ node_chances
        # Logarithms let a table with few errors left count as much as one with many.
        if_noisy = 0.7 * (brier + FLOOR * unit).log() + 0.3 * (log_loss + 10 * FLOOR * unit).log()
        if_noisy = if_noisy - 0.03 * (density + 1e-9).log()
        presence = torch.nn.functional.softplus(torch.where(rate > 0, -1, 1) * theta.presence)
        cost = torch.where(rate > 0, if_noisy + 2 * presence, 2 * CLEAN_WEIGHT * presence)
        return importance @ cost / importance.sum() + PENALTY * weights[1:].square().sum()

    weights = torch.zeros(inputs.shape[1], len(Parameters._fields))
    weights[0] = torch.tensor(Parameters(0, 0, 0, 0, 0, -0.7, -3.5, 0))
    optimiser = torch.optim.LBFGS(
        [weights.requires_grad_()], max_iter=100, line_search_fn="strong_wolfe"
    )

    def step() -> torch.Tensor:
        optimiser.zero_grad()
        (value := loss(weights)).backward()
        return value

    optimiser.step(step)
    fitted = weights.detach().double().numpy()
    slopes = (fitted[1:] / spread[:, None]).round(3)
    table = np.vstack([fitted[0] - mean @ slopes, slopes]).round(3) + 0.0
    return dict(zip(("intercept", *Statistics._fields), map(tuple, table.tolist()), strict=True))


def outcomes(observations: Sequence[Observation], weights: Weights) -> np.ndarray:
    """Return each trial's importance, the worth of changing its labels, and its prospect.

    Some come twice, the second time with a stated rate, which for a clean table is mistaken.
    """
    rng, rows = np.random.default_rng(0), []
    for seen in observations:
        before, codes, proba = wrong_share(seen), seen.sample.codes, seen.survey.proba
        belief = before * rng.lognormal(0, 0.3) or seen.unit * rng.uniform(0.02, 0.2)
        for stated in (None, belief)[: 1 + (rng.random() < (0.5 if before else 0.1))]:
            model = infer(seen.survey, seen.sample, weights | {"decision": UNDECIDED}, stated)
            left = wrong_share(seen, model.weigh(proba, codes)[0].argmax(axis=0))
            worth = np.log((before + FLOOR * seen.unit) / (left + FLOOR * seen.unit))
            worth -= HARM_COST * max(left - before, 0) / seen.unit
            rows.append([seen.weight, worth, *model.prospect])
    return np.array(rows)


def fit_decision(outcomes: np.ndarray) -> tuple[float, ...]:
    """Find the line through the prospects beyond which changing labels is worth most."""
    stakes, prospects = outcomes[:, 0] * outcomes[:, 1] / outcomes[:, 0].sum(), outcomes[:, 2:]

    def regret(line: np.ndarray) -> float:
        return 1e-4 * line[1:] @ line[1:] - stakes @ expit(prospects @ line)

    return tuple(minimize(regret, [-3, 2, *UNDECIDED[2:]]).x.round(2).tolist())


def write_constants(observations: Sequence[Observation]) -> None:
    """Fit each kind of scores, and write the package's module."""
    lines, tables = ["TABLES = {"], {}
    for kind in sorted({seen.kind for seen in observations}):
        alike = [seen for seen in observations if seen.kind == kind]
        weights = fit_weights(alike)
        tables[kind] = weights | {"decision": fit_decision(outcomes(alike, weights))}
        rows = [f'        "{key}": {row},' for key, row in tables[kind].items()]
        lines += [f'    "{kind}": {{', *rows, "    },"]
    header = [
        '"""Written by `python -m benchmarks.default.training`. Rerun that; never edit this.',
        "",
        "Each statistic has a weight for each of `model.Parameters`, and a decision has one for",
        "each term of `NoiseModel.prospect`.",
        '"""',
        "",
    ]
    footer = ["}", "", "PROBE = [", *(f"    {value}," for value in probe()), "]"]
    footer += [f'DIGEST = "{digest(tables, probe())}"', ""]
    (ROOT / "sklnoise/_noise/constants.py").write_text("\n".join([*header, *lines, *footer]))


if __name__ == "__main__":
    write_constants(collect(observe_classes, class_trials()) + collect(observe_tags, tag_trials()))
