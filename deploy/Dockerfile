# Build from the repository's root: docker build -f deploy/Dockerfile -t treegraft .
FROM python:3.11-slim AS build
ENV PATH=/opt/treegraft/venv/bin:$PATH
ENV TREEGRAFT_CACHE=/opt/treegraft/cache
WORKDIR /opt/source
COPY . .
RUN python3 -m venv /opt/treegraft/venv && pip install --quiet --no-cache-dir ".[kubernetes]"
RUN sh deploy/start.sh --in-place sh deploy/warm.sh
RUN cp deploy/start.sh /opt/treegraft/ && chmod -R a+rX /opt/treegraft

FROM build AS store-build
RUN python scripts/tools.py /opt/minio minio-server

# The trial overlay's S3 server: docker build -f deploy/Dockerfile --target trial-store ...
FROM python:3.11-slim AS trial-store
COPY --from=store-build /opt/minio /opt/minio
ENV PATH=/opt/minio/bin:$PATH
USER 10001:10001

FROM python:3.11-slim AS treegraft
COPY --from=build /opt/treegraft /opt/treegraft
ENV PATH=/opt/treegraft/venv/bin:$PATH
ENV TREEGRAFT_CACHE=/opt/treegraft/cache
ENV HOME=/tmp
USER 10001:10001
EXPOSE 50051 8080
ENTRYPOINT ["sh", "/opt/treegraft/start.sh"]
CMD ["treegraft", "serve", "all", "--host", "0.0.0.0"]
