#!/bin/sh
# Install Treegraft into a clean environment outside the checkout, and use it there.
#
#   sh scripts/check_install.sh wheel|git|lowest [PYTHON]
#
# "lowest" takes the oldest version of each direct dependency that pyproject.toml allows.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
"${2:-python3}" -m venv venv
PATH="$folder/venv/bin:$PATH"

case $1 in
git) pip install --quiet --no-compile "git+file://$root" ;;
wheel | lowest)
    pip wheel --quiet --no-deps "$root"
    : > floors.txt
    if [ "$1" = lowest ]; then
        sed -n '/^dependencies/,/^]/s/^ *"\([a-z0-9-]*\)[^>]*>=\([0-9.]*\).*/\1==\2/p' "$root/pyproject.toml" > floors.txt
    fi
    pip install --quiet --no-compile --constraint floors.txt ./treegraft-*.whl
    ;;
*) echo "Choose wheel, git or lowest." >&2 && exit 2 ;;
esac

export TREEGRAFT_STORE="$folder/store"
unset TREEGRAFT_SERVER
treegraft worksheet --level A1 --practise umbrella --l1 es --format moodle -o quiz.xml
grep -q umbrella quiz.xml
treegraft corpus add essays "$root/examples/essays.jsonl"
treegraft nli train l1 --corpus essays
treegraft nli predict l1 "$root/examples/essays.jsonl" --json > predictions.json
grep -q '"l1": "es"' predictions.json
for format in html docx anki; do
    treegraft worksheet --level A1 --vocab "$root/examples/units.csv" -n 3 --format $format -o quiz.$format
done
PYTHONPATH=$root python - <<'END'
from tests.servers import Server, http

with Server("server", store="store") as server:
    answers = [http(server.url + path) for path in ("/", "/openapi.json", "/v1/worksheets")]
    answers.append(http(f"{server.url}/v1/sentences:generate", {"level": "A1"}))
assert [status for status, *_ in answers] == [200] * 4, answers
END
echo "The $1 install works on $(python --version)."
