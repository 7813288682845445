# From the repository's root: docker build -f docker/Dockerfile --build-arg VARIANT=cpu|cuda .
ARG VARIANT=cpu

FROM python:3.11-slim AS base
# Pedalboard's wheel needs libatomic.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libatomic1 \
    && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir uv && useradd --uid 1000 --create-home --home-dir /data takesmith
ENV UV_SYSTEM_PYTHON=1 UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
WORKDIR /src
# The libraries come before the source, so that editing it does not install them again.
COPY pyproject.toml ./

FROM base AS cpu
RUN uv pip install --requirements pyproject.toml --extra judges --extra m4b --torch-backend cpu

FROM base AS cuda
# Torch's wheels bring CUDA with them, but Triton builds its launchers with a C compiler.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev \
    && rm -rf /var/lib/apt/lists/*
RUN uv pip install --requirements pyproject.toml --extra judges --extra m4b --extra gpu
# Both builds install the same module, so the CPU's must go first.
RUN uv pip uninstall onnxruntime && uv pip install "onnxruntime-gpu[cuda,cudnn]"

FROM ${VARIANT}
COPY . ./
RUN uv pip install --no-deps . && install -m 644 docker/health.py /opt/health.py
USER takesmith
# Downloads go under the home folder, so one volume keeps them and what is prepared from them.
ENV TAKESMITH_HOME=/data
WORKDIR /data
VOLUME /data
ENTRYPOINT ["takesmith"]
CMD ["--help"]
