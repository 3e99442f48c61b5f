FROM python:3.11-slim-bookworm

COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY bidaku /src/bidaku
RUN python3 -m venv /opt/venv \
 && /opt/venv/bin/pip install --no-cache-dir --constraint /src/constraints.txt "/src[postgresql,video]" \
 && useradd --uid 10001 --create-home bidaku \
 && install --directory --owner bidaku --group bidaku --mode 700 /data

# The install is read-only. The caches stay out of the volume, so that an upgrade starts them anew.
ENV PATH=/opt/venv/bin:$PATH \
    BIDAKU_HOME=/data \
    NUMBA_CACHE_DIR=/home/bidaku/.cache/numba \
    MPLCONFIGDIR=/home/bidaku/.cache/matplotlib \
    PYTHONUNBUFFERED=1

USER 10001
WORKDIR /home/bidaku
VOLUME /data
EXPOSE 8000

# A first start makes the demo study before it answers.
HEALTHCHECK --interval=10s --timeout=8s --start-period=3m \
    CMD ["python3", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]

# No shell in between, so that a stop signal reaches gunicorn.
CMD ["bidaku", "serve", "--host", "0.0.0.0", "--port", "8000"]
