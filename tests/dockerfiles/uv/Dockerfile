ARG REGISTRY
FROM $REGISTRY/uv AS uv

FROM $REGISTRY/gcc AS build
COPY --from=uv /uv /usr/local/bin/
ENV UV_LINK_MODE=copy UV_PYTHON_DOWNLOADS=never
WORKDIR /app
RUN --mount=type=cache,target=/root/.cache/uv \
    --mount=type=bind,source=pyproject.toml,target=pyproject.toml \
    CFLAGS='-O2 -g0' uv sync --no-binary-package markupsafe
RUN .venv/bin/python -B -c 'import markupsafe._speedups, yaml'

FROM $REGISTRY/debian
COPY --from=build /app/.venv /app/.venv
