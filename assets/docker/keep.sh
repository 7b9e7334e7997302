# Creates a container, and removes it when stdin closes: when the session has ended, or when RepoPilot has died.
# Arguments: docker, the container's name, a scratch folder, then what `docker create` takes.
docker=$1 name=$2 scratch=$3
shift 3
trap '' HUP INT PIPE TERM

said=$("$docker" create --name "$name" "$@" 2>&1 </dev/null) || printf '%s\n' "${said:-docker create failed}"
exec >/dev/null 2>&1

read -r _
"$docker" rm --force --volumes "$name"
rm -rf -- "$scratch"
