# Plays a task's coder, check and hook: actor.sh ROLE DIR. Each task takes two rounds, and the coder does the second only
# on the check's feedback. What they do goes in DIR/ledger, so that the audit has a witness besides Gaffer.
role=$1 dir=$2 task=$GAFFER_TASK_ID
log() { echo "$role $* $GAFFER_HOST" >> "$dir/ledger"; }

case $role in
  coder)
    half=1
    grep -q 'lacks its second half' "$GAFFER_PROMPT_FILE" && half=2
    log "$task $half"
    (setsid sleep 3000 > /dev/null 2>&1 &)
    echo begun > "$task.$half"
    until [ -e "$dir/go/$task.$half" ]; do sleep 0.5; done
    echo done > "$task.$half"
    ;;
  check)
    for half in 2 1; do [ -e "$task.$half" ] && log "$task $half" && break; done
    sleep 0.5
    for first in *.1; do
      [ ! -e "$first" ] || [ "$(cat "$first" "${first%1}2")" = $'done\ndone' ] || { echo "$first lacks its second half"; exit 1; }
    done
    ;;
  hook) log "$task -" ;;
esac
