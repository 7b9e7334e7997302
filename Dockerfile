FROM node:22-bookworm AS package
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --include=dev --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

# Projects are set up and tested with the toolchains of this image. Build on it to add Go, Rust or others.
FROM node:22-bookworm
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap git python3-dev python3-pip python3-venv tini \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /opt/repopilot
COPY --from=package /source/package.json /source/LICENSE ./
COPY --from=package /source/node_modules node_modules
COPY --from=package /source/assets assets
COPY --from=package /source/bin bin
COPY --from=package /source/dist dist
COPY --from=package /source/docs docs
RUN ln -s /opt/repopilot/bin/repopilot.js /usr/local/bin/repopilot && install -d -o node -g node /var/lib/repopilot

USER node
ENV REPOPILOT_HOME=/var/lib/repopilot
WORKDIR /home/node
VOLUME /var/lib/repopilot
EXPOSE 8000
ENTRYPOINT ["tini", "--", "repopilot"]
CMD ["serve", "--host", "0.0.0.0"]
