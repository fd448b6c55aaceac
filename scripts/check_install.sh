#!/usr/bin/env bash
# Installs the last commit as users do, then runs `init` and `run` in an empty folder.
#   scripts/check_install.sh git|packages [PROFILE]
set -euo pipefail
checkout=$(git rev-parse --show-toplevel)
from=$1 profile=${2:-release}
scratch=$(mktemp -d)
# The checkout lends its built libraries. Cargo would take its own crates for the installed ones, and back.
forget_own_crates() {
  cargo clean --quiet --manifest-path "$checkout/Cargo.toml" --workspace --profile "$profile"
}
trap 'forget_own_crates; rm -rf "$scratch"' EXIT
forget_own_crates
install=(cargo install --quiet --root "$scratch" --target-dir "$checkout/target" --profile "$profile")

# The dev profile checks only that nothing is missing, so it builds without optimising, and trains nothing.
if [[ $profile == dev ]]; then
  for crate in compute kernel stats; do
    install+=(--config "profile.dev.package.physweep-$crate.opt-level=0")
  done
fi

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
[[ $profile != dev ]] || sed -i 's/^method = .*/method = ["prior", "linear"]/' sweep.toml
../bin/physweep run
test -s results/sweep/trials.parquet -a -s results/sweep/report.html
echo "installed from $from: init and run work"
