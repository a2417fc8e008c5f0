# Written by `npm run generate`. Change the source, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstacknetattachments.osp-director.openstack.org
spec:
  group: osp-director.openstack.org
  names:
    kind: OpenStackNetAttachment
    listKind: OpenStackNetAttachmentList
    plural: openstacknetattachments
    singular: openstacknetattachment
    shortNames:
      - osnetattachment
      - osnetsattachment
      - osnetatt
      - osnetsatt
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Status
          jsonPath: .status.currentState
          type: string
      schema:
        openAPIV3Schema:
          type: object
          description: A bridge or a set of SR-IOV functions on the nodes. An OpenStackNetConfig keeps one per attach configuration.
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
                - attachConfiguration
              properties:
                attachConfiguration:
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
            status:
              type: object
              properties:
                attachType:
                  type: string
                  description: "`bridge` or `sriov`."
                bridgeName:
                  type: string
                  description: The name of the bridge. Empty for SR-IOV, and while the bridge belongs to someone else.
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
