# One replica of each part, and a bundled S3 server on one volume. No TLS.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: treegraft
resources: [../../base, store.yaml]
images:
  - {name: treegraft, newName: treegraft, newTag: 0.1.0}
  - {name: treegraft-trial-store, newName: treegraft-trial-store, newTag: 0.1.0}
configMapGenerator:
  - name: treegraft
    behavior: merge
    literals:
      - TREEGRAFT_STORE=s3://treegraft
      - AWS_ENDPOINT=http://treegraft-store:9000
      - AWS_ALLOW_HTTP=true
      - AWS_REGION=us-east-1
patches:
  - target: {kind: HorizontalPodAutoscaler}
    patch: |
      - {op: replace, path: /spec/minReplicas, value: 1}
      - {op: replace, path: /spec/maxReplicas, value: 2}
  - target: {kind: Deployment}
    patch: |
      - {op: replace, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 200m}
