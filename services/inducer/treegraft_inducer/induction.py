"""The work of the inducer's operations: from corpora or a file to a stored grammar."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from google.longrunning.operations_proto_pb2 import Operation
from google.protobuf.json_format import MessageToDict

from treegraft.v1 import inducer_pb2 as pb
from treegraft_inducer.double_dop import double_dop
from treegraft_inducer.fragment_lists import read_fragment_list
from treegraft_inducer.plan import Plan
from treegraft_inducer.tallies import counts_by_group, information_gain
from treegraft_inducer.traces import TRACE_FILE, Trace
from treegraft_shared.artifacts import Artifact
from treegraft_shared.fragments import Fragments
from treegraft_shared.grammars import KIND, Grammar, write_grammar
from treegraft_shared.jobs import Job
from treegraft_shared.productions import Productions
from treegraft_shared.trees import Int64Array
from treegraft_shared.unpacking import decode
from treegraft_shared.views import ViewSpec


def induce(
    request: pb.InduceGrammarRequest, job: Job, start_chain: Callable[[pb.ChainTask], Operation]
) -> Artifact:
    """Induce and store the grammar of a checked request."""
    job.progress("Reading the trees")
    plan = Plan(request, job)
    if request.method != "bayesian":
        view = plan.view()
        productions, skeleton = Productions.of(view.trees)
        spec, trees, nodes = view.spec, len(view.trees), len(skeleton.steps)
        del view
        production_counts = np.bincount(skeleton.steps)
        if request.method == "cfg":
            order = np.argsort(-production_counts, kind="stable")
            found = Fragments.of_productions(productions).take(order), production_counts[order]
        else:
            found = double_dop(
                productions,
                skeleton,
                min_count=request.min_count,
                most_frequent=request.max_fragments if request.trim_by == "frequency" else 0,
                workers=min(request.workers or job.settings.workers, job.settings.workers),
                progress=lambda done, total: job.progress("Extracting fragments", done, total),
            )
        grammar = Grammar.from_counts(*found, production_counts)
        return _store(job, plan, _trim(grammar, plan, job), spec, trees, nodes)

    # The sampler's modules are slow to import, and the other methods take less than a second.
    from treegraft_inducer.ensemble import Ensemble

    ensemble = Ensemble(plan, job)
    grammar, traces = ensemble.run(start_chain)
    trees, nodes = len(ensemble.problem.types), len(ensemble.problem.skeleton.steps)
    artifact = _store(job, plan, _trim(grammar, plan, job), ensemble.view, trees, nodes, traces)
    ensemble.checkpoints.clear()
    return artifact


def import_list(request: pb.ImportGrammarRequest, job: Job) -> Artifact:
    """Store the uploaded list of fragments."""
    job.progress("Reading the fragments")
    for name, path in job.uploads():
        grammar = read_fragment_list(decode(path.read_bytes(), name), name)
    with job.catalogue.draft(KIND, request.name) as draft:
        write_grammar(draft, grammar, request.view)
        return draft.publish(facts=_facts(grammar, request.view, method="imported", parser=""))


def _trim(grammar: Grammar, plan: Plan, job: Job) -> Grammar:
    request = plan.request
    kept = np.flatnonzero(grammar.counts >= request.min_count)
    if 0 < request.max_fragments < len(kept):
        if request.trim_by == "frequency":
            kept = kept[: request.max_fragments]
        else:
            job.progress("Ranking by information gain")
            kept = _most_telling(grammar, kept, plan)
    return grammar if len(kept) == len(grammar.fragments) else grammar.take(kept)


def _most_telling(grammar: Grammar, candidates: Int64Array, plan: Plan) -> Int64Array:
    """The candidates that tell most of a text's L1. Texts with no L1 or no tree have no say."""
    view = plan.view()
    l1s, groups = np.unique(["", *plan.texts.column("l1")], return_inverse=True)
    _, texts_with = counts_by_group(grammar.matcher, view, groups[1:])
    sizes = np.bincount(groups[1:][np.unique(view.rows)], minlength=len(l1s))
    gain = information_gain(texts_with[1:], sizes[1:])[candidates]
    best = np.argsort(-gain.round(12), kind="stable")[: plan.request.max_fragments]
    return candidates[np.sort(best)]


def _store(
    job: Job,
    plan: Plan,
    grammar: Grammar,
    view: ViewSpec,
    trees: int,
    nodes: int,
    traces: Sequence[Trace] = (),
) -> Artifact:
    job.progress("Saving the grammar")
    request = plan.request
    settings = MessageToDict(request, preserving_proto_field_name=True)
    for name in ("name", "corpora", "texts", "request_id", "workers"):
        settings.pop(name, None)
    facts = _facts(
        grammar,
        view,
        method=request.method,
        parser=plan.texts.parser,
        corpora=list(request.corpora),
        trees=trees,
        nodes=nodes,
        chains=[trace.summary() for trace in traces],
    )
    inputs = [corpus.artifact for corpus in plan.texts.corpora]
    with job.catalogue.draft(KIND, request.name) as draft:
        write_grammar(draft, grammar, view)
        if traces:
            draft.write_json(TRACE_FILE, traces)
        return draft.publish(settings=settings, facts=facts, seed=request.seed, inputs=inputs)


def _facts(grammar: Grammar, view: ViewSpec, **more: Any) -> dict[str, Any]:
    """Fields of the message Grammar."""
    return more | {
        "representation": view.representation,
        "unk": view.unk,
        "fragments": len(grammar.fragments),
        "data_types": grammar.data_types,
        "grammars": grammar.grammars,
    }
