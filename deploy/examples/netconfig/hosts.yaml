# Each IPSet names its hosts and gets their addresses.
apiVersion: osp-director.openstack.org/v1beta1
kind: OpenStackIPSet
metadata:
  name: controllers
  namespace: openstack
spec:
  roleName: Controller
  hostCount: 3
  networks: [ctlplane, internal_api]
---
apiVersion: osp-director.openstack.org/v1beta1
kind: OpenStackIPSet
metadata:
  name: storage
  namespace: openstack
spec:
  roleName: Ceph
  hostCount: 2
  networks: [ctlplane, storage]
---
apiVersion: osp-director.openstack.org/v1beta1
kind: OpenStackIPSet
metadata:
  name: redis
  namespace: openstack
spec:
  roleName: Redis
  hostCount: 1
  serviceVIP: true
  networks: [internal_api]
