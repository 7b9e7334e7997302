# Cleans up when stdin closes: when the session has ended, or when RepoPilot has died.
# The last line on stdin lists the process groups that still run. The arguments are scratch folders.
trap '' HUP INT TERM
while read -r line; do groups=$line; done
for group in $groups; do kill -9 "-$group"; done
chmod -R u+rwX "$@"
rm -rf -- "$@"
