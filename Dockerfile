# UNTESTED: no Docker engine has built this file. docs/install.md says how to run it.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w" -o /mycelium ./cmd/mycelium && mkdir /data

FROM gcr.io/distroless/static:nonroot
COPY --from=build /mycelium /mycelium
COPY --from=build --chown=nonroot:nonroot /data /data
# The key is never in the image or the volume: give it as USER_MASTER_KEY.
ENV MYCELIUM_DATA_DIR=/data MYCELIUM_MODEL_DIR=/data/models MYCELIUM_KEY_SOURCE=env MYCELIUM_REST_HOST=0.0.0.0
VOLUME /data
EXPOSE 8787
ENTRYPOINT ["/mycelium"]
CMD ["serve"]
