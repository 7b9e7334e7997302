# Runs one command in a container. stdin has one line, with a marker and the command, and then the command's input.
# Reports go out behind the marker, which is in no process's arguments or variables.
# As the container's first process, it then stays, until the container reaches a limit.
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

# The shell also ends when there is no room for the sleep.
await_limit() {
  until reached; do sleep 0.2 || sleep 1; done
}

report() {
  printf '\001%s%s\n' "$marker" "$1"
}

report_limit() {
  reached && report "$limit"
}

output_is_held() {
  for fd in /proc/[0-9]*/fd/*; do
    case $fd in "/proc/$$/"*) continue ;; esac
    { [ "$fd" -ef "/proc/$$/fd/1" ] || [ "$fd" -ef "/proc/$$/fd/3" ]; } && return 0
  done
  return 1
}

limit=
read -r marker script || exit
# The redirection keeps the shell's own "Killed" out of the output.
exec 3>&2 2>/dev/null
trap report_limit EXIT
report started

if [ $$ = 1 ]; then
  (
    trap 'reached && kill -9 -1' EXIT
    await_limit
  ) >/dev/null 3>&- &
fi

(
  exec 2>&3 3>&-
  set -- '
'
  eval "$script"
)
code=$?
report_limit
report "$code"
report "$code" >&3

if [ $$ = 1 ]; then
  # A command may have killed the watcher above.
  wait
  await_limit
elif output_is_held; then
  # Docker closes the pipes when we end, and a process in the background would die at its next write.
  exec sleep 2147483647
fi
