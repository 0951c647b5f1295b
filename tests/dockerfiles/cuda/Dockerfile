ARG REGISTRY
ARG BUILD_IMAGE=$REGISTRY/cuda

FROM ${BUILD_IMAGE} AS build
ARG CUDA_ARCH=90
WORKDIR /app
COPY . .
RUN if [ "$CUDA_ARCH" != default ]; then export CUDAARCHS="$CUDA_ARCH"; fi && \
    cmake -B build -DCMAKE_BUILD_TYPE=Release . && \
    cmake --build build -j "$(nproc)" && \
    cmake --install build --strip --prefix /out

FROM $REGISTRY/debian AS runtime
RUN groupadd --gid 10001 app && useradd --uid 10001 --gid app --create-home app
COPY --from=build --chown=app:app /out /opt/app
USER app
HEALTHCHECK CMD ["/opt/app/bin/program"]
ENTRYPOINT ["/opt/app/bin/program"]
