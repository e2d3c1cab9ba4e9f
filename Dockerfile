# The job service. docs/service.md says what the sandbox needs from the container engine.
ARG BASE=python:3.13-slim-trixie

FROM $BASE AS build
WORKDIR /source
COPY . .
RUN python3 -m venv /opt/agent-tui \
    && /opt/agent-tui/bin/pip install --no-cache-dir --constraint constraints.txt '.[service]'

FROM $BASE
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git openssh-client ripgrep \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home agent-tui \
    && install -d -o agent-tui -g agent-tui -m 700 /var/lib/agent-tui
COPY --from=build /opt/agent-tui /opt/agent-tui
RUN ln -s /opt/agent-tui/bin/agent-tui /usr/local/bin/

USER 10001
# Empty, so that a health check can try the sandbox on it.
WORKDIR /srv
ENV AGENT_TUI_HOME=/var/lib/agent-tui
# The sandbox's overlay cannot be laid on the container's own.
VOLUME /var/lib/agent-tui
EXPOSE 8002
ENTRYPOINT ["agent-tui"]
CMD ["serve", "--host", "0.0.0.0"]
