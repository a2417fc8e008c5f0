# One app's image, from its bundle alone:
#   npm run build && buildah build --build-arg APP=keystone -t localhost/plinth/keystone:0.1.0
# With APP=cli and FOLDER=tools it is the plinth command, which runs several apps in one process.
# BASE can be any image that has Node 20.19 or later on its PATH.
ARG BASE=node:24-bookworm-slim
FROM ${BASE}

ARG APP
ARG FOLDER=apps
ARG VERSION=unreleased
ARG REVISION=unknown
ARG SOURCE=
LABEL org.opencontainers.image.title="plinth-${APP}" \
      org.opencontainers.image.description="Plinth's ${APP}" \
      org.opencontainers.image.licenses="Apache-2.0" \
      org.opencontainers.image.version="${VERSION}" \
      org.opencontainers.image.revision="${REVISION}" \
      org.opencontainers.image.source="${SOURCE}"

COPY dist/${FOLDER}/${APP}/ /app/
# A number, so that the kubelet can tell that it is not root. The app writes no file.
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["node", "/app/main.js"]
