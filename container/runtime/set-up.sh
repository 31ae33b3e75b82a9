#!/bin/sh
# Makes `agent` the operator (OPERATOR is UID:GID) and lays out /jackin. It must run on BusyBox too.
set -eu
uid=${OPERATOR%:*}
gid=${OPERATOR#*:}
home=/home/agent
# Owns what no pane may change, even where the operator is root.
keeper=65533:65533

for shell in /usr/bin/zsh /bin/zsh /bin/bash /bin/sh; do
  if [ -x $shell ]; then break; fi
done

mkdir -p /etc/sudoers.d /usr/local/bin
touch /etc/passwd /etc/group
{
  if [ "$uid" = 0 ]; then echo "root:x:0:0:root:$home:$shell"; fi
  grep -v -e '^agent:' -e "^[^:]*:[^:]*:$uid:" /etc/passwd || true
  echo "agent:x:$uid:$gid:agent:$home:$shell"
} > /jackin/passwd
cat /jackin/passwd > /etc/passwd
grep -q "^[^:]*:[^:]*:$gid:" /etc/group || {
  { grep -v '^agent:' /etc/group || true; echo "agent:x:$gid:"; } > /jackin/passwd
  cat /jackin/passwd > /etc/group
}
if [ -f /etc/shadow ] && ! grep -q '^agent:' /etc/shadow; then echo 'agent:*:1::::::' >> /etc/shadow; fi

# Without the sudo grant, the kernel's no-new-privileges flag keeps sudo from working at all.
cat > /etc/sudoers.d/agent << 'END'
agent ALL=(ALL:ALL) NOPASSWD: ALL
Defaults env_keep += "http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY"
Defaults env_keep += "SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS SYSTEM_WGETRC"
END
chmod 440 /etc/sudoers.d/agent

# A login shell, which is how some agents run commands, starts with the system's PATH.
mkdir -p /etc/profile.d
echo 'PATH=${JACKIN_PATH:+$JACKIN_PATH:}$PATH' > /etc/profile.d/zz-jackin.sh

# The engine would make the missing parents of a mount as root.
mkdir -p $home/.cache $home/.config $home/.local/bin $home/.local/share $home/.local/state
chown -hR "$uid:$gid" $home
[ -d /tmp ] || mkdir -m 1777 /tmp
ln -sf /jackin/runtime/bin/jackin-capsule /usr/local/bin/jackin-capsule

cd /jackin
rm -rf passwd set-up.sh runtime
mkdir -p agents config gate/run history run runtime/bin runtime/hooks runtime/lib state
chown -R $keeper .
chown "$uid:$gid" history run state
chmod 755 .
chmod 700 gate
