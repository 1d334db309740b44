FROM node:24-slim AS build
WORKDIR /opt/weft
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
# The services run as whoever owns the data folder, so all must be readable whatever the checkout's modes are.
RUN npm run build \
  && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
  && chmod -R a+rX . \
  && chmod a+x docker/entrypoint.mjs \
  && mv node_modules/playwright-core /opt/playwright-core

FROM node:24-slim AS plain
ENV NODE_ENV=production
COPY --from=build /opt/weft/package.json /opt/weft/package.json
COPY --from=build /opt/weft/node_modules /opt/weft/node_modules
COPY --from=build /opt/weft/dist /opt/weft/dist
COPY --from=build /opt/weft/demo /opt/weft/demo
COPY --from=build /opt/weft/docker /opt/weft/docker
RUN ln -s /opt/weft/docker/entrypoint.mjs /usr/local/bin/weft \
  && install -d -o node -g node /srv/weft/crawls
WORKDIR /srv/weft
USER node
ENTRYPOINT ["weft"]
CMD ["--help"]

# docker build --target renderer .
FROM plain AS renderer
USER root
RUN apt-get update \
  && apt-get install -y --no-install-recommends chromium-headless-shell fonts-liberation \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/playwright-core /opt/weft/node_modules/playwright-core
USER node
CMD ["renderer"]

# The last stage is what a build with no target gives.
FROM plain
