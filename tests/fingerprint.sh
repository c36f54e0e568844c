#!/usr/bin/env bash
# Prints the size and a hash of the code of many fuzzer programs, and a hash for each example.
#
# usage: tests/fingerprint.sh [PROGRAMS]    the default is 100000
set -euo pipefail
cd "$(dirname "$0")/.."
lines=$(mktemp)
trap 'rm -f "$lines"' EXIT

ASMJIT_FINGERPRINT=$lines ASMJIT_FUZZ=${1:-100000} \
    cargo test -q --release --test fuzz bytes_depend_only_on_the_program >&2
cat "$lines"

# The examples embed addresses of their process, so this hashes their listings without those.
hash_listings() {
    ASMJIT_LOG=1 "$@" 2>&1 >/dev/null |
        sed -E 's/ *#.*//; /^ *\.byte/d; s/0x[0-9a-f]{9,}/address/' | cksum
}
for example in store sum8; do
    cargo build -q --example $example
    echo "$example $(hash_listings cargo run -q --example $example)"
done
for example in blit brainfuck filter matmul; do
    cargo test -q --example $example >&2
    echo "$example $(hash_listings cargo test -q --example $example -- --test-threads 1)"
done
