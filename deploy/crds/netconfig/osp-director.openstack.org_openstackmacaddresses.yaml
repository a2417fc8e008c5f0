# Written by `npm run generate`. Change the source, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackmacaddresses.osp-director.openstack.org
spec:
  group: osp-director.openstack.org
  names:
    kind: OpenStackMACAddress
    listKind: OpenStackMACAddressList
    plural: openstackmacaddresses
    singular: openstackmacaddress
    shortNames:
      - osmacaddress
      - osmacaddresses
      - osmacaddr
      - osmacaddrs
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Reserved MACs
          jsonPath: .status.reservedMACCount
          type: integer
        - name: Status
          jsonPath: .status.currentState
          type: string
      schema:
        openAPIV3Schema:
          type: object
          description: The ledger of hosts' MAC addresses. An OpenStackNetConfig keeps one under its own name.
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
                - physNetworks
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
                  description: The physical networks on which each host has an address.
                  minItems: 1
                roleReservations:
                  type: object
                  additionalProperties:
                    type: object
                    required:
                      - reservations
                    properties:
                      reservations:
                        type: object
                        additionalProperties:
                          type: object
                          required:
                            - reservations
                          properties:
                            reservations:
                              type: object
                              additionalProperties:
                                type: string
                              description: The MAC address on each physical network.
                            deleted:
                              type: boolean
                              description: The host is gone or marked for deletion, and its addresses are kept for it.
                        description: The role's hosts.
                  description: The ledger, by role.
                  x-kubernetes-map-type: atomic
                  default: {}
            status:
              type: object
              properties:
                macReservations:
                  type: object
                  additionalProperties:
                    type: object
                    required:
                      - reservations
                    properties:
                      reservations:
                        type: object
                        additionalProperties:
                          type: string
                        description: The MAC address on each physical network.
                      deleted:
                        type: boolean
                        description: The host is gone or marked for deletion, and its addresses are kept for it.
                  description: The ledger, by host.
                  x-kubernetes-map-type: atomic
                reservedMACCount:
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
