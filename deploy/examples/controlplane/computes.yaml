# Two of the machines that ../vino-bmh makes. controlplane needs --host-namespace=vino-system to find them.
apiVersion: osp-director.openstack.org/v1beta1
kind: OpenStackBaremetalSet
metadata:
  name: compute
  namespace: openstack
spec:
  roleName: Compute
  count: 2
  bmhLabelSelector:
    example.com/flavor: virtual
  baseImageUrl: http://images.example.org/host.qcow2
  deploymentSSHSecret: osp-controlplane-ssh-keys
  ctlplaneInterface: eth0
  networks: [ctlplane, internal_api]
