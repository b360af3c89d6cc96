# What the four services and the gateway have in common. Each folder beside this one makes a copy.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - scaling.yaml
  - network.yaml
