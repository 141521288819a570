FROM python:3.14-slim

COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY analyzer /src/analyzer
COPY bridge /src/bridge
COPY models /src/models
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src && rm -r /src

# With the weights inside, a container needs no network but its sources and its broker.
ENV MEETING_ANALYZER_MODELS=/opt/weights
RUN meeting-analyzer models --to /opt/weights && chmod -R a+rX /opt/weights

RUN useradd --create-home analyzer && install -d -o analyzer -m 700 /home/analyzer/recordings
USER analyzer
WORKDIR /home/analyzer
ENTRYPOINT ["meeting-analyzer"]
