# Headless, so that a gRPC client sees every replica and spreads its calls over them.
apiVersion: v1
kind: Service
metadata:
  name: treegraft
spec:
  clusterIP: None
  selector: {treegraft/tier: serving}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: grpc}
    - {name: http, port: 8080, targetPort: http}
