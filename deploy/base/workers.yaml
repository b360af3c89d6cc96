# This never runs by itself. Each operation's Job is a copy of its template, with other args.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: treegraft-worker
spec:
  suspend: true
  schedule: "@yearly"
  jobTemplate:
    metadata:
      labels: {treegraft/tier: worker}
    spec:
      # Treegraft replaces a dead worker itself, when its lease runs out.
      backoffLimit: 0
      ttlSecondsAfterFinished: 600
      template:
        metadata:
          labels: {treegraft/tier: worker}
        spec:
          restartPolicy: Never
          serviceAccountName: treegraft-jobs
          enableServiceLinks: false
          terminationGracePeriodSeconds: 5
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            fsGroup: 10001
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: worker
              image: treegraft
              args: [treegraft, --version]
              envFrom:
                - configMapRef: {name: treegraft}
                - secretRef: {name: treegraft-store}
              env:
                - name: NAMESPACE
                  valueFrom:
                    fieldRef: {fieldPath: metadata.namespace}
                - {name: TREEGRAFT_JOB_TEMPLATE, value: $(NAMESPACE)/treegraft-worker}
              resources:
                requests: {cpu: "1", memory: 2Gi}
                limits: {cpu: "2", memory: 7Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: scratch, mountPath: /tmp}
          volumes:
            - name: scratch
              emptyDir: {sizeLimit: 12Gi}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: treegraft-jobs
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: treegraft-jobs
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [create, delete]}
  - {apiGroups: [batch], resources: [cronjobs], resourceNames: [treegraft-worker], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: treegraft-jobs
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: treegraft-jobs}
subjects:
  - {kind: ServiceAccount, name: treegraft-jobs}
