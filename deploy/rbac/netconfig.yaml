# Written by `npm run generate`. Change the source, not this file.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plinth-netconfig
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
kind: ClusterRole
metadata:
  name: plinth-netconfig-lease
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
