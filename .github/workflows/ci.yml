name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    # Debian as root, where .ci/run can install the browser for the review page's tests.
    container: python:3.14-bookworm
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - run: bash .ci/run
