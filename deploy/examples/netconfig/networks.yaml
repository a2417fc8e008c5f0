# Three networks on one bridge: an untagged control plane, and two VLANs of which one is IPv6.
apiVersion: osp-director.openstack.org/v1beta1
kind: OpenStackNetConfig
metadata:
  name: cloud
  namespace: openstack
spec:
  domainName: cloud.example.org
  attachConfigurations:
    trunk:
      nodeNetworkConfigurationPolicy:
        nodeSelector:
          node-role.kubernetes.io/worker: ''
        desiredState:
          interfaces:
            - name: br-cloud
              type: linux-bridge
              state: up
              bridge:
                port:
                  - name: eth1
  networks:
    - name: Control
      nameLower: ctlplane
      subnets:
        - name: ctlplane
          attachConfiguration: trunk
          ipv4:
            cidr: 192.0.2.0/24
            gateway: 192.0.2.1
            allocationStart: 192.0.2.100
            allocationEnd: 192.0.2.199
    - name: InternalApi
      nameLower: internal_api
      subnets:
        - name: internal_api
          attachConfiguration: trunk
          vlan: 20
          ipv4:
            cidr: 198.51.100.0/24
            allocationStart: 198.51.100.10
            allocationEnd: 198.51.100.250
    - name: Storage
      nameLower: storage
      subnets:
        - name: storage
          attachConfiguration: trunk
          vlan: 30
          ipv6:
            cidr: 2001:db8:30::/64
            allocationStart: 2001:db8:30::10
            allocationEnd: 2001:db8:30::ffff
  ovnBridgeMacMappings:
    physNetworks:
      - name: datacentre
  reservations:
    # A static address may lie outside the allocation range.
    controller-0:
      ipReservations:
        ctlplane: 192.0.2.10
