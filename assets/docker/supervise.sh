# The first process of a container: runs the command, and says whether it reached a limit of the container's.
# Docker tells of neither limit until too late, and a command that lost a process to one would only seem to fail.

counted() {
  for file in $2; do
    [ -r "/sys/fs/cgroup/$file" ] || continue
    while read -r name count; do
      [ "$name" = "$1" ] && [ "$count" != 0 ] && return 0
    done <"/sys/fs/cgroup/$file"
  done
  return 1
}

reached() {
  counted oom_kill "memory.events memory/memory.oom_control" && limit=memory && return 0
  counted max "pids.events pids/pids.events" && limit=processes
}

# The loop also ends when there is no room for its sleep.
(
  trap 'reached && kill -9 -1' EXIT
  until reached; do sleep 0.2 || sleep 1; done
) >/dev/null 2>&1 &

# The redirection keeps the shell's own "Killed" out of the output.
exec 3>&2 2>/dev/null
(
  exec 2>&3 3>&-
  eval "unset REPOPILOT_COMMAND; $REPOPILOT_COMMAND"
)
code=$?
reached && printf '\n[sandbox: reached the %s limit]\n' "$limit" >&3
exit $code
