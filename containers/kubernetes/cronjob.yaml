# A task that runs every night. Each firing has its own branch, journal and spend cap.
# Change the image and the repository, and make the two Secrets: see docs/kubernetes.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: nightly
data:
  batch.toml: |
    [[task]]
    name = "nightly"
    profile = ["claude", "container", "./nightly.toml"]
    prompt = "Run the tests. If one fails, find the cause, fix it and commit."
    spend_usd = 2.0
    time = "45m"
  nightly.toml: |
    [harness]
    permissions = "auto-accept"
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightly
spec:
  schedule: "0 3 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        metadata:
          labels:
            app.kubernetes.io/name: cordon
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          terminationGracePeriodSeconds: 120
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: cordon
              image: registry.example.com/cordon-harnesses:1
              args:
                - cordon
                - job
                - /cordon/task/batch.toml
                - --repository
                - https://git.example.com/project.git
                - --credentials
                - /cordon/git
              workingDir: /work
              env:
                # The same for every pod of one firing, so a second one does not run the task again.
                - name: CORDON_FIRING
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.labels['batch.kubernetes.io/job-name']
              envFrom:
                - secretRef: {name: cordon-keys}
              resources:
                requests: {cpu: 500m, memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: task, mountPath: /cordon/task, readOnly: true}
                - {name: git, mountPath: /cordon/git, readOnly: true}
                - {name: work, mountPath: /work}
                - {name: home, mountPath: /home/cordon}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - {name: task, configMap: {name: nightly}}
            - {name: git, secret: {secretName: cordon-git}}
            - {name: work, emptyDir: {}}
            - {name: home, emptyDir: {}}
            - {name: tmp, emptyDir: {}}
