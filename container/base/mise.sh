#!/bin/sh
# Debian has no mise, so its first use fetches it from its makers' npm package.
set -eu
prefix=/home/agent/.local/share/jackin-mise
case $(uname -m) in
  aarch64) package=@jdxcode/mise-linux-arm64 ;;
  *) package=@jdxcode/mise-linux-x64 ;;
esac
real=$prefix/node_modules/$package/bin/mise
if [ ! -x "$real" ]; then
  echo "Fetching mise, once." >&2
  npm install --prefix "$prefix" --cache "$prefix/cache" --ignore-scripts --no-audit --no-fund "$package" >&2
  rm -rf "$prefix/cache"
  # Its shims link to the first mise on PATH, which must be the program itself.
  ln -sf "$real" /home/agent/.local/bin/mise
fi
exec "$real" "$@"
