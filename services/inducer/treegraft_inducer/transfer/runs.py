"""The work of the operations: reading corpora, discovering, and storing the result."""

from collections.abc import Callable, Sequence

from google.protobuf.json_format import MessageToDict

from treegraft.v1 import transfer_pb2 as pb
from treegraft_inducer.transfer import evidence, findings
from treegraft_inducer.transfer.candidates import count_candidates, sample_fragments
from treegraft_inducer.transfer.design import Design
from treegraft_inducer.transfer.discovery import Choices, Discovery
from treegraft_inducer.transfer.sample import ENGLISH, Sample
from treegraft_inducer.transfer.sources import Sources
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.jobs import Job
from treegraft_shared.languages import l1_code

SWEEPS, MAX_SWEEPS, MAX_CHAINS = 100, 100_000, 64


def choices_of(request: pb.DiscoverTransferRequest) -> Choices:
    """The request's settings, checked."""
    if not 0 <= request.sweeps <= MAX_SWEEPS or not 0 <= request.chains <= MAX_CHAINS:
        raise InvalidArgument(f"Give up to {MAX_SWEEPS:,} sweeps, and up to {MAX_CHAINS} chains.")
    l1s = {l1_code(given.partition("=")[0]) for given in request.natives} - {ENGLISH}
    ranking = request.ranking.lower() or ("loss" if l1s and request.corpora else "chi2")
    return Choices(
        ranking, request.redundancy.lower() or "su", request.false_discovery_rate or 0.05
    )


def sample_chain(sources: Sources, sample: Sample, design: Design, job: Job) -> list[str]:
    """One chain's fragments. The request's seed tells it from the other chains."""
    request = sources.pinned()
    request.name = request.request_id = ""
    key = b"transfer " + request.SerializeToString(deterministic=True)
    checkpoints = job.checkpoints(key, [corpus.artifact for corpus in sources.corpora])
    fragments = sample_fragments(
        sample,
        design,
        sweeps=request.sweeps or SWEEPS,
        seed=request.seed,
        checkpoints=checkpoints,
        progress=job.progress,
    )
    checkpoints.clear()
    return fragments


def discover(
    request: pb.DiscoverTransferRequest,
    job: Job,
    sampled: Callable[[Sources, Sample, Design], Sequence[str]],
) -> pb.Transfer:
    """Test the windows and the fragments that `sampled` gives, and publish the run."""
    sources = Sources(request, job.catalogue)
    job.progress("Reading the sentences")
    sample, design = sources.read()
    fragments = sorted(set(sampled(sources, sample, design)))
    job.progress("Counting candidates")
    candidates = count_candidates(sample, design, fragments)
    discovery = Discovery(sample, design, candidates, choices_of(request))
    outcome = discovery.run(job.progress)

    job.progress("Gathering examples")
    ranked = enumerate(outcome.hypotheses, 1)
    patterns = [evidence.pattern_message(discovery, found, rank) for rank, found in ranked]
    places = evidence.example_places(discovery, outcome.hypotheses, sources.corpora)
    facts = {"summary": MessageToDict(evidence.summary(discovery, outcome)), "feature_l1s": []}
    settings = sources.pinned()
    settings.name = settings.request_id = ""
    with job.catalogue.draft(findings.KIND, request.name) as draft:
        findings.write_patterns(draft, patterns, places)
        draft.write_json(findings.SAMPLED, fragments)
        if features := discovery.homes.features():
            facts["feature_l1s"] = features[0]
            draft.write_arrays(findings.FEATURES, features[1])
        artifact = draft.publish(
            settings=MessageToDict(settings),
            facts=facts,
            seed=request.seed,
            inputs=[corpus.artifact for corpus in sources.corpora],
        )
    return findings.summary_of(artifact)
