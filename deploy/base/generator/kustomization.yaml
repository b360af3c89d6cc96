apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../part]
nameSuffix: -generator
labels:
  - pairs: {app.kubernetes.io/component: generator}
    includeSelectors: true
patches:
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/resources
        value:
          requests: {cpu: "1", memory: 640Mi}
          limits: {cpu: "2", memory: 2Gi}
