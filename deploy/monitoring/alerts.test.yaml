# promtool test rules alerts.test.yaml. Each alert is quiet at first, and fires later.
rule_files: [alerts.yaml]
tests:
- interval: 1m
  input_series:
  - {series: 'up{job="treegraft",instance="a"}', values: 1x15 0x20}
  alert_rule_test:
  - eval_time: 18m
    alertname: TreegraftReplicaDown
    exp_alerts: []
  - eval_time: 25m
    alertname: TreegraftReplicaDown
    exp_alerts:
    - exp_labels: {severity: warning, job: treegraft, instance: a}
      exp_annotations: {summary: a does not answer.}
- interval: 1m
  input_series:
  - {series: 'up{job="treegraft",instance="a"}', values: '0x40'}
  - {series: 'up{job="treegraft",instance="b"}', values: 1x15 0x20}
  alert_rule_test:
  - eval_time: 15m
    alertname: TreegraftAbsent
    exp_alerts: []
  - eval_time: 25m
    alertname: TreegraftAbsent
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations: {summary: No replica answers.}
- interval: 1m
  input_series:
  - {series: 'treegraft_requests_total{service="generator",code="OK"}', values: 0+1000x40}
  - {series: 'treegraft_requests_total{service="generator",code="NOT_FOUND"}', values: 0+500x40}
  - {series: 'treegraft_requests_total{service="generator",code="INTERNAL"}', values: 0+5x15 100+100x24}
  alert_rule_test:
  - eval_time: 15m
    alertname: TreegraftErrors
    exp_alerts: []
  - eval_time: 30m
    alertname: TreegraftErrors
    exp_alerts:
    - exp_labels: {severity: critical, service: generator}
      exp_annotations: {summary: Over 1% of calls to the generator fail. Search the logs by code.}
- interval: 1m
  input_series:
  - {series: 'treegraft_requests_total{service="generator",code="OK"}', values: 0+1000x40}
  - {series: 'treegraft_requests_total{service="generator",code="RESOURCE_EXHAUSTED"}', values: 0+10x15
      300+200x24}
  alert_rule_test:
  - eval_time: 15m
    alertname: TreegraftOverloaded
    exp_alerts: []
  - eval_time: 35m
    alertname: TreegraftOverloaded
    exp_alerts:
    - exp_labels: {severity: warning, service: generator}
      exp_annotations: {summary: Over 5% of calls to the generator are refused. Add replicas.}
- interval: 1m
  input_series:
  - {series: 'treegraft_request_seconds_bucket{method="GenerateSentences",le="1.0"}', values: 0+100x15
      1550+50x24}
  - {series: 'treegraft_request_seconds_bucket{method="GenerateSentences",le="5.0"}', values: 0+100x40}
  - {series: 'treegraft_request_seconds_bucket{method="GenerateSentences",le="+Inf"}', values: 0+100x40}
  alert_rule_test:
  - eval_time: 15m
    alertname: TreegraftSlowSentences
    exp_alerts: []
  - eval_time: 35m
    alertname: TreegraftSlowSentences
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations: {summary: One request for sentences in twenty takes over two seconds.}
- interval: 1m
  input_series:
  - {series: 'treegraft_store_down{instance="a"}', values: 0x10 1 0x5 1x10}
  alert_rule_test:
  - eval_time: 13m
    alertname: TreegraftStoreDown
    exp_alerts: []
  - eval_time: 25m
    alertname: TreegraftStoreDown
    exp_alerts:
    - exp_labels: {severity: critical, instance: a}
      exp_annotations: {summary: a cannot reach the store.}
- interval: 1m
  input_series:
  - {series: 'treegraft_requests_total{service="generator",code="DATA_LOSS"}', values: 0x15 1x10}
  alert_rule_test:
  - eval_time: 15m
    alertname: TreegraftDamagedData
    exp_alerts: []
  - eval_time: 20m
    alertname: TreegraftDamagedData
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations: {summary: Stored data is damaged. Run `treegraft artifact verify`.}
- interval: 1m
  input_series:
  - {series: treegraft_workers_lost_total, values: 0x5 1x10 5x10}
  alert_rule_test:
  - eval_time: 15m
    alertname: TreegraftWorkersDying
    exp_alerts: []
  - eval_time: 25m
    alertname: TreegraftWorkersDying
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations: {summary: Workers die or never start. Look at the Jobs' events and their memory
          limit.}
