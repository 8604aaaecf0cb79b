#!/bin/sh
# Prepares $TEMPORAL_NAMESPACE at $TEMPORAL_ADDRESS for Gaffer. Safe to run at every start.
set -eu

# A new server, and a new namespace, take some seconds to answer.
patiently() {
  for _ in $(seq 30); do
    "$@" && return
    sleep 2
  done
  return 1
}

namespace() {
  temporal operator namespace describe --namespace "$TEMPORAL_NAMESPACE" >/dev/null 2>&1 ||
    temporal operator namespace create --namespace "$TEMPORAL_NAMESPACE" --retention 720h
}

patiently namespace
for name in GafferRun GafferRepo GafferTask GafferPhase GafferStatus GafferHost; do
  patiently temporal operator search-attribute create --namespace "$TEMPORAL_NAMESPACE" --name "$name" --type Keyword
done
