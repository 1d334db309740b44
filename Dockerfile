FROM node:24-slim AS build
WORKDIR /opt/weft
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
# The services run as whoever owns the data folder, so all must be readable whatever the checkout's modes are.
RUN npm run build \
  && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
  && chmod -R a+rX . \
  && chmod a+x docker/entrypoint.mjs

FROM node:24-slim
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
