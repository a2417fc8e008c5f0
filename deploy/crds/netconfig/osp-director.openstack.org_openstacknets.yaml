# Written by `npm run generate`. Change the source, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstacknets.osp-director.openstack.org
spec:
  group: osp-director.openstack.org
  names:
    kind: OpenStackNet
    listKind: OpenStackNetList
    plural: openstacknets
    singular: openstacknet
    shortNames:
      - osnet
      - osnets
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: CIDR
          jsonPath: .spec.cidr
          type: string
        - name: DOMAIN
          jsonPath: .spec.domainName
          type: string
        - name: MTU
          jsonPath: .spec.mtu
          type: string
        - name: VLAN
          jsonPath: .spec.vlan
          type: string
        - name: VIP
          jsonPath: .spec.vip
          type: boolean
        - name: Gateway
          jsonPath: .spec.gateway
          type: string
        - name: Routes
          jsonPath: .spec.routes
          type: string
        - name: Reserved IPs
          jsonPath: .status.reservedIpCount
          type: integer
        - name: Status
          jsonPath: .status.currentState
          type: string
      schema:
        openAPIV3Schema:
          type: object
          description: One subnet and the ledger of its addresses. An OpenStackNetConfig keeps one per subnet.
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
                - name
                - nameLower
                - attachConfiguration
                - cidr
                - allocationStart
                - allocationEnd
              properties:
                name:
                  type: string
                  description: The name of the network.
                nameLower:
                  type: string
                  description: The name of the subnet, by which consumers ask for it.
                attachConfiguration:
                  type: string
                  description: The `ooo-attach-reference` label of the OpenStackNetAttachment to use.
                domainName:
                  type: string
                  description: The DNS domain of the network. Absent means `<lower-cased name>.localdomain`.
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
                vlan:
                  type: integer
                  description: The VLAN id. Absent or 0 means untagged.
                  minimum: 0
                  maximum: 4094
                mtu:
                  type: integer
                  description: The MTU of the network.
                  default: 1500
                vip:
                  type: boolean
                  description: Whether the control plane takes a virtual IP on this network.
                  default: true
                roleReservations:
                  type: object
                  additionalProperties:
                    type: object
                    required:
                      - addToPredictableIPs
                      - reservations
                    properties:
                      addToPredictableIPs:
                        type: boolean
                        description: Whether TripleO is told this role's addresses.
                      reservations:
                        type: array
                        items:
                          type: object
                          required:
                            - hostname
                            - ip
                            - vip
                            - deleted
                          properties:
                            hostname:
                              type: string
                              description: The host.
                            ip:
                              type: string
                              description: The address.
                            formerIPs:
                              type: array
                              items:
                                type: string
                              description: Earlier addresses that its machine still has, and that nobody else gets.
                            vip:
                              type: boolean
                              description: The address is the control plane's virtual IP.
                            serviceVIP:
                              type: boolean
                              description: The address is one service's virtual IP.
                              default: false
                            deleted:
                              type: boolean
                              description: The host is gone, and the address is kept for it.
                        description: The role's hosts, by hostname.
                  description: The ledger, by role.
                  x-kubernetes-map-type: atomic
                  default: {}
              x-kubernetes-validations:
                - rule: isCIDR(self.cidr)
                  message: cidr must be a CIDR, without leading zeros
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
            status:
              type: object
              properties:
                reservations:
                  type: object
                  additionalProperties:
                    type: object
                    required:
                      - ip
                      - deleted
                    properties:
                      ip:
                        type: string
                        description: The address.
                      deleted:
                        type: boolean
                        description: The host is gone, and the address is kept for it.
                  description: The ledger, by host.
                  x-kubernetes-map-type: atomic
                reservedIpCount:
                  type: integer
                  description: How many addresses are recorded, those of deleted hosts included.
                currentState:
                  type: string
                  description: The type of the true state condition.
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
