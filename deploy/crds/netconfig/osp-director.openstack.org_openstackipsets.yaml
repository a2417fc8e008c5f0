# Written by `npm run generate`. Change the source, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackipsets.osp-director.openstack.org
spec:
  group: osp-director.openstack.org
  names:
    kind: OpenStackIPSet
    listKind: OpenStackIPSetList
    plural: openstackipsets
    singular: openstackipset
    shortNames:
      - osipset
      - osipsets
      - osips
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Desired
          jsonPath: .spec.hostCount
          type: integer
        - name: Reserved
          jsonPath: .status.reserved
          type: integer
        - name: Networks
          jsonPath: .status.networks
          type: integer
        - name: Status
          jsonPath: .status.conditions[?(@.status=="True")].type
          type: string
        - name: Reason
          jsonPath: .status.conditions[?(@.status=="True")].message
          type: string
      schema:
        openAPIV3Schema:
          type: object
          description: A request for hostnames and IP addresses, for hosts that no other kind describes.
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
                - roleName
              properties:
                roleName:
                  type: string
                  description: The role, unique in the namespace. Hosts are named `<lower-cased role>-<n>`.
                  maxLength: 63
                  pattern: ^[A-Za-z0-9_.-]{1,63}$
                hostCount:
                  type: integer
                  description: "How many hosts to keep. Lowering it removes none: see `deletedHosts`."
                  minimum: 0
                  maximum: 4096
                  default: 0
                networks:
                  type: array
                  items:
                    type: string
                    maxLength: 63
                  description: The subnets on which each host gets an address.
                  maxItems: 64
                  default:
                    - ctlplane
                vip:
                  type: boolean
                  description: The one host is a virtual IP, named without a number.
                  default: false
                serviceVIP:
                  type: boolean
                  description: The one host is a service's virtual IP, named without a number.
                  default: false
                addToPredictableIPs:
                  type: boolean
                  description: Whether TripleO is told this role's addresses.
                  default: true
                deletedHosts:
                  type: array
                  items:
                    type: string
                  description: Hosts to release. A name is not issued again while it is listed.
            status:
              type: object
              properties:
                hosts:
                  type: object
                  additionalProperties:
                    type: object
                    required:
                      - hostname
                      - hostRef
                    properties:
                      hostname:
                        type: string
                        description: The name of the host.
                      hostRef:
                        type: string
                        description: The same as `hostname`.
                        default: unassigned
                      ipaddresses:
                        type: object
                        additionalProperties:
                          type: string
                        description: The address and prefix length on each subnet.
                  description: The hosts of the set.
                  x-kubernetes-map-type: atomic
                reserved:
                  type: integer
                  description: How many hosts have all their addresses.
                networks:
                  type: integer
                  description: How many subnets the set asks for.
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
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.hosts) || size(oldSelf.status.hosts) == 0 || self.spec.roleName.lowerAscii() == oldSelf.spec.roleName.lowerAscii() || [self.spec.roleName.lowerAscii()].all(role, oldSelf.status.hosts.exists(host, host.startsWith(role + '-') || host == role))"
              message: roleName cannot be changed while the set has hosts; remove them first, or add another set
              fieldPath: .spec.roleName
