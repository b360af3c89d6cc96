apiVersion: apps/v1
kind: Deployment
metadata:
  name: treegraft
  labels: {treegraft/tier: serving}
spec:
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {treegraft/tier: serving}
  template:
    metadata:
      labels: {treegraft/tier: serving}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      serviceAccountName: treegraft-jobs
      # Kubernetes would set TREEGRAFT_* variables of its own for each Service.
      enableServiceLinks: false
      # The 10 s of draining, and up to 25 s for running calls to end.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {treegraft/tier: serving}
      containers:
        - name: treegraft
          image: treegraft
          args: [treegraft, serve, $(PART), --port, "50051", --http-port, "8080"]
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          envFrom:
            - configMapRef: {name: treegraft}
            - configMapRef: {name: treegraft-peers}
            - secretRef: {name: treegraft-store}
          env:
            - name: PART
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['app.kubernetes.io/component']"}
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: TREEGRAFT_API_KEY
              valueFrom:
                secretKeyRef: {name: treegraft-service-key, key: key}
            - {name: TREEGRAFT_JOB_TEMPLATE, value: $(NAMESPACE)/treegraft-worker}
            - {name: TREEGRAFT_HOST, value: 0.0.0.0}
            - {name: TREEGRAFT_KEYS, value: /etc/treegraft/keys/keys.yaml}
            - {name: TREEGRAFT_DRAIN_SECONDS, value: "10"}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /metrics, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            - {name: keys, mountPath: /etc/treegraft/keys, readOnly: true}
      volumes:
        - name: scratch
          emptyDir: {sizeLimit: 6Gi}
        - name: keys
          secret: {secretName: treegraft-keys}
