# Written by `npm run generate`. Change the source, not this file.
apiVersion: v1
kind: Namespace
metadata:
  name: plinth-placement
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: plinth-placement
  namespace: plinth-placement
  labels:
    app.kubernetes.io/name: placement
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: placement
      app.kubernetes.io/instance: plinth
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: plinth-placement
  namespace: plinth-placement
  labels:
    app.kubernetes.io/name: placement
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plinth-placement
  labels:
    app.kubernetes.io/name: placement
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
rules:
  - apiGroups:
      - placement.openstack.org
    resources:
      - placementapis
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - placement.openstack.org
    resources:
      - placementapis/status
    verbs:
      - update
  - apiGroups:
      - placement.openstack.org
    resources:
      - placementapis/finalizers
    verbs:
      - update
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
      - update
      - watch
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - create
      - get
      - list
      - update
      - watch
  - apiGroups:
      - batch
    resources:
      - jobs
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
      - deployments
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
      - services
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - policy
    resources:
      - poddisruptionbudgets
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - networking.k8s.io
    resources:
      - networkpolicies
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - networking.k8s.io
    resources:
      - ingresses
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - httproutes
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - cert-manager.io
    resources:
      - certificates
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
      - serviceaccounts
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - roles
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - rolebindings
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
      - events
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - k8s.cni.cncf.io
    resources:
      - network-attachment-definitions
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - mariadb.openstack.org
    resources:
      - mariadbdatabases
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - mariadb.openstack.org
    resources:
      - mariadbaccounts
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - update
      - watch
  - apiGroups:
      - topology.openstack.org
    resources:
      - topologies
    verbs:
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - keystone.openstack.org
    resources:
      - keystoneapis
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - keystone.openstack.org
    resources:
      - keystoneapplicationcredentials
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - keystone.openstack.org
    resources:
      - keystoneservices
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - keystone.openstack.org
    resources:
      - keystoneendpoints
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - core.openstack.org
    resources:
      - openstackcontrolplanes
    verbs:
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - core.openstack.org
    resources:
      - openstackcontrolplanes/status
    verbs:
      - update
  - apiGroups:
      - core.openstack.org
    resources:
      - openstackcontrolplanes/finalizers
    verbs:
      - update
  - apiGroups:
      - core.openstack.org
    resources:
      - openstackversions
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - update
      - watch
  - apiGroups:
      - core.openstack.org
    resources:
      - openstackversions/status
    verbs:
      - update
  - apiGroups:
      - core.openstack.org
    resources:
      - openstackversions/finalizers
    verbs:
      - update
  - apiGroups:
      - cert-manager.io
    resources:
      - issuers
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - update
      - watch
  - apiGroups:
      - route.openshift.io
    resources:
      - routes
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - route.openshift.io
    resources:
      - routes/custom-host
    verbs:
      - create
      - update
  - apiGroups:
      - security.openshift.io
    resourceNames:
      - anyuid
      - nonroot-v2
    resources:
      - securitycontextconstraints
    verbs:
      - use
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
  name: plinth-placement
  labels:
    app.kubernetes.io/name: placement
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: plinth-placement
subjects:
  - kind: ServiceAccount
    name: plinth-placement
    namespace: plinth-placement
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: plinth-placement-lease
  namespace: plinth-placement
  labels:
    app.kubernetes.io/name: placement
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
  name: plinth-placement-lease
  namespace: plinth-placement
  labels:
    app.kubernetes.io/name: placement
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: plinth-placement-lease
subjects:
  - kind: ServiceAccount
    name: plinth-placement
    namespace: plinth-placement
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: plinth-placement
  namespace: plinth-placement
  labels:
    app.kubernetes.io/name: placement
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: placement
      app.kubernetes.io/instance: plinth
  template:
    metadata:
      labels:
        app.kubernetes.io/name: placement
        app.kubernetes.io/instance: plinth
        app.kubernetes.io/part-of: plinth
    spec:
      serviceAccountName: plinth-placement
      enableServiceLinks: false
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: placement
              app.kubernetes.io/instance: plinth
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: placement
          image: localhost/plinth/placement:0.1.0
          imagePullPolicy: IfNotPresent
          args:
            - --listen=:8080
            - --initial-image=localhost/plinth/openstack-2026.2:0.1.0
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
