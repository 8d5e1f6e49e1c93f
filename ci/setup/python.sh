#!/usr/bin/env bash
# Prints the bin folder of a cached Python environment that holds requirements.txt.
set -euo pipefail
# shellcheck source=ci/setup/common.sh
. "$(dirname "$0")/common.sh"

requirements=$REPO/ci/setup/requirements.txt
venv=$CACHE/python/$(digest "$requirements" <(python3 --version))

create_venv() {
  step "installing the Python test and lint tools"
  quietly python3 -m venv "$venv"
  quietly "$venv/bin/pip" install --no-compile --requirement "$requirements"
}

once "$venv" create_venv
echo "$venv/bin"
