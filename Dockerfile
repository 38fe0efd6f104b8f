FROM python:3.11-slim-bookworm AS build
# hadolint ignore=DL3008
RUN apt-get update \
 && apt-get install --yes --no-install-recommends fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji \
 && rm -r /var/lib/apt/lists \
 && mkdir /fonts \
 && cp /usr/share/fonts/*/noto/NotoSans*-Regular.* /usr/share/fonts/*/noto/NotoSans*-Bold.ttf /fonts \
 && cp /usr/share/fonts/*/noto/NotoSans-Italic.ttf /usr/share/fonts/*/noto/NotoColorEmoji.ttf /fonts \
 && cp /usr/share/doc/fonts-noto-core/copyright /fonts
WORKDIR /src
COPY requirements/serve.txt requirements/
RUN python3 -m venv /opt/wallscan \
 && /opt/wallscan/bin/pip install --no-cache-dir --no-deps --requirement requirements/serve.txt
COPY pyproject.toml ./
COPY app app
COPY models models
COPY deploy/slim deploy/
RUN /opt/wallscan/bin/pip install --no-cache-dir --no-deps . \
 && /opt/wallscan/bin/pip check \
 && sh deploy/slim /opt/wallscan

FROM python:3.11-slim-bookworm
COPY --from=build /opt/wallscan /opt/wallscan
COPY --from=build /fonts /usr/share/fonts/noto
# A new volume that is mounted here takes this owner.
RUN install --directory --owner 10001 --group 10001 /surveys
ENV PATH=/opt/wallscan/bin:$PATH
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=30s \
  CMD ["python3", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["wallscan"]
CMD ["serve", "--host", "0.0.0.0"]
