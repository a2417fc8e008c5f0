# Written by `npm run generate`. Change the source, not this file.
apiVersion: v1
kind: Namespace
metadata:
  name: plinth-controlplane
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: plinth-controlplane
  namespace: plinth-controlplane
  labels:
    app.kubernetes.io/name: controlplane
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: controlplane
      app.kubernetes.io/instance: plinth
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: plinth-controlplane
  namespace: plinth-controlplane
  labels:
    app.kubernetes.io/name: controlplane
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plinth-controlplane
  labels:
    app.kubernetes.io/name: controlplane
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
rules:
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstacknetconfigs
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstacknets
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackipsets
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackbackuprequests
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackcontrolplanes
    verbs:
      - get
      - list
      - patch
      - update
      - watch
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackcontrolplanes/status
    verbs:
      - update
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackcontrolplanes/finalizers
    verbs:
      - update
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackbaremetalsets
    verbs:
      - get
      - list
      - patch
      - update
      - watch
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackbaremetalsets/status
    verbs:
      - update
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackbaremetalsets/finalizers
    verbs:
      - update
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackvmsets
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - update
      - watch
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackvmsets/status
    verbs:
      - update
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackvmsets/finalizers
    verbs:
      - update
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackclients
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - update
      - watch
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackclients/status
    verbs:
      - update
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackclients/finalizers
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
      - kubevirt.io
    resources:
      - virtualmachines
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - subresources.kubevirt.io
    resources:
      - virtualmachines/start
    verbs:
      - update
  - apiGroups:
      - metal3.io
    resources:
      - baremetalhosts
    verbs:
      - get
      - list
      - update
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
      - update
      - watch
  - apiGroups:
      - ""
    resources:
      - persistentvolumeclaims
    verbs:
      - create
      - delete
      - get
      - list
      - update
      - watch
  - apiGroups:
      - cdi.kubevirt.io
    resources:
      - datavolumes
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - pods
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
      - delete
      - get
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - serviceaccounts
    verbs:
      - create
      - get
      - list
      - watch
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - roles
    verbs:
      - create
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
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstacknetattachments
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
      - sriovnetwork.openshift.io
    resources:
      - sriovnetworks
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - sriovnetwork.openshift.io
    resources:
      - sriovnetworknodepolicies
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackprovisionservers
    verbs:
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackprovisionservers/status
    verbs:
      - update
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackprovisionservers/finalizers
    verbs:
      - update
  - apiGroups:
      - metal3.io
    resources:
      - provisionings
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachines
    verbs:
      - get
      - list
  - apiGroups:
      - kubevirt.io
    resources:
      - virtualmachineinstances
    verbs:
      - get
  - apiGroups:
      - subresources.kubevirt.io
    resources:
      - virtualmachines/start
      - virtualmachines/stop
    verbs:
      - update
  - apiGroups:
      - security.openshift.io
    resourceNames:
      - anyuid
    resources:
      - securitycontextconstraints
    verbs:
      - use
  - apiGroups:
      - security.openshift.io
    resourceNames:
      - hostnetwork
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
  name: plinth-controlplane
  labels:
    app.kubernetes.io/name: controlplane
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: plinth-controlplane
subjects:
  - kind: ServiceAccount
    name: plinth-controlplane
    namespace: plinth-controlplane
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: plinth-controlplane-lease
  namespace: plinth-controlplane
  labels:
    app.kubernetes.io/name: controlplane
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
  name: plinth-controlplane-lease
  namespace: plinth-controlplane
  labels:
    app.kubernetes.io/name: controlplane
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: plinth-controlplane-lease
subjects:
  - kind: ServiceAccount
    name: plinth-controlplane
    namespace: plinth-controlplane
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: plinth-controlplane
  namespace: plinth-controlplane
  labels:
    app.kubernetes.io/name: controlplane
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: controlplane
      app.kubernetes.io/instance: plinth
  template:
    metadata:
      labels:
        app.kubernetes.io/name: controlplane
        app.kubernetes.io/instance: plinth
        app.kubernetes.io/part-of: plinth
    spec:
      serviceAccountName: plinth-controlplane
      enableServiceLinks: false
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: controlplane
              app.kubernetes.io/instance: plinth
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: controlplane
          image: localhost/plinth/controlplane:0.1.0
          imagePullPolicy: IfNotPresent
          args:
            - --listen=:8080
            - --image-server-image=localhost/plinth/image-server:0.1.0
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
