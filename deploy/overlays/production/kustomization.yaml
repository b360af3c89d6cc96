# Your own bucket, two replicas or more, TLS at the gateway and mutual TLS behind it.
# Set the image and the bucket here.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: treegraft
resources: [../../base]
images:
  - {name: treegraft, newName: treegraft, newTag: 0.1.0}
configMapGenerator:
  - name: treegraft
    behavior: merge
    literals:
      - TREEGRAFT_STORE=s3://your-bucket/treegraft
      - AWS_REGION=us-east-1
  - name: treegraft-peers
    behavior: merge
    literals:
      - TREEGRAFT_TLS_CA=/etc/treegraft/tls/ca.crt
      - TREEGRAFT_TLS_CERT=/etc/treegraft/tls/tls.crt
      - TREEGRAFT_TLS_KEY=/etc/treegraft/tls/tls.key
patches:
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/volumes/-
        value: {name: tls, secret: {secretName: treegraft-tls, defaultMode: 288}}
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: {name: tls, mountPath: /etc/treegraft/tls, readOnly: true}
  - target: {kind: Deployment, labelSelector: app.kubernetes.io/component!=gateway}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: TREEGRAFT_MUTUAL_TLS, value: "true"}
  - target: {kind: Deployment, labelSelector: app.kubernetes.io/component=gateway}
    patch: |
      - {op: add, path: /spec/template/metadata/annotations/prometheus.io~1scheme, value: https}
      - {op: add, path: /spec/template/spec/containers/0/startupProbe/httpGet/scheme, value: HTTPS}
      - {op: add, path: /spec/template/spec/containers/0/readinessProbe/httpGet/scheme, value: HTTPS}
      - {op: add, path: /spec/template/spec/containers/0/livenessProbe/httpGet/scheme, value: HTTPS}
