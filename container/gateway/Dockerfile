# The gateway holds secrets, so nothing of a role is in its image: only the capsule and what loads it.
ARG DEBIAN

FROM ${DEBIAN} AS files
USER 0:0
RUN mkdir -p /runtime/lib /sockets/gateway && chmod 1777 /sockets/gateway && cd /usr/lib/*-linux-gnu \
 && cp -L ld-linux-*.so.* /runtime/lib/ld.so \
 && cp -L libc.so.6 libdl.so.2 libm.so.6 libpthread.so.0 /runtime/lib

FROM scratch
LABEL dev.jackin.image=gateway
COPY --from=files /sockets /jackin
COPY --from=files /runtime /jackin/runtime
COPY jackin-capsule /jackin/runtime/lib/
