apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../part]
nameSuffix: -inducer
labels:
  - pairs: {app.kubernetes.io/component: inducer}
    includeSelectors: true
patches:
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/resources
        value:
          requests: {cpu: 250m, memory: 320Mi}
          limits: {cpu: "2", memory: 2Gi}
