# Plays every program of a chaos task: actor.sh ROLE DIR PLOT. It writes what it does to DIR/ledger, so that the
# audit has a witness besides Gaffer.
role=$1 dir=$2 plot=$3
log() { echo "$*" >> "$dir/ledger"; }

if [ "$role" = hook ]; then
  log "start on_outcome"
  log "announced $(cat)"
  exec sleep 0.3
fi

[ "$GAFFER_ROUND" = 0 ] && role=baseline
[[ $role != examiner && -e exam.test.sh ]] && role=exam
# Rivals do the same things side by side, each in a run of its own.
[ "$plot" = rivals ] && rival=" $GAFFER_RUN_ID"
# A merge checks each combination with its target, so a check is known by its commit too.
[ "$role" = check ] && of=" $(git rev-parse HEAD)"
log "start $GAFFER_ROUND.$role$of$rival"
log "deadline $GAFFER_DEADLINE"

# Descendants inherit the lock, so the kernel holds it until the last of them is gone.
exec 9>> "$dir/$role$rival.lock"
perl -e 'open LOCK, ">&=9"; exit !flock LOCK, 2 | 4' || log "overlap $role"

(perl -MPOSIX -e 'setsid; sleep 600' "$dir/stray" &)
env -i /usr/bin/perl -e '$SIG{TERM} = "IGNORE"; sleep 600' "$dir/stray" &

# In a sandbox every launch has the same pid.
me=$GAFFER_TASK_ID-$GAFFER_ROUND-$RANDOM$RANDOM
write() { echo "$1" > "$me-$1" && log "wrote $me-$1"; }

case $role in
  coder)
    write committed
    git add --all && git -c user.name=Coder -c user.email=coder@example.com commit --quiet --message Work
    for ((step = 1; ; step++)); do
      write "$step"
      case $plot in
        stop | force | deadline) sleep 0.5 ;;
        *) sleep 0.2; ((step < 3)) || exit 0 ;;
      esac
    done
    ;;
  examiner) echo : > exam.test.sh; sleep 0.5; echo '{"tests": [{"file": "exam.test.sh", "task_quote": "Write files."}]}' ;;
  exam) sleep 0.3; [ "$GAFFER_ROUND" != 0 ] ;;
  reviewer) sleep 0.3; echo '{"findings": []}' ;;
  baseline) sleep 0.3 ;;
  check) sleep 0.3; [[ $plot != reject && $plot.$GAFFER_ROUND != repair.1 ]] && log "passed $(git rev-parse 'HEAD^{tree}')" ;;
esac
