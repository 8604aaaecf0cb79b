#!/usr/bin/env bash
# The baseline: one task's git steps, baseline, coder and check, with nothing to survive a crash.
# Usage, in the checkout: WORK=folder CODER=command CHECK=command script.sh TASK_ID
set -euo pipefail
export GAFFER_TASK_ID=$1
coder=$WORK/coder-$1 check=$WORK/check-$1

# Git can trip over a worktree that another copy of this script is half-way through making.
retry() {
  for _ in {1..50}; do "$@" && return || sleep 0.02; done
  return 1
}
inside() { (cd "$1" && bash -o pipefail -c "$2"); }

base=$(git rev-parse HEAD)
git status --porcelain
git log --single-worktree --all --fixed-strings --grep "$1" --format=%H

# Like Gaffer, this remembers a green baseline.
if [ ! -e "$WORK/green-$base" ]; then
  retry git worktree add --quiet --detach "$check" "$base"
  inside "$check" "$CHECK"
  touch "$WORK/green-$base"
fi

retry git worktree add --quiet -B "script/$1" "$coder" "$base"
inside "$coder" "$CODER"
git -C "$coder" add --all
git -C "$coder" commit --quiet --message "$1"

if [ -e "$check" ]; then
  git -C "$check" clean -qffdx
  git -C "$check" checkout --quiet --force --detach "script/$1"
else
  retry git worktree add --quiet --detach "$check" "script/$1"
fi
inside "$check" "$CHECK"

rm -rf "$coder" "$check" ".git/worktrees/coder-$1" ".git/worktrees/check-$1"
