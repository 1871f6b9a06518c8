"""One solver and a set of instances, to be run in format after format."""

from fractions import Fraction

import numpy as np

from bowsim.fast.sparse.evaluator import Evaluator
from bowsim.fast.sparse.pool import Pool
from bowsim.numbers.formats import Float, FloatFormat
from bowsim.numbers.rationals import RATIONALS
from bowsim.solving.instances import Bits, every_instance, near_threshold, valid_count
from bowsim.solving.questions import Question, as_answer, largest_weight
from bowsim.solving.report import Failure, Trial

_BATCH_ENTRIES = 1 << 20


class Bench:
    """Every instance of a size if there are at most ``count``, or so many near the threshold."""

    def __init__(self, question: Question, rows: int, columns: int, count: int, seed: int) -> None:
        self.exhaustive = valid_count(question, rows, columns) <= count
        if self.exhaustive:
            found = every_instance(question, rows, columns)
        else:
            found = near_threshold(question, rows, columns, count, seed)
        self.instances: Bits = found[np.argsort(found.sum(axis=(1, 2)), kind="stable")]
        self.exact = [question.search(instance)[0] for instance in self.instances]
        # A solver in a format has these exact weights, each rounded once.
        solver = question.solver(rows, columns, RATIONALS)
        self.largest_weight: Fraction = largest_weight(solver)
        self._sentinel = solver.sentinel
        self._evaluator = Evaluator(solver.transformer)
        self._batch = max(1, _BATCH_ENTRIES // ((rows + 1) * question.problem.terms(columns)))

    def trial(self, format: FloatFormat) -> Trial:
        """Run the solver on every instance."""
        outputs = self._outputs(format)
        answers = {output: as_answer(output) for output in set(outputs)}
        said = list(map(answers.__getitem__, outputs))
        wrong = [i for i, exact in enumerate(self.exact) if said[i] != exact]
        failure = None
        if wrong:
            rows = tuple(map(tuple, self.instances[wrong[0]].tolist()))
            failure = Failure(rows, self.exact[wrong[0]], outputs[wrong[0]])
        yes, no, neither = map([said[i] for i in wrong].count, (True, False, None))
        overflow = self.largest_weight >= format.overflow_threshold
        return Trial(format, yes, no, neither, overflow, failure)

    def _outputs(self, format: FloatFormat) -> list[Float]:
        pool = Pool(format)
        sentinel = pool.encode(map(format, self._sentinel))
        outputs = []
        for start in range(0, len(self.instances), self._batch):
            batch = self.instances[start : start + self._batch]
            inputs = np.concatenate([batch, np.tile(sentinel, (len(batch), 1, 1))], axis=1)
            outputs += self._evaluator.outputs(pool, inputs, "kernel")
        return outputs
