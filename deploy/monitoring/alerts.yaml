# Prometheus alert rules. They expect the scrape job to be called "treegraft".
groups:
  - name: treegraft
    rules:
      - alert: TreegraftReplicaDown
        expr: up{job="treegraft"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
      - alert: TreegraftAbsent
        expr: absent(up{job="treegraft"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica answers.
      - alert: TreegraftErrors
        expr: >
          sum by (service) (rate(treegraft_requests_total{code=~"INTERNAL|UNAVAILABLE|UNKNOWN"}[5m]))
          / sum by (service) (rate(treegraft_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Over 1% of calls to the {{ $labels.service }} fail. Search the logs by code."
      - alert: TreegraftOverloaded
        expr: >
          sum by (service) (rate(treegraft_requests_total{code="RESOURCE_EXHAUSTED"}[5m]))
          / sum by (service) (rate(treegraft_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of calls to the {{ $labels.service }} are refused. Add replicas."
      - alert: TreegraftSlowSentences
        expr: >
          histogram_quantile(0.95, sum by (le)
          (rate(treegraft_request_seconds_bucket{method="GenerateSentences"}[5m]))) > 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One request for sentences in twenty takes over two seconds.
      - alert: TreegraftStoreDown
        expr: treegraft_store_down == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach the store."
      - alert: TreegraftDamagedData
        expr: sum(increase(treegraft_requests_total{code="DATA_LOSS"}[15m])) > 0
        labels: {severity: critical}
        annotations:
          summary: Stored data is damaged. Run `treegraft artifact verify`.
      - alert: TreegraftWorkersDying
        expr: sum(increase(treegraft_workers_lost_total[30m])) >= 3
        labels: {severity: warning}
        annotations:
          summary: Workers die or never start. Look at the Jobs' events and their memory limit.
