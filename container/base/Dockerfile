FROM debian:trixie-slim

# One layer of Debian packages, first, so that a change below it rebuilds in seconds and offline.
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      build-essential bzip2 ca-certificates curl docker-buildx docker-cli docker-compose fd-find file fzf gh git \
      git-lfs gnupg iproute2 jq less lsof nano ncurses-term netcat-openbsd nodejs npm openssh-client pkgconf procps \
      psmisc python-is-python3 python3 python3-pip python3-venv ripgrep rsync sudo tmux tree tzdata unzip vim-tiny \
      wget wl-clipboard xauth xclip xz-utils zsh zstd \
 && rm -rf /var/lib/apt/lists/*

COPY zshrc /etc/zsh/zshrc.jackin
COPY mise.sh /usr/local/bin/mise
RUN useradd --uid 1000 --gid 0 --create-home --shell /usr/bin/zsh agent \
 && chmod 755 /usr/local/bin/mise /home/agent \
 && ln -s /usr/bin/fdfind /usr/local/bin/fd \
 && echo 'source /etc/zsh/zshrc.jackin' >> /etc/zsh/zshrc \
 && echo 'skip_global_compinit=1' >> /etc/zsh/zshenv \
 && echo '# Your own zsh settings. The defaults are in /etc/zsh/zshrc.jackin.' > /home/agent/.zshrc \
 && mkdir -p /home/agent/.cache /home/agent/.config /home/agent/.local/bin /home/agent/.local/share \
 && zsh -fc 'autoload -Uz compinit && compinit -d /etc/zsh/zcompdump && zcompile /etc/zsh/zcompdump' \
 && chown -R agent: /home/agent

ENV LANG=C.UTF-8 \
    SHELL=/usr/bin/zsh \
    NPM_CONFIG_PREFIX=/home/agent/.local \
    PATH=/home/agent/.local/share/mise/shims:/home/agent/.local/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
USER agent
WORKDIR /home/agent
