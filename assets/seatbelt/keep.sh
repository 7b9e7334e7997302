# Cleans up when stdin closes: when the session has ended, or when RepoPilot has died.
# The last line on stdin lists the process groups that still run. The argument is a scratch folder.
trap '' HUP INT TERM
while read -r line; do groups=$line; done
for group in $groups; do kill -9 "-$group"; done
chmod -R u+rwX "$1"
rm -rf -- "$1"
