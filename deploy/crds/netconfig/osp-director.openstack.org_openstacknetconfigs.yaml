# Written by `npm run generate`. Change the source, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstacknetconfigs.osp-director.openstack.org
spec:
  group: osp-director.openstack.org
  names:
    kind: OpenStackNetConfig
    listKind: OpenStackNetConfigList
    plural: openstacknetconfigs
    singular: openstacknetconfig
    shortNames:
      - osnetconfig
      - osnetsconfig
      - osnetcfg
      - osnetscfg
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: AttachConfig Desired
          jsonPath: .status.provisioningStatus.attachDesiredCount
          type: integer
        - name: AttachConfig Ready
          jsonPath: .status.provisioningStatus.attachReadyCount
          type: integer
        - name: Networks Desired
          jsonPath: .status.provisioningStatus.netDesiredCount
          type: integer
        - name: Networks Ready
          jsonPath: .status.provisioningStatus.netReadyCount
          type: integer
        - name: PhysNetworks Desired
          jsonPath: .status.provisioningStatus.physNetDesiredCount
          type: integer
        - name: PhysNetworks Ready
          jsonPath: .status.provisioningStatus.physNetReadyCount
          type: integer
        - name: Status
          jsonPath: .status.provisioningStatus.state
          type: string
        - name: Reason
          jsonPath: .status.provisioningStatus.reason
          type: string
      schema:
        openAPIV3Schema:
          type: object
          description: "The networks of a cloud: how nodes reach them, their subnets, and every host's addresses."
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - attachConfigurations
                - networks
              properties:
                attachConfigurations:
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      nodeNetworkConfigurationPolicy:
                        type: object
                        properties:
                          nodeSelector:
                            type: object
                            additionalProperties:
                              type: string
                            description: The labels of the nodes to configure.
                          desiredState:
                            type: object
                            properties:
                              interfaces:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                      description: The name of the interface.
                                      maxLength: 253
                                    bridge:
                                      type: object
                                      properties: {}
                                      description: The bridge's ports and options.
                                      x-kubernetes-preserve-unknown-fields: true
                                  x-kubernetes-preserve-unknown-fields: true
                                description: The first entry with a `bridge` key is the bridge that networks attach to.
                                maxItems: 512
                            description: nmstate's desired state, passed on whole.
                            x-kubernetes-preserve-unknown-fields: true
                            default: {}
                          capture:
                            type: object
                            additionalProperties:
                              type: string
                            description: nmpolicy expressions that `desiredState` may refer to.
                          maxUnavailable:
                            description: How many nodes, or what percentage, nmstate may change at once.
                            x-kubernetes-int-or-string: true
                        description: A Linux bridge, as the spec of an nmstate NodeNetworkConfigurationPolicy.
                        default: {}
                      nodeSriovConfigurationPolicy:
                        type: object
                        properties:
                          nodeSelector:
                            type: object
                            additionalProperties:
                              type: string
                            description: The labels of the nodes to configure.
                          desiredState:
                            type: object
                            required:
                              - port
                              - numVfs
                            properties:
                              port:
                                type: string
                                description: The physical function, such as `ens1f0`.
                              numVfs:
                                type: integer
                                description: How many virtual functions to make.
                                format: int32
                              deviceType:
                                type: string
                                description: "Their driver: `vfio-pci` or `netdevice`."
                                default: vfio-pci
                              mtu:
                                type: integer
                                description: Their MTU.
                                format: int32
                                default: 9000
                              rootDevice:
                                type: string
                                description: The PCI address of the physical function.
                              spoofCheck:
                                type: string
                                enum:
                                  - "on"
                                  - "off"
                                description: Whether to drop frames with a forged source.
                                default: "on"
                              trust:
                                type: string
                                enum:
                                  - "on"
                                  - "off"
                                description: Whether the functions are trusted.
                                default: "off"
                            description: The virtual functions to make.
                        description: SR-IOV virtual functions. Used instead of the bridge when `desiredState.port` is not empty.
                        default: {}
                    description: "How nodes reach the network: by a bridge or by SR-IOV."
                    x-kubernetes-validations:
                      - rule: "!(has(oldSelf.nodeNetworkConfigurationPolicy) && has(oldSelf.nodeNetworkConfigurationPolicy.desiredState) && has(oldSelf.nodeNetworkConfigurationPolicy.desiredState.interfaces) && size(oldSelf.nodeNetworkConfigurationPolicy.desiredState.interfaces.filter(i, has(i.bridge) && has(i.name))) > 0) || (has(self.nodeNetworkConfigurationPolicy) && has(self.nodeNetworkConfigurationPolicy.desiredState) && has(self.nodeNetworkConfigurationPolicy.desiredState.interfaces) && size(self.nodeNetworkConfigurationPolicy.desiredState.interfaces.filter(i, has(i.bridge) && has(i.name))) > 0 && [self.nodeNetworkConfigurationPolicy.desiredState.interfaces.filter(i, has(i.bridge) && has(i.name))[0].name] == [oldSelf.nodeNetworkConfigurationPolicy.desiredState.interfaces.filter(i, has(i.bridge) && has(i.name))[0].name])"
                        message: the name of the bridge cannot be changed or removed; add another attachment instead
                  description: The ways in which nodes reach the networks. Each becomes an OpenStackNetAttachment.
                  maxProperties: 64
                networks:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - nameLower
                      - subnets
                    properties:
                      name:
                        type: string
                        description: The name of the network, such as `InternalApi`.
                        maxLength: 63
                      nameLower:
                        type: string
                        description: The network's name in TripleO's lower-case style, such as `internal_api`.
                        maxLength: 63
                      isControlPlane:
                        type: boolean
                        description: Marks the control plane network. `Control` with `ctlplane` is that network anyway.
                        default: false
                      mtu:
                        type: integer
                        description: The MTU of the network.
                        default: 1500
                      vip:
                        type: boolean
                        description: Whether the control plane takes a virtual IP on this network.
                        default: true
                      subnets:
                        type: array
                        items:
                          type: object
                          required:
                            - name
                            - attachConfiguration
                          properties:
                            name:
                              type: string
                              description: The name by which consumers ask for the subnet.
                              maxLength: 63
                            attachConfiguration:
                              type: string
                              description: A key of `attachConfigurations`.
                              maxLength: 63
                            vlan:
                              type: integer
                              description: The VLAN id. Absent or 0 means untagged.
                              minimum: 0
                              maximum: 4094
                            ipv4:
                              type: object
                              required:
                                - cidr
                                - allocationStart
                                - allocationEnd
                              properties:
                                cidr:
                                  type: string
                                  description: The subnet, such as `172.17.0.0/24`.
                                  maxLength: 49
                                allocationStart:
                                  type: string
                                  description: The first address that may be issued.
                                  maxLength: 49
                                allocationEnd:
                                  type: string
                                  description: The last address that may be issued.
                                  maxLength: 49
                                gateway:
                                  type: string
                                  description: The default gateway. It is never issued.
                                  maxLength: 49
                                routes:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - destination
                                      - nexthop
                                    properties:
                                      destination:
                                        type: string
                                        description: The CIDR to reach.
                                      nexthop:
                                        type: string
                                        description: The router to reach it through.
                                  description: Routes to other subnets.
                                  default: []
                              description: The addresses of an IPv4 subnet. An empty `cidr` means unset.
                              x-kubernetes-validations:
                                - rule: self.cidr == '' || (isCIDR(self.cidr) && cidr(self.cidr).ip().family() == 4)
                                  message: cidr must be an IPv4 CIDR such as 192.0.2.0/24, without leading zeros
                                  fieldPath: .cidr
                                - rule: "!isCIDR(self.cidr) || (isIP(self.allocationStart) && cidr(self.cidr).containsIP(self.allocationStart))"
                                  message: allocationStart must be an address inside cidr, without leading zeros
                                  fieldPath: .allocationStart
                                - rule: "!isCIDR(self.cidr) || (isIP(self.allocationEnd) && cidr(self.cidr).containsIP(self.allocationEnd))"
                                  message: allocationEnd must be an address inside cidr, without leading zeros
                                  fieldPath: .allocationEnd
                                - rule: "!isCIDR(self.cidr) || !has(self.gateway) || self.gateway == '' || (isIP(self.gateway) && cidr(self.cidr).containsIP(self.gateway))"
                                  message: gateway must be an address inside cidr, without leading zeros
                                  fieldPath: .gateway
                            ipv6:
                              type: object
                              required:
                                - cidr
                                - allocationStart
                                - allocationEnd
                              properties:
                                cidr:
                                  type: string
                                  description: The subnet, such as `172.17.0.0/24`.
                                  maxLength: 49
                                allocationStart:
                                  type: string
                                  description: The first address that may be issued.
                                  maxLength: 49
                                allocationEnd:
                                  type: string
                                  description: The last address that may be issued.
                                  maxLength: 49
                                gateway:
                                  type: string
                                  description: The default gateway. It is never issued.
                                  maxLength: 49
                                routes:
                                  type: array
                                  items:
                                    type: object
                                    required:
                                      - destination
                                      - nexthop
                                    properties:
                                      destination:
                                        type: string
                                        description: The CIDR to reach.
                                      nexthop:
                                        type: string
                                        description: The router to reach it through.
                                  description: Routes to other subnets.
                                  default: []
                              description: The addresses of an IPv6 subnet. An empty `cidr` means unset.
                              x-kubernetes-validations:
                                - rule: self.cidr == '' || (isCIDR(self.cidr) && cidr(self.cidr).ip().family() == 6)
                                  message: cidr must be an IPv6 CIDR such as 2001:db8::/64, without leading zeros
                                  fieldPath: .cidr
                                - rule: "!isCIDR(self.cidr) || (isIP(self.allocationStart) && cidr(self.cidr).containsIP(self.allocationStart))"
                                  message: allocationStart must be an address inside cidr, without leading zeros
                                  fieldPath: .allocationStart
                                - rule: "!isCIDR(self.cidr) || (isIP(self.allocationEnd) && cidr(self.cidr).containsIP(self.allocationEnd))"
                                  message: allocationEnd must be an address inside cidr, without leading zeros
                                  fieldPath: .allocationEnd
                                - rule: "!isCIDR(self.cidr) || !has(self.gateway) || self.gateway == '' || (isIP(self.gateway) && cidr(self.cidr).containsIP(self.gateway))"
                                  message: gateway must be an address inside cidr, without leading zeros
                                  fieldPath: .gateway
                          x-kubernetes-validations:
                            - rule: (has(self.ipv4) && self.ipv4.cidr != '') != (has(self.ipv6) && self.ipv6.cidr != '')
                              message: a subnet needs exactly one of ipv4 and ipv6; use two subnets to give a host both families
                        description: Each becomes an OpenStackNet.
                        maxItems: 256
                    x-kubernetes-validations:
                      - rule: "!has(self.isControlPlane) || !self.isControlPlane || (self.name == 'Control' && self.nameLower == 'ctlplane')"
                        message: the control plane network must have name Control and nameLower ctlplane
                  description: The networks of the cloud.
                  maxItems: 64
                domainName:
                  type: string
                  description: The DNS domain below which each network's own lies.
                  maxLength: 253
                  x-kubernetes-validations:
                    - rule: "(self == '' ? 'localdomain' : self) == (oldSelf == '' ? 'localdomain' : oldSelf)"
                      message: domainName cannot be changed
                  default: localdomain
                dnsServers:
                  type: array
                  items:
                    type: string
                  description: Hosts' DNS servers. Stored for other controllers.
                  default: []
                dnsSearchDomains:
                  type: array
                  items:
                    type: string
                  description: Hosts' DNS search domains. Stored for other controllers.
                  default: []
                ovnBridgeMacMappings:
                  type: object
                  properties:
                    physNetworks:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            type: string
                            description: The name of the physical network.
                            default: datacentre
                          macPrefix:
                            type: string
                            description: The first three bytes of new MAC addresses.
                            default: fa:16:3a
                      description: Each host gets one MAC address on each. An empty list means the default.
                      default:
                        - name: datacentre
                          macPrefix: fa:16:3a
                    preserveReservations:
                      type: boolean
                      description: "Accepted and ignored: `spec.preserveReservations` decides."
                  description: The MAC addresses that hosts use on OVN bridges.
                  default: {}
                preserveReservations:
                  type: boolean
                  description: Keep the addresses of a host that leaves, and give them back when it returns.
                  default: true
                reservations:
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      ipReservations:
                        type: object
                        additionalProperties:
                          type: string
                          maxLength: 45
                          x-kubernetes-validations:
                            - rule: isIP(self)
                              message: must be an IP address, without leading zeros or a prefix length
                        description: The IP address on each subnet.
                        maxProperties: 64
                        default: {}
                      macReservations:
                        type: object
                        additionalProperties:
                          type: string
                          maxLength: 17
                          x-kubernetes-validations:
                            - rule: self.matches('(?i)^([0-9a-f]{2}([:-][0-9a-f]{2}){5}|[0-9a-f]{4}([.][0-9a-f]{4}){2})$')
                              message: must be a MAC address of six bytes
                        description: The MAC address on each physical network.
                        maxProperties: 16
                        default: {}
                  description: Static addresses, by hostname.
                  maxProperties: 4096
                  default: {}
            status:
              type: object
              properties:
                hosts:
                  type: object
                  additionalProperties:
                    type: object
                    required:
                      - ipaddresses
                      - ovnBridgeMacAdresses
                    properties:
                      ipaddresses:
                        type: object
                        additionalProperties:
                          type: string
                        description: The address and prefix length on each subnet.
                      ovnBridgeMacAdresses:
                        type: object
                        additionalProperties:
                          type: string
                        description: The MAC address on each physical network.
                  description: The addresses of each live host. An address shows here only after its ledger has stored it.
                  x-kubernetes-map-type: atomic
                provisioningStatus:
                  type: object
                  properties:
                    state:
                      type: string
                      description: The type of the true state condition.
                    reason:
                      type: string
                      description: That condition's message.
                    attachDesiredCount:
                      type: integer
                      description: How many attach configurations the spec names. Absent at 0.
                    attachReadyCount:
                      type: integer
                      description: How many of them are configured. Absent at 0.
                    netDesiredCount:
                      type: integer
                      description: How many subnets the spec names. Absent at 0.
                    netReadyCount:
                      type: integer
                      description: How many of them are configured. Absent at 0.
                    physNetDesiredCount:
                      type: integer
                      description: How many physical networks the spec names. Absent at 0.
                    physNetReadyCount:
                      type: integer
                      description: How many of them have their MAC addresses. Absent at 0.
                  description: How far the configuration has come.
                causes:
                  type: array
                  items:
                    type: object
                    required:
                      - reason
                      - cause
                    properties:
                      reason:
                        type: string
                        description: The cause in one word.
                      cause:
                        type: string
                        description: What is wrong or awaited.
                      remedy:
                        type: string
                        description: What a person can do about it.
                      field:
                        type: string
                        description: The path of the field that is at fault.
                      awaited:
                        type: object
                        required:
                          - kind
                          - name
                        properties:
                          kind:
                            type: string
                            description: Its kind.
                          name:
                            type: string
                            description: Its name.
                          namespace:
                            type: string
                            description: Its namespace. Absent means this object's, or none.
                        description: The object that has to appear or change.
                      line:
                        type: integer
                        description: The line at fault, where the awaited object holds a template.
                  description: Why the object is not ready, for programs to read. It is absent while the object is ready.
                observedGeneration:
                  type: integer
                  description: The generation of the spec that this status describes.
                  format: int64
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        type: string
                        description: The state, or `Ready`, `Reconciling` or `Stalled`.
                      status:
                        type: string
                        description: "`True` or `False`."
                      reason:
                        type: string
                        description: The cause, in short.
                      message:
                        type: string
                        description: The cause, and what to do next.
                      observedGeneration:
                        type: integer
                        description: The generation that the condition describes.
                        format: int64
                      lastHearbeatTime:
                        type: string
                        description: When the reason or message last changed.
                        format: date-time
                      lastTransitionTime:
                        type: string
                        description: When the status last changed.
                        format: date-time
                  description: One entry per state, of which exactly one is true; then `Ready`, and `Reconciling` or `Stalled` while true.
          x-kubernetes-validations:
            - rule: size(oldSelf.spec.reservations) == 0 || (has(oldSelf.status) && has(oldSelf.status.provisioningStatus) && has(oldSelf.status.provisioningStatus.state) && oldSelf.status.provisioningStatus.state == 'Error') || self.spec.reservations.all(host, !(host in oldSelf.spec.reservations) || self.spec.reservations[host].macReservations.all(net, !(net in oldSelf.spec.reservations[host].macReservations) || self.spec.reservations[host].macReservations[net].lowerAscii() == oldSelf.spec.reservations[host].macReservations[net].lowerAscii()))
              message: a static MAC address can be removed, but not changed
              fieldPath: .spec.reservations
