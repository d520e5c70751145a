# Builds and their arguments: docs/hosting.md.
FROM python:3.11.14-slim-bookworm AS build

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PATH=/opt/atlas/bin:$PATH
WORKDIR /source
COPY constraints.txt .
# Serving never imports torch, whose default build brings gigabytes of CUDA libraries.
RUN python -m venv /opt/atlas \
    && grep -v "^torch==" constraints.txt > serving.txt \
    && pip install --no-deps --requirement serving.txt

# none, cpu or cuda
ARG TORCH=none
ARG TORCH_INDEX=""
RUN grep "^torch==" constraints.txt > cuda.txt \
    && sed "s/$/+cpu/" cuda.txt > cpu.txt \
    && case "$TORCH" in \
        none) ;; \
        cpu) pip install --no-deps --index-url "${TORCH_INDEX:?must name an index of CPU wheels}" --requirement cpu.txt ;; \
        cuda) pip install --constraint constraints.txt --requirement cuda.txt ;; \
        *) echo "TORCH must be none, cpu or cuda." >&2; exit 1 ;; \
    esac

COPY . .
RUN pip install --no-deps .

FROM python:3.11.14-slim-bookworm

RUN useradd --create-home --uid 10001 atlas
COPY --from=build /opt/atlas /opt/atlas
ENV PATH=/opt/atlas/bin:$PATH STREAMLIT_SERVER_HEADLESS=true STREAMLIT_SERVER_PORT=8501
USER 10001
WORKDIR /home/atlas
EXPOSE 8501
HEALTHCHECK --start-period=60s --timeout=10s CMD ["python", "-c", \
    "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['STREAMLIT_SERVER_PORT'])); c.request('GET', '/_stcore/health'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["glassatlas-dashboard", "--host", "0.0.0.0"]
