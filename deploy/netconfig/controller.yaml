# Written by `npm run generate`. Change the source, not this file.
apiVersion: v1
kind: Namespace
metadata:
  name: plinth-netconfig
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: plinth-netconfig
  namespace: plinth-netconfig
  labels:
    app.kubernetes.io/name: netconfig
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: netconfig
      app.kubernetes.io/instance: plinth
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: plinth-netconfig
  namespace: plinth-netconfig
  labels:
    app.kubernetes.io/name: netconfig
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plinth-netconfig
  labels:
    app.kubernetes.io/name: netconfig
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
      - patch
      - watch
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstacknetconfigs/status
    verbs:
      - update
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstacknetconfigs/finalizers
    verbs:
      - update
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackclients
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
      - watch
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackvmsets
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackbaremetalsets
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
      - openstacknets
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
      - openstacknets/status
    verbs:
      - update
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstacknets/finalizers
    verbs:
      - update
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackmacaddresses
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
      - openstackmacaddresses/status
    verbs:
      - update
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackmacaddresses/finalizers
    verbs:
      - update
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackipsets
    verbs:
      - create
      - delete
      - get
      - list
      - update
      - watch
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackipsets/status
    verbs:
      - update
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstackipsets/finalizers
    verbs:
      - update
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstacknetattachments
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstacknetattachments/status
    verbs:
      - update
  - apiGroups:
      - osp-director.openstack.org
    resources:
      - openstacknetattachments/finalizers
    verbs:
      - update
  - apiGroups:
      - k8s.cni.cncf.io
    resources:
      - network-attachment-definitions
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - nmstate.io
    resources:
      - nodenetworkconfigurationpolicies
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - update
      - watch
  - apiGroups:
      - sriovnetwork.openshift.io
    resources:
      - sriovoperatorconfigs
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - sriovnetwork.openshift.io
    resources:
      - sriovnetworks
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - sriovnetwork.openshift.io
    resources:
      - sriovnetworknodepolicies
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
      - update
      - watch
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - get
      - list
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
  name: plinth-netconfig
  labels:
    app.kubernetes.io/name: netconfig
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: plinth-netconfig
subjects:
  - kind: ServiceAccount
    name: plinth-netconfig
    namespace: plinth-netconfig
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: plinth-netconfig-lease
  namespace: plinth-netconfig
  labels:
    app.kubernetes.io/name: netconfig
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
  name: plinth-netconfig-lease
  namespace: plinth-netconfig
  labels:
    app.kubernetes.io/name: netconfig
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: plinth-netconfig-lease
subjects:
  - kind: ServiceAccount
    name: plinth-netconfig
    namespace: plinth-netconfig
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: plinth-netconfig
  namespace: plinth-netconfig
  labels:
    app.kubernetes.io/name: netconfig
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: netconfig
      app.kubernetes.io/instance: plinth
  template:
    metadata:
      labels:
        app.kubernetes.io/name: netconfig
        app.kubernetes.io/instance: plinth
        app.kubernetes.io/part-of: plinth
    spec:
      serviceAccountName: plinth-netconfig
      enableServiceLinks: false
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: netconfig
              app.kubernetes.io/instance: plinth
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: netconfig
          image: localhost/plinth/netconfig:0.1.0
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
              memory: 1Gi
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
  name: plinth-netconfig
  labels:
    app.kubernetes.io/name: netconfig
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups:
          - osp-director.openstack.org
        apiVersions:
          - "*"
        operations:
          - CREATE
          - UPDATE
        resources:
          - openstacknetconfigs
  validations:
    - expression: size(variables.repeatedIps) == 0
      message: spec.reservations gives an IP address twice
      messageExpression: "'spec.reservations gives an IP address twice; see ' + variables.repeatedIps.join(', ')"
    - expression: size(variables.repeatedMacs) == 0
      message: spec.reservations gives a MAC address twice
      messageExpression: "'spec.reservations gives a MAC address twice; see ' + variables.repeatedMacs.join(', ')"
  variables:
    - expression: object.spec.reservations
      name: pins
    - expression: "oldObject == null ? dyn({}) : oldObject.spec.reservations"
      name: stored
    - expression: variables.pins.map(host, variables.pins[host].ipReservations.map(net, string(ip(variables.pins[host].ipReservations[net]))).join(' ')).join(' ').split(' ')
      name: ips
    - expression: variables.pins.map(host, variables.pins[host].ipReservations.filter(net, variables.stored[?host].ipReservations[?net].orValue('') != variables.pins[host].ipReservations[net] && [string(ip(variables.pins[host].ipReservations[net]))].exists(pin, variables.ips.indexOf(pin) != variables.ips.lastIndexOf(pin)) ).map(net, host + ' on ' + net).join(', ')).filter(found, found != '')
      name: repeatedIps
    - expression: variables.pins.map(host, variables.pins[host].macReservations.map(net, variables.pins[host].macReservations[net].lowerAscii().findAll('[0-9a-f]+').join()).join(' ')).join(' ').split(' ')
      name: macs
    - expression: variables.pins.map(host, variables.pins[host].macReservations.filter(net, variables.stored[?host].macReservations[?net].orValue('') != variables.pins[host].macReservations[net] && [variables.pins[host].macReservations[net].lowerAscii().findAll('[0-9a-f]+').join()].exists(pin, variables.macs.indexOf(pin) != variables.macs.lastIndexOf(pin)) ).map(net, host + ' on ' + net).join(', ')).filter(found, found != '')
      name: repeatedMacs
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: plinth-netconfig
  labels:
    app.kubernetes.io/name: netconfig
    app.kubernetes.io/instance: plinth
    app.kubernetes.io/part-of: plinth
spec:
  policyName: plinth-netconfig
  validationActions:
    - Deny
