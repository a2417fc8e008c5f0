# Written by `npm run generate`. Change the source, not this file.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plinth-keystone
rules:
  - apiGroups:
      - keystone.openstack.org
    resources:
      - keystoneservices
    verbs:
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - keystone.openstack.org
    resources:
      - keystoneservices/status
    verbs:
      - update
  - apiGroups:
      - keystone.openstack.org
    resources:
      - keystoneservices/finalizers
    verbs:
      - update
  - apiGroups:
      - keystone.openstack.org
    resources:
      - keystoneendpoints
    verbs:
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - keystone.openstack.org
    resources:
      - keystoneendpoints/status
    verbs:
      - update
  - apiGroups:
      - keystone.openstack.org
    resources:
      - keystoneendpoints/finalizers
    verbs:
      - update
  - apiGroups:
      - keystone.openstack.org
    resources:
      - keystoneapplicationcredentials
    verbs:
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - keystone.openstack.org
    resources:
      - keystoneapplicationcredentials/status
    verbs:
      - update
  - apiGroups:
      - keystone.openstack.org
    resources:
      - keystoneapplicationcredentials/finalizers
    verbs:
      - update
  - apiGroups:
      - dataplane.openstack.org
    resources:
      - openstackdataplanenodesets
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - keystone.openstack.org
    resources:
      - keystoneapis
    verbs:
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - keystone.openstack.org
    resources:
      - keystoneapis/status
    verbs:
      - update
  - apiGroups:
      - keystone.openstack.org
    resources:
      - keystoneapis/finalizers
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
      - delete
      - get
      - list
      - patch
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
      - batch
    resources:
      - cronjobs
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
      - routes
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - rabbitmq.openstack.org
    resources:
      - transporturls
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - memcached.openstack.org
    resources:
      - memcacheds
    verbs:
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - security.openshift.io
    resources:
      - securitycontextconstraints
    resourceNames:
      - anyuid
      - nonroot-v2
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
kind: ClusterRole
metadata:
  name: plinth-keystone-lease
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
