"""Eshelman's CHC search over bit sets, on DEAP."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from deap import base, tools

from tumorboard.models.eus_bits import mate, packed, unpacked

_RESTART_CHANGE = 0.35
_RESTART_ONES = 0.25


@dataclass(slots=True)
class Individual:
    """A plain number is its fitness: DEAP's own class would cost more than evaluating it."""

    genes: np.ndarray
    fitness: float


def search(
    evaluate: Callable[[np.ndarray], np.ndarray],
    length: int,
    size: int,
    budget: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, tools.Logbook]:
    """The fittest chromosome of `length` bits, packed, and a record of each generation.

    `evaluate` scores a whole array of chromosomes. The first population of `size` is not counted
    against the `budget` of evaluations.
    """
    toolbox = base.Toolbox()
    toolbox.register("evaluate", _individuals, evaluate)
    toolbox.register("mate", mate, state=rng.integers(2**63, size=1, dtype=np.uint64))
    toolbox.register("select", tools.selBest, k=size)
    toolbox.register("restart", _mutants, length=length, count=size - 1, rng=rng)
    fittest, logbook = tools.HallOfFame(1, similar=lambda a, b: a is b), tools.Logbook()
    logbook.header = ["evaluations", "best", "worst", "threshold"]

    population = toolbox.select(toolbox.evaluate(packed(rng.random((size, length)) < 0.5)))
    threshold, evaluations = length // 4, 0
    while True:
        fittest.update(population[:1])
        best, worst = fittest[0].fitness, population[-1].fitness
        logbook.record(evaluations=evaluations, best=best, worst=worst, threshold=threshold)
        if evaluations >= budget:
            return fittest[0].genes, logbook
        genes, threshold = toolbox.mate(np.array([each.genes for each in population]), threshold)
        if children := toolbox.evaluate(genes):
            evaluations += len(children)
            threshold -= max(child.fitness for child in children) < worst
            # The sort is stable, so a child wins a tie.
            population = toolbox.select(children + population)
        if threshold <= 0:
            mutants = toolbox.evaluate(toolbox.restart(population[0].genes))
            evaluations += len(mutants)
            population = toolbox.select(population[:1] + mutants)
            threshold = int(_RESTART_CHANGE * (1 - _RESTART_CHANGE) * length)


def _individuals(
    evaluate: Callable[[np.ndarray], np.ndarray], genes: np.ndarray
) -> list[Individual]:
    return list(map(Individual, genes, evaluate(genes).tolist()))


def _mutants(genes: np.ndarray, length: int, count: int, rng: np.random.Generator) -> np.ndarray:
    chance = rng.random((count, length), dtype=np.float32)
    redrawn = chance < _RESTART_CHANGE * _RESTART_ONES
    return packed(redrawn | (unpacked(genes, length) & (chance >= _RESTART_CHANGE)))
