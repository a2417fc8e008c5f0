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
                        description: For templates.
                      dns_servers:
                        type: array
                        items:
                          type: string
                        description: For templates, and for DHCP.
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
                        description: For templates.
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
                        description: The node's interface to join to the bridge. The agent refuses one that the node uses.
                      libvirtTemplate:
                        type: string
                        description: For the original's builder. The agent ignores it.
                      bridgeName:
                        type: string
                        description: The network's bridge on each node. The agent's default is `vino-<name>`, with a digest for a long name.
                  description: The VMs' networks.
                nodes:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The start of its VMs' names, and their flavour in the ConfigMap `vino-flavors`.
                      count:
                        type: integer
                        description: How many such VMs each node runs.
                      cpus:
                        type: integer
                        description: The virtual CPUs of each VM. By default the flavour's, or 1.
                        minimum: 1
                        maximum: 255
                      memoryMiB:
                        type: integer
                        description: The memory of each VM. By default the flavour's, or 4096.
                        minimum: 128
                      diskGiB:
                        type: integer
                        description: The size of each VM's root disk. By default the flavour's, or 20.
                        minimum: 1
                      firmware:
                        type: string
                        enum:
                          - uefi
                          - bios
                        description: The firmware of each VM. By default `uefi`.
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
                              description: For templates.
                            network:
                              type: string
                              description: The name of one of `spec.networks`.
                            mtu:
                              type: integer
                              description: For templates. A bridge that the agent makes has the largest MTU of its interfaces, and at least 1500.
                            options:
                              type: object
                              additionalProperties:
                                type: string
                              description: For templates.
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
                        description: Gives the VMs a VNC console with the BMC password. The agent opens it on the node's loopback address. With a template, the password shows in the annotation on the node.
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
                        description: "Further disks: one `{name, type, path, options: {sizeGb, sparse}}`, or a list of them. The type is `qcow2` or `raw`, the name `root` means the root disk, and `path` is only for templates."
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
                accelerator:
                  type: string
                  enum:
                    - kvm
                    - emulation
                  description: How the agent runs the VMs. By default `kvm`. Emulation needs no hardware support, and is much slower.
                redfish:
                  type: object
                  properties:
                    virtualMedia:
                      type: boolean
                      description: New hosts boot from a virtual CD, and not from the network.
                    tlsSecret:
                      type: string
                      description: A TLS Secret in the runtime namespace, for all the nodes' addresses. By default the Vino's own CA signs a certificate for each node.
                    verifyCertificate:
                      type: boolean
                      description: Ironic checks the certificate, so it must have been given the CA.
                  description: How metal3 reaches the agent's Redfish service.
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
                      description: The ConfigMap whose `template` is the DaemonSet. By default `vino-daemonset-template` in the runtime namespace. A new Vino that has neither runs the agent.
                    tolerations:
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            type: string
                            description: The key of the taint.
                          operator:
                            type: string
                            description: "`Equal` or `Exists`."
                          value:
                            type: string
                            description: The value of the taint.
                          effect:
                            type: string
                            description: The effect of the taint.
                      description: For the agent's and libvirt's pods, as in a pod.
                    libvirtImage:
                      type: string
                      description: The image of the `libvirt` container, if the template lets a Vino choose. The agent ignores it.
                    sushyImage:
                      type: string
                      description: The image of the `sushy` container, if the template lets a Vino choose. The agent ignores it.
                    vinoBuilderImage:
                      type: string
                      description: The image of the `vino-builder` container, if the template lets a Vino choose. The agent ignores it.
                    nodeAnnotatorImage:
                      type: string
                      description: The image of the `labeler` container, if the template lets a Vino choose. The agent ignores it.
                vmBridge:
                  type: string
                  description: The bridge that exists on each node. It marks a Vino of the first generation.
                pxeBootImageHost:
                  type: string
                  description: The server of the iPXE script that DHCP names. By default the node's address.
                pxeBootImageHostPort:
                  type: integer
                  description: That server's port. By default 80.
                pxeBootImagePath:
                  type: string
                  description: The script's path, for the agent. By default `/dualboot.ipxe`.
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
