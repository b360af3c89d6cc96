"""No method lets one project's key reach what another project has stored."""

import json
from urllib.parse import quote

from google.longrunning.operations_proto_pb2 import ListOperationsRequest
from google.protobuf.json_format import ParseDict
from tests.servers import bearer, call_method, http

from treegraft import Treegraft, TreegraftError
from treegraft_gateway.routes import all_routes
from treegraft_generator.shipped import starter
from treegraft_shared.archives import export_zip
from treegraft_shared.json_form import to_json

# Everything of north's has this name, and its texts hold this word.
NAME, PRIVATE = "norths", "quokkafeather"
TEXT = f"My {PRIVATE} is very big. I have twenty years and I am agree with my sister. " * 5
PATTERN = f"name: {NAME}\ntitle: {PRIVATE}\nkind: grammar\nmatch: (VERB-P ... (VERB xpos=VBD) ...)"


def each(methods, request):
    return dict.fromkeys(methods, request)


NAMED = {"name": NAME}
ARTIFACT = {"kind": "grammars", "name": NAME}
TRAINING = {"name": "new", "texts": {"corpora": [NAME]}}
FROM_CORPUS = {"name": "new", "corpora": [NAME]}
SEARCH = {"search": {"corpora": [NAME], "grammar": NAME, "top": 1}}
ITEM = {"name": "WORKSHEET", "item_id": "ITEM"}
OPERATION = {"name": "OPERATION"}

# A request that names something of north's, for each method that can. Deletions come last.
REACHING = {
    **each(["GetArtifact", "ListVersions", "UseVersion", "ExportArtifact"], ARTIFACT),
    **each(["GetCorpus", "ExportCorpus", "GetGrammar", "ExportGrammar"], NAMED),
    **each(["ExportTrace", "GetClassifier", "GetGenerator", "GetSyllabus"], NAMED),
    **each(["UpdateSyllabus", "GetTransfer", "ListTransferPatterns"], NAMED),
    **each(["ListTexts", "CreateView"], {"corpus": NAME}),
    **each(["TrainSplits", "InduceGrammar", "DiscoverTransfer"], FROM_CORPUS),
    **each(["Evaluate", "RerunPapers"], {"texts": TRAINING["texts"]}),
    **each(["CountFragments", "ExportConcordance", "ExportCounts"], SEARCH),
    **each(["Predict", "StreamPredict"], NAMED | {"texts": [{"text": TEXT}]}),
    **each(["PredictText", "CheckText"], NAMED | {"text": TEXT}),
    **each(["GetPattern", "TryPattern"], {"id": NAME}),
    **each(["GetTransferPattern", "ReviewTransferPattern"], NAMED | {"id": "1"}),
    **each(["GetOperation", "WaitOperation", "CancelOperation"], OPERATION),
    "TrainGenerator": FROM_CORPUS,
    "TrainClassifier": TRAINING,
    "EvaluateCrossLanguage": {"transfer": NAME},
    "MergeTransfers": {"name": "new", "transfers": [NAME, NAME]},
    "ExportTransferReport": NAMED | {"format": "csv"},
    "ListFragments": {"grammar": NAME},
    "ScoreTrees": {"grammar": NAME, "texts": [TEXT]},
    "GenerateSentences": {"level": "A1", "model": NAME},
    "CreateWorksheet": {"sentences": {"syllabus": NAME}},
    "GetWorksheet": {"name": "WORKSHEET"},
    "UpdateWorksheet": {"name": "WORKSHEET", "title": "New"},
    "ExportWorksheet": {"name": "WORKSHEET", "format": "csv"},
    "EditItem": ITEM | {"hint": "New"},
    **each(["KeepItem", "ReplaceItem"], ITEM),
    "RejectItem": {"name": "WORKSHEET", "item_id": "OTHER"},
    "ForgetAuthor": NAMED | {"author": "nobody"},
    "DeleteFeedback": {"sentence": f"I like my {PRIVATE}."},
    "DeleteWorksheet": {"name": "WORKSHEET"},
    "DeletePattern": {"id": NAME},
    "DeleteOperation": OPERATION,
    "DeleteArtifact": ARTIFACT,
    **each(["DeleteSyllabus", "DeleteCorpus"], NAMED),
}
# These show whatever the project has.
LISTING = {
    "ListArtifacts": {"kind": "grammars"},
    "FindPatterns": {"text": "I walked home."},
    "CleanArtifacts": {"keep": 1, "validate_only": True},
    **{f"List{kind}": {} for kind in ["Corpora", "Grammars", "Classifiers", "Generators"]},
    **{f"List{kind}": {} for kind in ["Transfers", "Patterns", "Worksheets", "Syllabuses"]},
    **{name: {} for name in ["ListFeedback", "ListOperations", "VerifyArtifacts"]},
}
# These work on what the request itself brings.
SELF_CONTAINED = """AddCorpus ParseTexts ParseFiles ReadTexts ImportArtifact ImportGrammar
ListPresets ExportEvaluation MarkAnswer CreateSyllabus CreateFeedback SavePatterns GetClusters
AlignClusters"""

