# Adds jackin's runtime to any image that has a shell. What changes most often comes last.
ARG IMAGE
ARG DEBIAN

FROM ${DEBIAN} AS glibc
USER 0:0
RUN mkdir /glibc && cd /usr/lib/*-linux-gnu \
 && cp -L ld-linux-*.so.* /glibc/ld.so \
 && cp -L libc.so.6 libdl.so.2 libm.so.6 libpthread.so.0 /glibc

FROM ${IMAGE}
USER 0:0
ARG OPERATOR
COPY set-up.sh /jackin/set-up.sh
RUN ["/bin/sh", "/jackin/set-up.sh"]
LABEL dev.jackin.image=derived
ENV HOME=/home/agent USER=agent LOGNAME=agent PATH=/jackin/runtime/bin:${PATH}
COPY --from=glibc --chown=65533:65533 /glibc /jackin/runtime/lib
COPY --chown=65533:65533 runtime /jackin/runtime
