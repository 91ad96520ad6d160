#!/usr/bin/env bash
# Fails if the Linux binary $1 needs a newer glibc than Ubuntu 22.04 has.
set -euo pipefail
OLDEST=2.35
needed=$(objdump -p "$1" | sed -n 's/.* GLIBC_\([0-9.]*\)$/\1/p' | sort -V | tail -n 1)
if [[ -z $needed || $(printf '%s\n' "$needed" $OLDEST | sort -V | tail -n 1) != "$OLDEST" ]]; then
  echo "$1 needs glibc ${needed:-of no known version}, and Ubuntu 22.04 has $OLDEST. Build it on Debian 12 or Ubuntu 22.04." >&2
  exit 1
fi
