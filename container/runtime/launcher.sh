#!/bin/sh
# The capsule brings its own glibc, so it needs nothing from the image.
unset BUN_OPTIONS BUN_BE_BUN LD_PRELOAD LD_AUDIT
lib=/jackin/runtime/lib
exec $lib/ld.so --library-path $lib $lib/jackin-capsule "$@"
