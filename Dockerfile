# A Gaffer worker. It has git and Node, but no coding agent: add yours, and the tools that your checks need, in an
# image that starts FROM this one.

# Debian, because Temporal's native module needs glibc.
FROM node:22.20.0-bookworm-slim AS node

FROM node AS build
WORKDIR /opt/gaffer
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts && rm -r src scripts

FROM node
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates git git-lfs openssh-client tini \
  && rm -rf /var/lib/apt/lists/*
# Git asks this for a GitHub repository's credentials, so that GH_TOKEN serves fetches and pushes too.
RUN git config --system credential.https://github.com.helper \
  '!f() { test -z "$GH_TOKEN" || printf "username=x-access-token\npassword=%s\n" "$GH_TOKEN"; }; f'
COPY --from=build /opt/gaffer /opt/gaffer
RUN chmod +x /opt/gaffer/dist/bin/gaffer.js && ln -s /opt/gaffer/dist/bin/gaffer.js /usr/local/bin/gaffer
# Docker's defaults allow no sandbox inside a container, so the container is the only wall around the agents.
RUN echo 'sandbox = false' > /etc/gaffer.toml
ENV GAFFER_SETTINGS=/etc/gaffer.toml

USER node
WORKDIR /home/node
ENV GAFFER_HOME=/home/node/gaffer
HEALTHCHECK --interval=10s --start-period=60s CMD grep -q '"stage":"ready"' "$GAFFER_HOME/service/worker.json"
# Keepers are detached and agents leave orphans, so the container needs an init to reap them.
ENTRYPOINT ["tini", "--", "gaffer"]
CMD ["worker"]
