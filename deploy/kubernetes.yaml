# Push the Dockerfile's image to your registry and name it below, then:
#
#   kubectl create secret generic wallscan --from-literal=api-keys="$(openssl rand -hex 24)"
#   kubectl apply -f deploy/kubernetes.yaml
#
# Point your ingress at the service `wallscan`, and let it pass bodies of 256 MiB.
# For /v1/surveys, mount one ReadWriteMany volume in every replica, and name it in WALLSCAN_SURVEYS_DIR.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: wallscan
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: wallscan}
  template:
    metadata:
      labels: {app: wallscan}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false  # they would add WALLSCAN_* variables
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: wallscan
          image: wallscan:0.3.0
          ports:
            - {name: http, containerPort: 8000}
          env:
            - name: WALLSCAN_API_KEYS
              valueFrom:
                secretKeyRef: {name: wallscan, key: api-keys}
          resources:  # thread counts and the memory ceiling follow these limits
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          lifecycle:
            preStop:  # keep serving until the ingress has dropped this pod
              exec: {command: [sleep, "5"]}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: wallscan
spec:
  selector: {app: wallscan}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: wallscan
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: wallscan}
