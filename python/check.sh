#!/usr/bin/env bash
# Installs a released wheel, and the last commit by its git URL, into new environments outside the checkout, and tests them.
# Needs Go, and a python3 that has pip, hatchling, scikit-learn, pandas, polars, pyarrow, ipykernel and pytest.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Each environment sees that python3's packages, so nothing is downloaded.
install() {
  python3 -m venv --system-site-packages --without-pip "$1"
  "$1/bin/python" -m pip install --quiet --no-index --no-build-isolation "$2"
}
run_tests() { PATH="$work/$1/bin:$PATH" python -B -m pytest -q -p no:cacheprovider "$checkout/python/tests" "${@:2}"; }

DIST=$work/dist "$checkout/scripts/release.sh" v1.2.3-rc.1 "$(go env GOOS)/$(go env GOARCH)"
install wheel dist/mostnet-1.2.3rc1-*.whl
[[ $(wheel/bin/mostnet version) == "mostnet version v1.2.3-rc.1" ]]
run_tests wheel "$@"

install source "git+file://$checkout@$(git -C "$checkout" rev-parse HEAD)"
run_tests source -k the_command
