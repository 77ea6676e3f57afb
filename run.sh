#!/bin/sh
# Serves from this checkout, and starts again on the new source whenever the daemon steps aside for an update.
set -eu
root=$(cd "$(dirname "$0")" && pwd)

SELF_UPDATE=on node "$root/dist/orchestrator.js" serve "$@" &
daemon=$!
trap 'kill -TERM "$daemon"; wait "$daemon"; exit' TERM INT
wait "$daemon"
trap - TERM INT

case " $* " in *" --once "*) exit 0 ;; esac
git -C "$root" pull --ff-only origin "${ORCHESTRATOR_BASE_BRANCH:-main}"
(cd "$root" && node tools/build/bootstrap.mjs)
exec "$root/run.sh" "$@"
