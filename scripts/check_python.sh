#!/usr/bin/env bash
# Builds the wheel, installs it in a new environment outside the checkout, and tests it there.
# After `cargo test --workspace`, only the binding is left to compile.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Every worker process would otherwise compile scikit-learn again.
unset PYTHONDONTWRITEBYTECODE

python3 -m venv "$scratch/venv"
PATH=$scratch/venv/bin:$PATH
pip install --quiet --no-compile --requirement "$checkout/python/tests/requirements.txt"

cd "$checkout"
maturin build --quiet --locked --profile dev --compatibility linux --out "$scratch"
pip install --quiet --no-deps "$scratch"/physweep-*.whl
echo "the wheel is installed (at $SECONDS s)"

ruff check python examples
ruff format --check python examples
mypy --config-file pyproject.toml &
typing=$!

cd "$scratch"
tests=(pytest -q -p no:cacheprovider --basetemp "$scratch/tests" "$checkout/python/tests")
"${tests[@]}" -k "not slurm"
if [[ -d $checkout/../shared ]]; then
  PHYSWEEP_TEST_SLURM=1 "$checkout/../shared/tools/local-slurm" "${tests[@]}" -k slurm
else
  echo "there is no ../shared, so the test on Slurm was left out"
fi
wait "$typing"
echo "the Python package passed in $SECONDS s"
