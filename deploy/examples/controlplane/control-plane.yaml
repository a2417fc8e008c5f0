# Three VMs, two virtual IPs and a client pod, on the networks of ../netconfig.
apiVersion: osp-director.openstack.org/v1beta2
kind: OpenStackControlPlane
metadata:
  name: overcloud
  namespace: openstack
spec:
  openStackRelease: '17.1'
  openStackClientImageURL: registry.redhat.io/rhosp-rhel9/openstack-tripleoclient:17.1
  openStackClientNetworks: [ctlplane, internal_api]
  # Release 17 would add Redis too, but that role belongs to an IPSet here.
  additionalServiceVIPs:
    OVNDBs: internal_api
  virtualMachineRoles:
    control:
      roleName: Control
      roleCount: 3
      cores: 6
      memory: 20
      networks: [ctlplane, internal_api]
      rootDisk:
        diskSize: 50
        # A PersistentVolumeClaim into which CDI has imported a guest image.
        baseImageVolumeName: guest-image
