# Stand-ins for debian:13, gcc, nvidia/cuda, uv's image and micromamba's. Each trusts what this machine does.
FROM scratch AS trusting
COPY trusted.pem /etc/trusted.pem
ENV SSL_CERT_FILE=/etc/trusted.pem PIP_CERT=/etc/trusted.pem
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

FROM trusting AS debian
ARG TARGETARCH
ADD slim-$TARGETARCH.tar /

FROM debian AS gcc
RUN apt-get update && apt-get install -y --no-install-recommends g++ make cmake python3-dev && rm -rf /var/lib/apt/lists/*

FROM gcc AS cuda
ARG TARGETARCH
COPY tools-$TARGETARCH/usr/local/cuda /usr/local/cuda
ENV PATH=/usr/local/cuda/bin:$PATH

FROM scratch AS uv
ARG TARGETARCH
COPY tools-$TARGETARCH/opt/bin/uv /uv

FROM debian AS micromamba
ARG TARGETARCH
COPY tools-$TARGETARCH/opt/conda /opt/micromamba
COPY trusted.pem /etc/ssl/certs/ca-certificates.crt
ENV PATH=/opt/micromamba/bin:$PATH MAMBA_ROOT_PREFIX=/opt/conda
