apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: treegraft
labels:
  - pairs: {app.kubernetes.io/name: treegraft}
    includeTemplates: true
resources:
  - namespace.yaml
  - parser
  - inducer
  - classifier
  - generator
  - gateway
  - entrance.yaml
  - workers.yaml
configMapGenerator:
  - name: treegraft
    literals:
      # A pod sees every core of its node, and would start a thread for each.
      - TREEGRAFT_WORKERS=2
      - OMP_NUM_THREADS=1
      - OPENBLAS_NUM_THREADS=1
  # Workers do not get these. Each runs whatever services it needs in its own process.
  - name: treegraft-peers
    literals:
      - TREEGRAFT_PARSER_SERVER=treegraft-parser:50051
      - TREEGRAFT_INDUCER_SERVER=treegraft-inducer:50051
      - TREEGRAFT_CLASSIFIER_SERVER=treegraft-classifier:50051
      - TREEGRAFT_GENERATOR_SERVER=treegraft-generator:50051
