image:
  # An app's image is <repository>/<app>:<tag>. A released chart names the registry that it was published to.
  repository: localhost/plinth
  # Empty means the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

openstack:
  # A new KeystoneAPI, PlacementAPI or control plane that names no image runs <repository>/openstack-<release>:<tag>.
  # One that exists, or is restored, keeps the image that it ran.
  release: '2026.2'

# The namespaces to manage. Empty means all. Otherwise the apps get rights in these alone.
namespaces: []

crds:
  # Install the enabled apps' CRDs. One that this release did not make is left as it is, and none is ever deleted.
  install: true

# Both need the Prometheus operator's CRDs.
monitoring:
  serviceMonitor: false
  alerts: false
  # For Prometheus to select them by.
  labels: {}

# Runs the enabled apps in one Deployment, for small clusters. It then has the replicas and resources, and each app
# keeps its flags. An app's `runsIn: own` keeps it out. `both` and `leaving` are the steps on the way there.
combined:
  enabled: false
  replicas: 1
  resources:
    requests: { cpu: 100m, memory: 192Mi }
    limits: { memory: 1Gi }

# Each app, and `combined`, also takes nodeSelector, tolerations, affinity, priorityClassName and podAnnotations.
# `flags` are its command-line flags, such as `log-level: debug`. docs/performance.md says how the resources were measured.
netconfig:
  enabled: true
  replicas: 1
  flags: {}
  resources:
    requests: { cpu: 100m, memory: 128Mi }
    limits: { memory: 1Gi }

controlplane:
  enabled: true
  replicas: 1
  flags: {}
  resources:
    requests: { cpu: 100m, memory: 128Mi }
    limits: { memory: 512Mi }

keystone:
  enabled: true
  replicas: 1
  flags: {}
  resources:
    requests: { cpu: 100m, memory: 128Mi }
    limits: { memory: 512Mi }

placement:
  enabled: true
  replicas: 1
  flags: {}
  resources:
    requests: { cpu: 100m, memory: 128Mi }
    limits: { memory: 512Mi }

vino-bmh:
  enabled: true
  # Make the runtime namespace, with leave for privileged pods, unless it exists. It is never deleted.
  createRuntimeNamespace: true
  replicas: 1
  flags: {}
  resources:
    requests: { cpu: 100m, memory: 128Mi }
    limits: { memory: 512Mi }
