apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: treegraft-store
spec:
  serviceName: treegraft-store
  selector:
    matchLabels: {treegraft/tier: store}
  template:
    metadata:
      labels: {treegraft/tier: store}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: minio
          image: treegraft-trial-store
          # MinIO takes each folder at the top of its volume for a bucket.
          command: [sh, -c, mkdir -p /data/s3/treegraft && exec minio server /data/s3 --address :9000]
          env:
            - name: MINIO_ROOT_USER
              valueFrom:
                secretKeyRef: {name: treegraft-store, key: AWS_ACCESS_KEY_ID}
            - name: MINIO_ROOT_PASSWORD
              valueFrom:
                secretKeyRef: {name: treegraft-store, key: AWS_SECRET_ACCESS_KEY}
            - {name: MINIO_UPDATE, value: "off"}
            - {name: MINIO_BROWSER, value: "off"}
            - {name: MINIO_CALLHOME_ENABLE, value: "off"}
            - {name: HOME, value: /data}
          ports:
            - {name: s3, containerPort: 9000}
          readinessProbe:
            httpGet: {path: /minio/health/ready, port: s3}
          resources:
            requests: {cpu: 100m, memory: 384Mi}
            limits: {cpu: "1", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: treegraft-store
spec:
  selector: {treegraft/tier: store}
  ports:
    - {name: s3, port: 9000, targetPort: s3}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: treegraft-store
spec:
  podSelector:
    matchLabels: {treegraft/tier: store}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: treegraft/tier, operator: In, values: [serving, worker]}
      ports: [{port: s3}]
