FROM python:3.14-slim AS build
ARG EXTRAS
COPY . /source
RUN python -m venv /app && /app/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[s3${EXTRAS:+,$EXTRAS}]"

FROM python:3.14-slim
RUN useradd --create-home --uid 10001 leadline && install -d -o leadline -m 700 /data
COPY --from=build /app /app
ENV PATH=/app/bin:$PATH LEADLINE_DATA=/data PYTHONUNBUFFERED=1
USER leadline
WORKDIR /home/leadline
VOLUME /data
EXPOSE 8000
CMD ["leadline", "serve", "--host=0.0.0.0"]
