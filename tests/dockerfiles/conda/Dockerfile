ARG REGISTRY
FROM $REGISTRY/micromamba
COPY environment.yml /tmp/
RUN micromamba create --yes --no-pyc --file /tmp/environment.yml && micromamba clean --all --force-pkgs-dirs --yes
SHELL ["micromamba", "run", "--name", "app", "/bin/bash", "-c"]
RUN python -B -c 'import platform, sqlite3; print(platform.machine())' >/machine
