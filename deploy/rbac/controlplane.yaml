# Written by `npm run generate`. Change the source, not this file.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plinth-controlplane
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
    resources:
      - securitycontextconstraints
    resourceNames:
      - anyuid
    verbs:
      - use
  - apiGroups:
      - security.openshift.io
    resources:
      - securitycontextconstraints
    resourceNames:
      - hostnetwork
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
  name: plinth-controlplane-lease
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
