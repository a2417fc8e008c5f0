name: Check

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: check-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  # The originals' samples are not in this repository.
  PLINTH_UPSTREAM: ''

jobs:
  affected:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      NX_BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0, persist-credentials: false }
      - uses: actions/setup-node@v4
        with: { node-version: 24, cache: npm }
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/setup-go@v5
        with: { go-version-file: tools/template-judge/go/go.mod }
      - run: npm run setup
      - run: npx nx affected -t lint build
      - run: npx nx affected -t test --parallel=1
      # These three take seconds, and belong to no one project.
      - run: npx prettier --check .
      - run: npm run typecheck
      - run: npm run generate -- --check

  everything:
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # The full lab is built from Debian's packages, and needs the rights to make namespaces and cgroups.
    container:
      image: node:24-bookworm
      options: --privileged --volume /var/tmp
    env:
      PLINTH_CACHE: /var/tmp/plinth
      TMPDIR: /var/tmp
    steps:
      # The released commit is built from the history.
      - uses: actions/checkout@v4
        with: { fetch-depth: 0, persist-credentials: false }
      # In a container, the checkout belongs to another user.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/setup-go@v5
        with: { go-version-file: tools/template-judge/go/go.mod }
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run --all
