#!/bin/sh
# Install the programs that the tests start, where they are missing.
set -eu

have() { command -v "$1" >/dev/null; }

missing=""
have redis-server || missing="$missing redis-server"
have initdb || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || missing="$missing postgresql"
have chromium || have chromium-browser || missing="$missing chromium"
have npm || missing="$missing npm" # it fetches the voices that Kokoro is tested with
have espeak-ng || missing="$missing espeak-ng" # for the example plugin
[ -n "$missing" ] || exit 0

if ! have apt-get; then
    echo "The tests need these on PATH:$missing" >&2
    exit 1
fi
echo "Installing$missing"
[ "$(id -u)" = 0 ] && sudo="" || sudo="sudo"
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $missing
