# Refreshes the catalog, and publishes it on the release `catalog` with the KIP file, checksums and what changed.
# With the repository variable AWS_ROLE_ARN it reads AWS's APIs; without, AWS's public files.
name: Refresh

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions: {}

concurrency:
  group: refresh

env:
  GH_REPO: ${{ github.repository }}
  TAG: catalog

jobs:
  refresh:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build
        run: |
          rustup toolchain install 1.95.0 --profile minimal
          cargo +1.95.0 install --locked --path .
      - name: Start from the published catalog, which holds the history
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          tags=$(gh release list --limit 1000 --json tagName --jq '.[].tagName')
          if grep -qx "$TAG" <<< "$tags"; then
            gh release download "$TAG" --pattern catalog.sqlite --output old.sqlite
          else
            ec2db export sqlite --out old.sqlite
          fi
          mkdir dist
          cp old.sqlite dist/catalog.sqlite
      - if: vars.AWS_ROLE_ARN != ''
        uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.AWS_ROLE_ARN }}
          aws-region: us-east-1
      - name: Update
        env:
          AWS_EC2_METADATA_DISABLED: "true"
        run: |
          status=0
          ec2db update --db dist/catalog.sqlite --region all || status=$?
          if [ "$status" -eq 3 ]; then
            echo "::warning::Some sources failed and keep their earlier data."
          else
            exit "$status"
          fi
      - name: Export
        working-directory: dist
        run: |
          ec2db verify --db catalog.sqlite
          ec2db export kip --db catalog.sqlite --out instance-data.json
          ec2db diff ../old.sqlite catalog.sqlite -o markdown > diff.md
          ec2db diff ../old.sqlite catalog.sqlite -o csv > diff.csv
          sha256sum catalog.sqlite instance-data.json diff.md diff.csv > SHA256SUMS
          cat diff.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  # Apart, so that the code that is built and run above never holds a token that writes.
  publish:
    needs: refresh
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          title="Catalog of $(date -u +%F)"
          if gh release view "$TAG" > /dev/null; then
            gh release upload "$TAG" --clobber dist/*
            gh release edit "$TAG" --title "$title" --notes-file dist/diff.md
          else
            gh release create "$TAG" --latest=false --title "$title" --notes-file dist/diff.md dist/*
          fi
