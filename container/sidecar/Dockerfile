FROM debian:trixie-slim

RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ca-certificates docker-cli docker.io fuse-overlayfs git iproute2 iptables libcap2-bin openssl procps \
      rootlesskit slirp4netns uidmap xz-utils \
 && rm -rf /var/lib/apt/lists/*
