ARG REGISTRY
FROM $REGISTRY/debian
ENV DEBIAN_FRONTEND=noninteractive SOURCE_DATE_EPOCH=1700000000
RUN <<END
set -e
apt-get update
apt-get install -y --no-install-recommends gcc libc6-dev python3-dev python3-venv sudo
rm -rf /var/lib/apt/lists/*
useradd --create-home builder
echo 'builder ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/builder
END
USER builder
WORKDIR /home/builder
COPY --chown=builder . source
RUN python3 -m venv venv && CFLAGS=-g0 venv/bin/pip install --no-cache-dir ./source && \
    sudo install -o daemon -g staff -m 2750 -d /srv/app
CMD ["venv/bin/python", "-c", "import small"]
