# Written by `npm run generate`. Change the source, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackprovisionservers.osp-director.openstack.org
spec:
  group: osp-director.openstack.org
  names:
    kind: OpenStackProvisionServer
    listKind: OpenStackProvisionServerList
    plural: openstackprovisionservers
    singular: openstackprovisionserver
    shortNames:
      - osprovserver
      - osprovservers
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Status
          jsonPath: .status.provisioningStatus.state
          type: string
        - name: Reason
          jsonPath: .status.provisioningStatus.reason
          type: string
      schema:
        openAPIV3Schema:
          type: object
          description: Downloads a disk image, and serves it to the machines on the provisioning network.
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
                - baseImageUrl
                - port
              properties:
                baseImageUrl:
                  type: string
                  description: Where the image comes from. One whose name ends in `.gz` or `.xz` is unpacked.
                port:
                  type: integer
                  description: The port of the node on which the image is served, from 1024 to 65535.
                interface:
                  type: string
                  description: The node's interface on the provisioning network. The default is the one in OpenShift's Provisioning object, or else the one with the node's own address.
                nodeSelector:
                  type: object
                  additionalProperties:
                    type: string
                  description: The labels of the nodes that have that interface.
                caConfigMap:
                  type: string
                  description: A ConfigMap whose `ca.crt` is trusted for the download, beside the public CAs.
                agentImageUrl:
                  type: string
                  description: The image of the original's address finder. Plinth does not use it.
                apacheImageUrl:
                  type: string
                  description: The image of the original's web server. Plinth does not use it.
                downloaderImageUrl:
                  type: string
                  description: The image of the original's downloader. Plinth does not use it.
            status:
              type: object
              properties:
                localImageUrl:
                  type: string
                  description: Where the machines fetch the image. It is set only while the image is served.
                localImageChecksum:
                  type: string
                  description: The SHA-256 of the image at that URL, in hex.
                provisionIp:
                  type: string
                  description: The address in that URL.
                provisioningStatus:
                  type: object
                  properties:
                    state:
                      type: string
                      description: The type of the true state condition.
                    reason:
                      type: string
                      description: That condition's message.
                  description: The state, in short.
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
