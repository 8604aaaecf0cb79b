# Plays the programs of a morning: morning-actor.sh ROLE LEDGER. A person's text is a word such as say-12-good: the coder
# leaves a file for each such word in its prompt, and does as the latest one says.
role=$1 ledger=$2 task=$GAFFER_TASK_ID

case $role in
  coder)
    words=$(grep -oE 'say-[0-9]+-[a-z]+' "$GAFFER_PROMPT_FILE" | sort -t- -k2 -n -u)
    for word in $words; do echo "$word" > "$task.$word"; done
    rm -f "$task.red"
    # Tasks whose id ends in 0 or 5 all write one file, and so conflict.
    [[ $task == *[05] ]] && echo "$task" > shared
    case $word in *red*) touch "$task.red" ;; esac
    case $word in *ask*) echo "Which way?" > "$GAFFER_QUESTION_FILE" ;; esac
    exit 0
    ;;
  check) ! ls ./*.red 2> /dev/null && echo "passed $(git rev-parse 'HEAD^{tree}')" >> "$ledger" ;;
  reviewer) ls "$task".say-* | sed 's/^/reviewed /' >> "$ledger"; echo '{"findings": []}' ;;
esac
