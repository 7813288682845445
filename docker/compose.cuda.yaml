# Adds a worker on the first GPU: docker compose -f compose.yaml -f compose.cuda.yaml up
services:
  gpu-worker:
    extends: {file: compose.yaml, service: worker}
    build:
      args: {VARIANT: cuda}
    command: [worker, --model, humaneness, --model, kokoro, --device, "cuda:0"]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, device_ids: ["0"], capabilities: [gpu]}
