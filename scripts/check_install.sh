#!/usr/bin/env bash
# Installs the last commit as users do, then runs `init` and `run` in an empty folder.
#   scripts/check_install.sh git|packages [OPTION OF cargo install...]
set -euo pipefail
checkout=$(git rev-parse --show-toplevel)
from=$1
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
install=(cargo install --quiet --root "$scratch" --target-dir "$checkout/target" "$@")

if [[ $from == git ]]; then
  "${install[@]}" --locked --git "file://$checkout" --rev "$(git rev-parse HEAD)" physweep
else
  cargo package --quiet --workspace --no-verify --target-dir "$scratch"
  # The packages are in no registry, so the program is pointed at its unpacked libraries.
  for package in "$scratch"/package/*.crate; do
    name=$(basename "${package%-*}")
    mkdir "$scratch/$name"
    tar -xzf "$package" -C "$scratch/$name" --strip-components 1
    [[ $name == physweep ]] || install+=(--config "patch.crates-io.$name.path='$scratch/$name'")
  done
  "${install[@]}" --locked --path "$scratch/physweep"
fi

mkdir "$scratch/empty"
cd "$scratch/empty"
../bin/physweep init
../bin/physweep run
test -s results/sweep/trials.parquet -a -s results/sweep/report.html
echo "installed from $from: init and run work"
