# The engines' tests against full Elasticsearch, started from docker-compose.yml.
name: Elasticsearch

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  contract:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        version: [8.19.3, 9.2.0]
    env:
      STACK_VERSION: ${{ matrix.version }}
      CRISISRANK_TEST_URL: http://127.0.0.1:9200
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: pip install -c .ci/constraints.txt -e '.[test]'
      - name: Start Elasticsearch
        run: |
          password=$(openssl rand -hex 16)
          echo "::add-mask::$password"
          echo "CRISISRANK_PASSWORD=$password" >> "$GITHUB_ENV"
          ELASTIC_PASSWORD=$password KIBANA_PASSWORD=$password docker compose up -d --wait elasticsearch
      - run: >-
          pytest tests/test_engine_{ranking,storage}.py tests/test_cli_{inputs,errors,output}.py
          tests/test_{loading,collection,cluster_faults,durability}.py
