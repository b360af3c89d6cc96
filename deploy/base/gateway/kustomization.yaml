apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../part]
nameSuffix: -gateway
labels:
  - pairs: {app.kubernetes.io/component: gateway}
    includeSelectors: true
patches:
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/resources
        value:
          requests: {cpu: 500m, memory: 128Mi}
          limits: {cpu: "2", memory: 768Mi}
      # The gateway only passes calls on, so it gets no way to the store or to Kubernetes.
      - {op: remove, path: /spec/template/spec/serviceAccountName}
      - {op: add, path: /spec/template/spec/automountServiceAccountToken, value: false}
      - {op: test, path: /spec/template/spec/containers/0/envFrom/2/secretRef/name, value: treegraft-store}
      - {op: remove, path: /spec/template/spec/containers/0/envFrom/2}
  - target: {kind: NetworkPolicy}
    patch: |
      - op: replace
        path: /spec/ingress
        value: [{ports: [{port: grpc}, {port: http}]}]
