# One stable address for an Ingress, a load balancer or `kubectl port-forward`.
apiVersion: v1
kind: Service
metadata:
  name: treegraft
spec:
  selector: {app.kubernetes.io/component: gateway}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: grpc}
    - {name: http, port: 8080, targetPort: http}
