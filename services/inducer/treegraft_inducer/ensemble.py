"""The chains of one request, spread over child operations that meet in its checkpoints."""

from collections.abc import Callable, Iterator

from google.longrunning.operations_proto_pb2 import Operation

from treegraft.v1 import inducer_pb2 as pb
from treegraft_inducer.chain import Problem
from treegraft_inducer.options import schedule_of
from treegraft_inducer.plan import Plan
from treegraft_inducer.sampling import Chain, merge, run_chain
from treegraft_inducer.traces import Trace
from treegraft_shared.grammars import Grammar
from treegraft_shared.jobs import Job

_NO_BEARING_ON_CHAINS = ("name", "request_id", "workers", "chains", "max_fragments", "min_count")


class Ensemble:
    def __init__(self, plan: Plan, job: Job) -> None:
        self._request, self._job = plan.request, job
        self._layout, types = plan.layout
        view = plan.view()
        self.view = view.spec
        self.problem = Problem.of(view.trees, types[view.rows], self._layout.priors)

        self._shared = pb.InduceGrammarRequest()
        self._shared.CopyFrom(plan.request)
        self._shared.view.CopyFrom(view.spec)
        self._shared.trim_by = "frequency"
        for name in _NO_BEARING_ON_CHAINS:
            self._shared.ClearField(name)  # type: ignore[arg-type]
        key = self._shared.SerializeToString(deterministic=True)
        self.checkpoints = job.checkpoints(key, [corpus.artifact for corpus in plan.texts.corpora])

    def chain(self, number: int) -> Chain:
        """One chain at its end: run here, unless another worker has done so."""
        return run_chain(
            self.problem,
            schedule_of(self._request),
            seed=self._request.seed,
            number=number,
            checkpoints=self.checkpoints,
            progress=self._job.progress,
        )

    def run(self, start_chain: Callable[[pb.ChainTask], Operation]) -> tuple[Grammar, list[Trace]]:
        """The merged grammar of all the chains, and their traces."""
        numbers = range(self._request.chains)
        at_once = min(self._request.workers or len(numbers), len(numbers))
        if at_once > 1:
            for first in numbers[::at_once]:
                wave = numbers[first : first + at_once]
                tasks = [pb.ChainTask(request=self._shared, chain=number) for number in wave]
                self._job.wait_all([start_chain(task) for task in tasks], pb.ChainSummary)
        traces = []

        def finished() -> Iterator[Chain]:
            for chain in map(self.chain, numbers):
                traces.append(chain.trace)
                yield chain

        return merge(self.problem, self._layout, finished()), traces
