#!/usr/bin/env bash
# Installs the last commit from its git URL, and from the crate that `cargo package` makes. Each must run the main
# job outside the checkout.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
directory=$(mktemp -d)
trap 'rm -rf "$directory"' EXIT
# The dependencies are those that the tests have built already, and the prover need not be fast.
export CARGO_TARGET_DIR=$root/target
install() { cargo install --quiet --locked --debug --config profile.dev.package.prentice.opt-level=0 "$@"; }

cargo package --quiet --locked --no-verify --allow-dirty --manifest-path "$root/Cargo.toml"
cd "$directory"
tar -xzf "$CARGO_TARGET_DIR/package/prentice-$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/Cargo.toml").crate"
mv prentice-* crate
install --git "file://$root" --root from-git prentice
install --path crate --root from-crate
mv crate/problems/library library
rm -r crate
(cd library && ls -- 00*.p >list)

for origin in from-git from-crate; do
  "$origin/bin/prentice" learn library/list --time 60 --store "$origin/store" | grep -E '^guided +9 +9 '
  "$origin/bin/prentice" completions bash | bash -n
done
