#!/bin/sh
# rootless.sh FOLDER UID ADDRESS COMMAND...: in new mount and network namespaces, becomes a user who has what a rootless
# engine needs. The machine's own users and devices stay as they are.
set -eu
folder=$1 uid=$2 address=$3
shift 3

{ cat /etc/passwd; echo "operator-$uid:x:$uid:$uid::$HOME:/bin/sh"; } > "$folder/passwd"
echo "operator-$uid:500000:65536" | tee "$folder/subuid" > "$folder/subgid"
for file in passwd subuid subgid; do mount --bind "$folder/$file" "/etc/$file"; done
mount -t tmpfs -o mode=755 tmpfs /dev/net
mknod -m 666 /dev/net/tun c 10 200
ip link set lo up
ip address add "$address/32" dev lo
exec setpriv --reuid "$uid" --regid "$uid" --clear-groups "$@"
