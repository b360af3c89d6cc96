apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: treegraft
spec:
  podSelector:
    matchLabels: {treegraft/tier: serving}
  policyTypes: [Ingress]
  ingress:
    # matchExpressions, since kustomize would add this part's own label to matchLabels.
    - from:
        - podSelector:
            matchExpressions:
              - {key: treegraft/tier, operator: In, values: [serving]}
      ports: [{port: grpc}]
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: http}]
