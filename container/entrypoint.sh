#!/bin/sh
# entrypoint.sh AGENT [ARGUMENT...]: runs the role's hooks, then becomes the agent.

jackin_hooks=${JACKIN_HOOKS_DIR:-/jackin/state/hooks}

# Hooks are written for bash; without any, or without bash, this shell will do.
if [ -z "$BASH_VERSION" ] && [ -d "$jackin_hooks" ] && command -v bash >/dev/null; then
  exec bash "$0" "$@"
fi

# A headless agent's stdout is its answer, so the hooks print to stderr.
exec 8>&1
if [ -n "$JACKIN_HEADLESS" ]; then exec >&2; fi
unset JACKIN_HEADLESS

jackin_fail() {
  printf '\njackin: the %s hook of this role failed with status %s, so the agent was not started.\n' "$1" "$2" >&2
  exit "$2"
}

# A function, so that the hook can neither see nor change the agent's arguments.
jackin_source() {
  . "$jackin_hooks/source.sh"
}

# An agent may be just who mends a failed set-up, so it starts either way.
if [ -e /jackin/run/setup.due ]; then jackin-capsule set-up </dev/null; fi

if [ -f "$jackin_hooks/setup-once.sh" ] && [ ! -e "$jackin_hooks/setup-once.done" ]; then
  (
    # A second tab waits for the first one's run.
    if command -v flock >/dev/null; then flock 9; fi
    [ -e "$jackin_hooks/setup-once.done" ] && exit
    "$jackin_hooks/setup-once.sh" 9>&- && : >"$jackin_hooks/setup-once.done"
  ) 9>"$jackin_hooks/setup-once.lock" || jackin_fail setup_once $?
fi

if [ -f "$jackin_hooks/source.sh" ]; then
  jackin_folder=$PWD
  trap 'jackin_status=$?; [ $jackin_status = 0 ] || jackin_fail source $jackin_status
    echo "jackin: the source hook of this role must end with return, not exit." >&2; exit 1' EXIT
  jackin_source
  { jackin_status=$?; set +eux; } 2>/dev/null
  trap - EXIT
  [ $jackin_status = 0 ] || jackin_fail source $jackin_status
  cd "$jackin_folder" || exit
fi

if [ -f "$jackin_hooks/preflight.sh" ]; then
  (cd && "$jackin_hooks/preflight.sh") || jackin_fail preflight $?
fi

jackin_agent=$1
shift
exec "${JACKIN_LAUNCHERS_DIR:-/jackin/agents/bin}/$jackin_agent" "$@" >&8 8>&-
