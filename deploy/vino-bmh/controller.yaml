# Written by `npm run generate`. Change the source, not this file.
apiVersion: v1
kind: Namespace
metadata:
  name: plinth-vino-bmh
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: plinth-vino-bmh
  namespace: plinth-vino-bmh
  labels:
    app.kubernetes.io/name: vino-bmh
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: vino-bmh
      app.kubernetes.io/instance: plinth
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: plinth-vino-bmh
  namespace: plinth-vino-bmh
  labels:
    app.kubernetes.io/name: vino-bmh
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plinth-vino-bmh
  labels:
    app.kubernetes.io/name: vino-bmh
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
rules:
  - apiGroups:
      - airship.airshipit.org
    resources:
      - vinoes
    verbs:
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - airship.airshipit.org
    resources:
      - vinoes/status
    verbs:
      - update
  - apiGroups:
      - airship.airshipit.org
    resources:
      - vinoes/finalizers
    verbs:
      - update
  - apiGroups:
      - airship.airshipit.org
    resources:
      - ippools
    verbs:
      - create
      - get
      - list
      - update
      - watch
  - apiGroups:
      - plinth.internal
    resources:
      - hypervisors
    verbs:
      - create
      - delete
      - get
      - list
      - update
      - watch
  - apiGroups:
      - apps
    resources:
      - daemonsets
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - metal3.io
    resources:
      - baremetalhosts
    verbs:
      - create
      - delete
      - get
      - list
      - update
      - watch
  - apiGroups:
      - ""
    resources:
      - nodes
    verbs:
      - get
      - list
      - update
      - watch
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - update
      - watch
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plinth-vino-bmh
  labels:
    app.kubernetes.io/name: vino-bmh
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: plinth-vino-bmh
subjects:
  - kind: ServiceAccount
    name: plinth-vino-bmh
    namespace: plinth-vino-bmh
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: plinth-vino-bmh-lease
  namespace: plinth-vino-bmh
  labels:
    app.kubernetes.io/name: vino-bmh
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - create
      - get
      - list
      - update
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: plinth-vino-bmh-lease
  namespace: plinth-vino-bmh
  labels:
    app.kubernetes.io/name: vino-bmh
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: plinth-vino-bmh-lease
subjects:
  - kind: ServiceAccount
    name: plinth-vino-bmh
    namespace: plinth-vino-bmh
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: plinth-vino-bmh
  namespace: plinth-vino-bmh
  labels:
    app.kubernetes.io/name: vino-bmh
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: vino-bmh
      app.kubernetes.io/instance: plinth
  template:
    metadata:
      labels:
        app.kubernetes.io/name: vino-bmh
        app.kubernetes.io/instance: plinth
        app.kubernetes.io/part-of: plinth
    spec:
      serviceAccountName: plinth-vino-bmh
      enableServiceLinks: false
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: vino-bmh
              app.kubernetes.io/instance: plinth
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: vino-bmh
          image: localhost/plinth/vino-bmh:0.1.0
          imagePullPolicy: IfNotPresent
          args:
            - --listen=:8080
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
                - ALL
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: plinth-vino-bmh
  labels:
    app.kubernetes.io/name: vino-bmh
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups:
          - airship.airshipit.org
        apiVersions:
          - "*"
        operations:
          - CREATE
          - UPDATE
        resources:
          - vinoes
  validations:
    - expression: variables.sets.all(set, !has(set.rootDeviceName) || set.rootDeviceName.matches('^(/dev/(disk/by-path/)?[^/]*)?$') || variables.stored.exists(old, old.?rootDeviceName.orValue('') == set.rootDeviceName))
      message: "spec.nodes: metal3 takes a rootDeviceName only directly in /dev/ or /dev/disk/by-path/"
    - expression: variables.sets.all(set, !has(set.name) || ('node-' + set.name + '-0').matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$') || variables.stored.exists(old, old.?name.orValue('') == set.name))
      message: "spec.nodes: a set's name becomes part of each BareMetalHost's, so it may have only a-z, 0-9, '-' and '.'"
  variables:
    - expression: object.spec.?nodes.orValue([])
      name: sets
    - expression: "oldObject == null ? [] : oldObject.spec.?nodes.orValue([])"
      name: stored
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: plinth-vino-bmh
  labels:
    app.kubernetes.io/name: vino-bmh
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
spec:
  policyName: plinth-vino-bmh
  validationActions:
    - Deny
