#!/bin/sh
# Runs a nested engine behind TLS. OPERATOR owns the client's key. With ROOTLESS_UID, the engine runs as that user.
set -eu
export PATH=/usr/sbin:/usr/bin

issue() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 825 "$@" 2> /certs/log || {
    cat /certs/log >&2
    exit 1
  }
}
sign() {
  folder=/certs/$1
  shift
  issue -CA /certs/ca.pem -CAkey /certs/ca.key -keyout "$folder/key.pem" -out "$folder/cert.pem" \
    -addext basicConstraints=CA:FALSE "$@"
  cp /certs/ca.pem "$folder"
}
# The last run's engine owned these, and may have left links.
rm -rf /certs/server /certs/client/*.pem
mkdir /certs/server
issue -subj '/CN=jackin sidecar CA' -keyout /certs/ca.key -out /certs/ca.pem -addext keyUsage=keyCertSign
sign server -subj /CN=server -addext extendedKeyUsage=serverAuth -addext "subjectAltName=DNS:$(uname -n),DNS:localhost"
sign client -subj /CN=client -addext extendedKeyUsage=clientAuth
rm /certs/ca.key
chown -R "$OPERATOR" /certs/client

# A restarted container still has the last run's pid files.
rm -rf /run/docker* /run/user
iptables -nL > /dev/null 2>&1 || [ -n "${ROOTLESS_UID:-}" ] || update-alternatives --set iptables /usr/sbin/iptables-legacy
# Compose files often publish on 127.0.0.1, which the role container could not reach.
cat > /usr/local/bin/publish << END
#!/bin/sh
for word do
  shift
  if [ "\$word" = 127.0.0.1 ]; then set -- "\$@" 0.0.0.0; else set -- "\$@" "\$word"; fi
done
exec ${ROOTLESS_UID:+rootlesskit-}docker-proxy "\$@"
END
chmod 755 /usr/local/bin/publish
set -- dockerd --host=tcp://0.0.0.0:2376 --data-root=/var/lib/docker --tlsverify --tlscacert=/certs/server/ca.pem \
  --tlscert=/certs/server/cert.pem --tlskey=/certs/server/key.pem --userland-proxy-path=/usr/local/bin/publish

if [ -z "${ROOTLESS_UID:-}" ]; then
  findmnt --noheadings --list --output TARGET --types cgroup,cgroup2 --options ro | while read -r path; do
    mount -o remount,bind,rw "$path"
  done
  if [ -f /sys/fs/cgroup/cgroup.controllers ]; then
    # A cgroup v2 group can hand its controllers down only while it holds no process.
    mkdir -p /sys/fs/cgroup/init
    echo 1 > /sys/fs/cgroup/init/cgroup.procs
    until sed 's/[^ ]*/+&/g' /sys/fs/cgroup/cgroup.controllers > /sys/fs/cgroup/cgroup.subtree_control; do
      xargs -rn1 < /sys/fs/cgroup/cgroup.procs > /sys/fs/cgroup/init/cgroup.procs || sleep 0.1
    done
  fi
  # Testcontainers mounts the usual socket into its helper.
  exec docker-init -- "$@" --host=unix:///var/run/docker.sock
fi

user=$ROOTLESS_UID:$ROOTLESS_GID
grep -q '^nested:' /etc/passwd || echo "nested:x:$user::/home/nested:/bin/sh" >> /etc/passwd
echo "$ROOTLESS_UID:$SUBORDINATE_IDS" | tee /etc/subuid > /etc/subgid
# Nothing may lead back to root. The two id mappers get capabilities instead; as setuid they would need SYS_ADMIN.
find /usr/bin /usr/sbin -type f -perm -4000 -exec chmod u-s {} +
setcap cap_setuid+ep /usr/bin/newuidmap cap_setgid+ep /usr/bin/newgidmap
# This is the container's own node, which starts with the mode that the machine's has.
[ "$(stat -c %a /dev/net/tun)" = 666 ] || chmod 666 /dev/net/tun
mkdir -p /home/nested /run/user/nested
chown "$user" /home/nested /run/user/nested /var/lib/docker
chown -R "$user" /certs/server
export HOME=/home/nested XDG_RUNTIME_DIR=/run/user/nested
exec setpriv --reuid "$ROOTLESS_UID" --regid "$ROOTLESS_GID" --clear-groups docker-init -- \
  rootlesskit --net=slirp4netns --mtu=1500 --disable-host-loopback --port-driver=builtin \
  --publish=0.0.0.0:2376:2376/tcp --copy-up=/etc --copy-up=/run \
  "$@" --host=unix:///var/run/docker.sock
