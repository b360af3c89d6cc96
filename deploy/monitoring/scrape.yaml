# Add this to the configuration of a Prometheus in the namespace "monitoring".
scrape_configs:
  - job_name: treegraft
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [treegraft]}
    # In production the gateway's port is HTTPS. Add the authority of its certificate as ca_file.
    tls_config: {server_name: treegraft-gateway}
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_label_treegraft_tier, __meta_kubernetes_pod_container_port_name]
        regex: serving;http
        action: keep
      - source_labels: [__meta_kubernetes_pod_annotation_prometheus_io_scheme]
        regex: (https)
        target_label: __scheme__
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: instance
