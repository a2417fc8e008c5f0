# Written by `npm run generate`. Change the source, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ippools.airship.airshipit.org
spec:
  group: airship.airshipit.org
  names:
    kind: IPPool
    listKind: IPPoolList
    plural: ippools
    singular: ippool
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Subnet
          jsonPath: .spec.subnet
          type: string
        - name: Next MAC
          jsonPath: .spec.nextMAC
          type: string
      schema:
        openAPIV3Schema:
          type: object
          description: The ledger of one subnet, shared by all Vinos. vino-bmh makes and updates it in its runtime namespace.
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
                - subnet
                - ranges
                - allocatedIPs
              properties:
                subnet:
                  type: string
                  description: The subnet, as a CIDR.
                ranges:
                  type: array
                  items:
                    type: object
                    required:
                      - start
                      - stop
                    properties:
                      start:
                        type: string
                        description: The first address.
                      stop:
                        type: string
                        description: The last address.
                  description: The static ranges that Vinos have named.
                allocatedIPs:
                  type: array
                  items:
                    type: object
                    required:
                      - ip
                      - allocatedTo
                    properties:
                      ip:
                        type: string
                        description: The address.
                      allocatedTo:
                        type: string
                        description: "`<host>/<network>`, with `/<interface>` for a host's further interfaces there; or a node, for its bridge."
                      mac:
                        type: string
                        description: The MAC address that goes with it.
                      owner:
                        type: string
                        description: The Vino, as `namespace/name`, that frees this. Without one it is never freed.
                      interface:
                        type: string
                        description: The interface that has the address.
                  description: The addresses that are in use.
                macPrefix:
                  type: string
                  description: The first MAC address of the sequence.
                nextMAC:
                  type: string
                  description: Where the sequence goes on. It never goes back.
                allocatedRanges:
                  type: array
                  items:
                    type: object
                    required:
                      - start
                      - stop
                      - allocatedTo
                    properties:
                      start:
                        type: string
                        description: The first address.
                      stop:
                        type: string
                        description: The last address.
                      allocatedTo:
                        type: string
                        description: A node, or empty if the slice is free.
                      owner:
                        type: string
                        description: The Vino, as `namespace/name`, that frees this. Without one it is never freed.
                  description: The DHCP range, cut into a slice for each node.
            status:
              type: object
              properties: {}