ROUTES = {route.method.name: route for route in all_routes()}


def over_grpc(tg, name, fields):
    method = ROUTES[name].method
    try:
        responses = call_method(tg, method, ParseDict(fields, method.request()))
    except TreegraftError as error:
        return error.code, error.message
    if method.response.DESCRIPTOR.name == "Operation" and not responses[0].done:
        over_grpc(tg, "CancelOperation", {"name": responses[0].name})
    return "OK", "".join(map(to_json, responses))


def over_http(url, key, name, fields):
    route, fields = ROUTES[name], dict(fields)
    path = route.path.format(
        **{v: quote(fields.pop(v).removeprefix("operations/")) for v in route.variables}
    )
    query = "" if route.body else "?" + "&".join(f"{k}={quote(v)}" for k, v in fields.items())
    body = fields if route.body else None
    status, answer, _ = http(url + path + query, body, method=route.verb, headers=bearer(key))
    return "OK" if status == 200 else answer["error"]["status"], str(answer)


def fill(north, examples, folder):
    """Store one of everything, and return the names that the server chose."""
    essays = folder / "essays.jsonl"
    private = json.dumps({"text": TEXT, "l1": "es", "author": PRIVATE})
    essays.write_text(f"{(examples / 'essays.jsonl').read_text()}{private}\n")
    north.add_corpus(NAME, [essays])
    north.induce_grammar(NAME, NAME, method="bayesian", sweeps=3)
    north.train_classifier(NAME, NAME)
    north.predict_text(NAME, TEXT)
    north.discover_transfer(NAME, [NAME], sweeps=5)
    (folder / "model.zip").write_bytes(b"".join(export_zip(starter())))
    north.import_artifact(folder / "model.zip", name=NAME)
    north.save_patterns(PATTERN)
    north.reject(f"I like my {PRIVATE}.")
    syllabus = NAMED | {"level": "A1", "units": [{"number": 1, "words": ["dog", PRIVATE]}]}
    assert over_grpc(north, "CreateSyllabus", {"syllabus": syllabus})[0] == "OK"
    asked = {"title": PRIVATE, "sentences": {"level": "A1", "count": 3}}
    worksheet = json.loads(over_grpc(north, "CreateWorksheet", asked)[1])
    first, second, *_ = (item["id"] for item in worksheet["sheets"][0]["items"])
    operation = north.operations.ListOperations(ListOperationsRequest()).operations[0].name
    return {"WORKSHEET": worksheet["name"], "ITEM": first, "OTHER": second, "OPERATION": operation}


def test_every_method_is_accounted_for():
    assert sorted([*REACHING, *LISTING, *SELF_CONTAINED.split()]) == sorted(ROUTES)


def test_another_project_finds_nothing_and_logs_hold_nothing(deployment, keys, examples, tmp_path):
    gateway, key = deployment["gateway"], keys.add("south", "manage")
    with (
        Treegraft(gateway.address, api_key=keys.add("north", "manage")) as north,
        Treegraft(gateway.address, api_key=key) as south,
    ):
        chosen = fill(north, examples, tmp_path)
        signs = (NAME, PRIVATE, chosen["OPERATION"])
        for name, fields in LISTING.items():
            for code, text in (
                over_grpc(south, name, fields),
                over_http(gateway.url, key, name, fields),
            ):
                assert (name, code, [sign for sign in signs if sign in text]) == (name, "OK", [])
            if name.startswith("List"):
                assert any(sign in over_grpc(north, name, fields)[1] for sign in signs), name
        for name, template in REACHING.items():
            fields = {k: chosen.get(str(v), v) for k, v in template.items()}
            assert (name, over_grpc(south, name, fields)[0]) == (name, "NOT_FOUND")
            assert (name, over_http(gateway.url, key, name, fields)[0]) == (name, "NOT_FOUND")
            # The owner gets further, which shows that the request did name something.
            assert over_grpc(north, name, fields) != over_grpc(south, name, fields), name
    for server in deployment.values():
        shown = server.log_text + http(f"{server.url}/metrics")[1].decode()
        assert [text for text in (PRIVATE, *keys.secrets.values()) if text in shown] == []
