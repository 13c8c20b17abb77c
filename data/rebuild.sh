#!/usr/bin/env bash
# Rebuilds data/catalog.sqlite from data/bootstrap. The same input gives the same bytes.
# Usage: data/rebuild.sh [OUTPUT]. EC2DB names a built binary to use in place of cargo.
set -euo pipefail
cd "$(dirname "$0")/.."
export LC_ALL=C

ec2db() {
    if [ -n "${EC2DB:-}" ]; then "$EC2DB" "$@"; else cargo run --quiet --no-default-features -- "$@"; fi
}

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
ec2db import --db "$work/catalog.sqlite" --empty --other-account --date 2026-12-07 \
    data/bootstrap/availability-zones.json data/bootstrap/instance-types.json.gz data/bootstrap/offerings/*.json.gz
ec2db import --db "$work/catalog.sqlite" --date 2025-03-02 data/bootstrap/on-demand-prices.csv
ec2db import --db "$work/catalog.sqlite" data/bootstrap/corrections.csv data/bootstrap/other-prices.csv
cp "$work/catalog.sqlite" "${1:-data/catalog.sqlite}"
