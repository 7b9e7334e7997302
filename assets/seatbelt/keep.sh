# Cleans up when stdin closes: when the command has ended, or when RepoPilot has died.
# The last line on stdin is the process group that still runs, or is empty. The argument is a scratch folder.
trap '' HUP INT TERM
while read -r line; do group=$line; done
[ -z "$group" ] || kill -9 "-$group"
chmod -R u+rwX "$1"
rm -rf -- "$1"
