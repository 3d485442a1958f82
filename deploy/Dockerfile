# From the repository's root: docker build --file deploy/Dockerfile --tag sumur .
FROM python:3.11-slim-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev libmariadb-dev pkg-config
RUN python -m venv /opt/sumur
ENV PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
COPY requirements*.txt ./
RUN /opt/sumur/bin/pip install --no-cache-dir --no-deps -r requirements.txt -r requirements-mysql.txt \
    -r requirements-ocr.txt -r requirements-feeds.txt
COPY . .
RUN /opt/sumur/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim-bookworm
RUN apt-get update && apt-get install --yes --no-install-recommends libmariadb3 && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 1000 --create-home sumur && install --directory --owner=sumur /data
COPY --from=build /opt/sumur /opt/sumur
ENV PATH=/opt/sumur/bin:$PATH SUMUR_HOME=/data SUMUR_MODELS_DIR=/data/models
USER sumur
WORKDIR /data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["sumur"]
CMD ["serve", "--host", "0.0.0.0"]
