apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../part]
nameSuffix: -parser
labels:
  - pairs: {app.kubernetes.io/component: parser}
    includeSelectors: true
patches:
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/resources
        value:
          requests: {cpu: 500m, memory: 640Mi}
          limits: {cpu: "2", memory: 1536Mi}
