# Two VMs on each hypervisor.
apiVersion: airship.airshipit.org/v1
kind: Vino
metadata:
  name: lab
  namespace: openstack
spec:
  nodeSelector:
    matchLabels:
      example.com/hypervisor: 'true'
  nodeLabelKeysToCopy: [example.com/rack]
  configuration:
    cpuExclude: 0-1
  bmcCredentials:
    username: admin
    password: example-only
  # Where metal3's Ironic serves its iPXE script. Add pxeBootImageHost, unless that is the node's own address.
  pxeBootImageHostPort: 6180
  pxeBootImagePath: /boot.ipxe
  networks:
    - name: provisioning
      type: bridge
      bridgeName: provisioning
      subnet: 10.23.0.0/22
      staticAllocationStart: 10.23.0.10
      staticAllocationStop: 10.23.0.250
      dhcpAllocationStart: 10.23.1.0
      dhcpAllocationStop: 10.23.1.255
      macPrefix: '52:54:00:23:00:00'
      dns_servers: [10.23.0.2, 10.23.0.3]
      routes:
        - { network: 0.0.0.0, netmask: 0.0.0.0, gateway: $vinobridge }
  nodes:
    - name: worker
      count: 2
      cpus: 2
      memoryMiB: 4096
      diskGiB: 20
      bmhLabels:
        example.com/flavor: virtual
      networkDataTemplate:
        name: network-data
      networkInterfaces:
        - { name: eth0, type: network, network: provisioning, mtu: 1500 }
