# Written by `npm run generate`. Change the source, not this file.
netconfig:
  hasInitialImage: false
  lease:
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
  unlimited:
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
  cluster:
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
        - ""
      resources:
        - namespaces
      verbs:
        - get
        - list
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
  managed:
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
        - events
      verbs:
        - create
  byFlag: {}
controlplane:
  hasInitialImage: false
  lease:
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
  unlimited:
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
  cluster:
    - apiGroups:
        - metal3.io
      resources:
        - provisionings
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
  managed:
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
  byFlag:
    host-namespace:
      default: openshift-machine-api
      rules:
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
            - metal3.io
          resources:
            - baremetalhosts
          verbs:
            - get
            - list
            - update
            - watch
keystone:
  hasInitialImage: true
  lease:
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
  unlimited:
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
  cluster: []
  managed:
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
  byFlag: {}
placement:
  hasInitialImage: true
  lease:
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
  unlimited:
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
  cluster: []
  managed:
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
  byFlag: {}
vino-bmh:
  hasInitialImage: false
  lease:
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
  unlimited:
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
  cluster:
    - apiGroups:
        - ""
      resources:
        - nodes
      verbs:
        - get
        - list
        - update
        - watch
  managed:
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
        - ""
      resources:
        - secrets
      verbs:
        - get
        - list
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
        - events
      verbs:
        - create
  byFlag:
    runtime-namespace:
      default: vino-system
      rules:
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
    template-namespaces:
      default: default
      rules:
        - apiGroups:
            - ""
          resources:
            - secrets
          verbs:
            - get
            - list
            - watch
        - apiGroups:
            - ""
          resources:
            - configmaps
          verbs:
            - get
            - list
            - watch
