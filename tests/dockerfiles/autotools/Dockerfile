ARG REGISTRY
FROM $REGISTRY/gcc AS build
WORKDIR /usr/src/oniguruma
COPY source .
RUN ./configure --prefix=/usr/local && make -j"$(nproc)"
RUN make -j"$(nproc)" check && make install DESTDIR=/out

FROM $REGISTRY/debian
COPY --from=build /out /
RUN ldconfig
