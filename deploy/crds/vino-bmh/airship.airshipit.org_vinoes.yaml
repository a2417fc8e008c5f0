# Written by `npm run generate`. Change the source, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: vinoes.airship.airshipit.org
spec:
  group: airship.airshipit.org
  names:
    kind: Vino
    listKind: VinoList
    plural: vinoes
    singular: vino
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          jsonPath: .status.conditions[?(@.type=="Ready")].status
          type: string
        - name: Message
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          type: string
      schema:
        openAPIV3Schema:
          type: object
          description: Virtual machines on Kubernetes nodes, each registered with metal3 as a BareMetalHost.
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
                - bmcCredentials
              properties:
                bmcCredentials:
                  type: object
                  required:
                    - username
                  properties:
                    username:
                      type: string
                      description: The user.
                    password:
                      type: string
                      description: The password. A Vino without one waits for it, and changes nothing.
                  description: What metal3 gives to Redfish.
                nodeSelector:
                  type: object
                  required:
                    - matchLabels
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Labels that a node must have.
                  description: The nodes that run VMs. Without it, the DaemonSet template's selector stands.
                networks:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: What interfaces call the network.
                      subnet:
                        type: string
                        description: A CIDR. It may have host bits set.
                      type:
                        type: string
                        description: For templates and the builder.
                      dns_servers:
                        type: array
                        items:
                          type: string
                        description: For templates and the builder.
                      routes:
                        type: array
                        items:
                          type: object
                          properties:
                            network:
                              type: string
                              description: The destination.
                            netmask:
                              type: string
                              description: The destination's mask.
                            gateway:
                              type: string
                              description: An address, or `$vinobridge` or `$vino.nodebridgegw` for that of the node's bridge.
                        description: For templates and the builder.
                      staticAllocationStart:
                        type: string
                        description: The first address for VMs and for the nodes' bridges.
                      staticAllocationStop:
                        type: string
                        description: The last such address.
                      allocationStart:
                        type: string
                        description: The first address for VMs, where no bridge needs one. `staticAllocationStart` wins over it.
                      allocationStop:
                        type: string
                        description: The last such address.
                      dhcpAllocationStart:
                        type: string
                        description: The first address of the IPv4 range from which each node gets a slice for DHCP.
                      dhcpAllocationStop:
                        type: string
                        description: The last address of that range.
                      instanceSubnetBitStep:
                        type: integer
                        description: A slice has 2 to this power addresses. 0 or absent means 4.
                      macPrefix:
                        type: string
                        description: The first MAC address, in full. By default that of the IPPool, or `02:00:00:00:00:00`.
                      physicalInterface:
                        type: string
                        description: The node's interface that the builder joins to the bridge.
                      libvirtTemplate:
                        type: string
                        description: Which of the builder's network templates to use.
                      bridgeName:
                        type: string
                        description: The bridge that the builder makes.
                  description: The VMs' networks.
                nodes:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The start of its VMs' names, and the builder's flavour for them.
                      count:
                        type: integer
                        description: How many such VMs each node runs.
                      networkInterfaces:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              description: The interface's name.
                            type:
                              type: string
                              description: For templates and the builder.
                            network:
                              type: string
                              description: The name of one of `spec.networks`.
                            mtu:
                              type: integer
                              description: For templates and the builder.
                            options:
                              type: object
                              additionalProperties:
                                type: string
                              description: For templates and the builder.
                        description: Each gets an IP and a MAC address.
                      bootInterfaceName:
                        type: string
                        description: The interface whose MAC address the host boots from. By default, the first.
                      networkDataTemplate:
                        type: object
                        properties:
                          name:
                            type: string
                            description: Its name.
                          namespace:
                            type: string
                            description: Its namespace. By default, the Vino's.
                        description: The Secret whose `template` renders each host's network data. Without it, hosts have none.
                      rootDeviceName:
                        type: string
                        description: The disk for the operating system. By default `/dev/vda`, or none with `vmBridge`.
                      enableVNC:
                        type: boolean
                        description: Gives the VMs a VNC console. Its password is the BMC password, which then shows in the annotation on the node.
                      labels:
                        type: object
                        properties:
                          vmFlavor:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels for the hosts. They win over the node's.
                      bmhLabels:
                        type: object
                        additionalProperties:
                          type: string
                        description: Labels for the hosts. They win over `labels.vmFlavor`.
                      libvirtTemplate:
                        type: object
                        properties:
                          name:
                            type: string
                            description: Its name.
                          namespace:
                            type: string
                            description: Its namespace. By default, the Vino's.
                        description: For templates.
                      diskDrives:
                        description: "For templates: one `{name, type, path, options: {sizeGb, sparse}}`, or a list of them."
                        x-kubernetes-preserve-unknown-fields: true
                  description: The sets of VMs that each node runs.
                nodeLabelKeysToCopy:
                  type: array
                  items:
                    type: string
                  description: Labels that hosts take from their node.
                configuration:
                  type: object
                  properties:
                    cpuExclude:
                      type: string
                      description: The node's CPUs that VMs may not use, such as `0-1`.
                    redfishCredentialSecret:
                      type: object
                      properties: {}
                      description: Accepted and ignored.
                      x-kubernetes-preserve-unknown-fields: true
                  description: For the builder.
                daemonSetOptions:
                  type: object
                  properties:
                    namespacedName:
                      type: object
                      properties:
                        name:
                          type: string
                          description: Its name.
                        namespace:
                          type: string
                          description: Its namespace. By default, the Vino's.
                      description: The ConfigMap whose `template` is the DaemonSet. By default `vino-daemonset-template` in the runtime namespace.
                    libvirtImage:
                      type: string
                      description: The image of the `libvirt` container, if the template lets a Vino choose, as the default one does.
                    sushyImage:
                      type: string
                      description: The image of the `sushy` container, if the template lets a Vino choose, as the default one does.
                    vinoBuilderImage:
                      type: string
                      description: The image of the `vino-builder` container, if the template lets a Vino choose, as the default one does.
                    nodeAnnotatorImage:
                      type: string
                      description: The image of the `labeler` container, if the template lets a Vino choose, as the default one does.
                vmBridge:
                  type: string
                  description: The bridge that exists on each node. It marks a Vino of the first generation.
                pxeBootImageHost:
                  type: string
                  description: "For the builder: where VMs fetch their boot image."
                pxeBootImageHostPort:
                  type: integer
                  description: That server's port.
            status:
              type: object
              properties:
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
                        description: What the condition is about.
                      status:
                        type: string
                        description: "`True` or `False`."
                      reason:
                        type: string
                        description: "`Progressing`, `ReconciliationSucceeded` or `ReconciliationFailed`. `Reconciling` and `Stalled` have the reason of the first cause."
                      message:
                        type: string
                        description: The cause, and what to do next.
                      observedGeneration:
                        type: integer
                        description: The generation that the condition describes.
                        format: int64
                      lastTransitionTime:
                        type: string
                        description: When the status last changed.
                        format: date-time
                  description: "`ConfigMapReady` (with `vmBridge`), `DaemonSetReady`, `BMHReady`, `Ready`, and `Reconciling` or `Stalled` while true."
                nodes:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - images
                      - vms
                    properties:
                      name:
                        type: string
                        description: The node.
                      images:
                        type: object
                        additionalProperties:
                          type: string
                        description: The image of each container.
                      vms:
                        type: array
                        items:
                          type: string
                        description: The VMs that the pod has defined.
                      restartNeeded:
                        type: boolean
                        description: The pod lacks a VM or the current credentials until it is deleted.
                  description: What the pod on each node runs, which may be older than the spec.
                configMapRef:
                  type: object
                  properties: {}
                  description: Never set.
                  x-kubernetes-preserve-unknown-fields: true
