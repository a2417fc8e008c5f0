# Written by `npm run generate`. Change the source, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: hypervisors.plinth.internal
spec:
  group: plinth.internal
  names:
    kind: Hypervisor
    listKind: HypervisorList
    plural: hypervisors
    singular: hypervisor
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Vino
          jsonPath: .spec.vino
          type: string
        - name: Problem
          jsonPath: .status.causes[0].cause
          type: string
      schema:
        openAPIV3Schema:
          type: object
          description: The VMs and bridges of the node of the same name. vino-bmh writes the spec in its runtime namespace, and the node's agent writes the status.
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
                - vino
                - accelerator
                - excludedCpus
                - credentials
                - bridges
                - vms
                - removals
              properties:
                vino:
                  type: string
                  description: The Vino, as `namespace/name`. The agent of any other ignores this object.
                accelerator:
                  type: string
                  enum:
                    - kvm
                    - emulation
                  description: How the VMs run.
                excludedCpus:
                  type: array
                  items:
                    type: integer
                  description: The node's CPUs that VMs may not use.
                bootUrl:
                  type: string
                  description: The iPXE script that DHCP names.
                  pattern: ^http:\/\/[A-Za-z0-9.-]{1,253}:[0-9]{1,5}\/[A-Za-z0-9_./~-]*$
                credentials:
                  type: array
                  items:
                    type: object
                    required:
                      - salt
                      - hash
                    properties:
                      salt:
                        type: string
                        description: The salt.
                      hash:
                        type: string
                        description: The scrypt hash of `username:password`.
                  description: What Redfish accepts. The first is current, and metal3 may still use others.
                certificate:
                  type: string
                  description: A certificate for `status.publicKey` from the Vino's CA, in PEM.
                tlsSecret:
                  type: string
                  description: The Secret with the user's own certificate, which is served in its place.
                bridges:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - addresses
                      - dhcp
                    properties:
                      name:
                        type: string
                        description: Its name on the node.
                        pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,14}$
                      addresses:
                        type: array
                        items:
                          type: string
                          pattern: ^[0-9a-f.:]+/[0-9]+$
                        description: The node's addresses on it.
                      dhcp:
                        type: array
                        items:
                          type: object
                          required:
                            - start
                            - stop
                            - netmask
                            - dnsServers
                          properties:
                            start:
                              type: string
                              description: The first address.
                              pattern: ^[0-9a-f.:]+$
                            stop:
                              type: string
                              description: The last address.
                              pattern: ^[0-9a-f.:]+$
                            netmask:
                              type: string
                              description: The subnet's mask.
                              pattern: ^[0-9a-f.:]+$
                            dnsServers:
                              type: array
                              items:
                                type: string
                                pattern: ^[0-9a-f.:]+$
                              description: The IPv4 name servers.
                        description: The addresses that DHCP gives to the VMs.
                      existing:
                        type: boolean
                        description: Something else makes it, and the agent waits for it.
                      mac:
                        type: string
                        description: Its MAC address, if the agent makes it.
                        pattern: ^([0-9a-fA-F]{2}:){5}[0-9a-fA-F]{2}$
                      mtu:
                        type: integer
                        description: Its MTU, if the agent makes it.
                      uplink:
                        type: string
                        description: The node's interface that is joined to it.
                        pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,14}$
                  description: The bridges. One that is left out goes once no VM is on it.
                vms:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - cpus
                      - memoryMiB
                      - firmware
                      - disks
                      - interfaces
                    properties:
                      name:
                        type: string
                        description: Its name in libvirt and in Redfish.
                        pattern: ^[a-z0-9.-]*-[0-9]+$
                      cpus:
                        type: integer
                        description: Its virtual CPUs.
                        minimum: 1
                      memoryMiB:
                        type: integer
                        description: Its memory.
                        minimum: 1
                      firmware:
                        type: string
                        enum:
                          - uefi
                          - bios
                        description: The firmware of a new VM. A change of this field also reaches a VM that exists.
                      disks:
                        type: array
                        items:
                          type: object
                          required:
                            - name
                            - sizeGiB
                            - format
                            - sparse
                          properties:
                            name:
                              type: string
                              description: Its name, which the guest sees as its serial number.
                              pattern: ^[A-Za-z0-9][A-Za-z0-9_-]{0,19}$
                            sizeGiB:
                              type: integer
                              description: Its size.
                              minimum: 1
                            format:
                              type: string
                              enum:
                                - qcow2
                                - raw
                              description: The format of its file.
                            sparse:
                              type: boolean
                              description: Whether its file takes space only as it is written.
                        description: The root disk, and then any others.
                        minItems: 1
                      interfaces:
                        type: array
                        items:
                          type: object
                          required:
                            - mac
                            - bridge
                          properties:
                            mac:
                              type: string
                              description: Its MAC address.
                              pattern: ^([0-9a-fA-F]{2}:){5}[0-9a-fA-F]{2}$
                            bridge:
                              type: string
                              description: The bridge that it is on.
                              pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,14}$
                            boot:
                              type: boolean
                              description: The VM boots from the network through this one.
                        description: Its network interfaces, in order.
                      vnc:
                        type: boolean
                        description: It has a VNC console on the node's loopback address.
                      plainHttp:
                        type: boolean
                        description: Redfish also serves it without TLS, because its host has such an address.
                  description: The VMs. One that is left out stays as it is.
                removals:
                  type: array
                  items:
                    type: string
                  description: The UUIDs of the VMs to delete, with their disks.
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
                  description: The generation that the agent has acted on.
                  format: int64
                publicKey:
                  type: string
                  description: The key for TLS, in PEM. Its private part never leaves the node.
                vms:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - uuid
                      - firmware
                      - cpus
                      - memoryMiB
                      - defined
                    properties:
                      name:
                        type: string
                        description: Its name in libvirt and in Redfish.
                        pattern: ^[a-z0-9.-]*-[0-9]+$
                      uuid:
                        type: string
                        description: Its UUID. A VM that is made again has another.
                      firmware:
                        type: string
                        enum:
                          - uefi
                          - bios
                        description: The firmware that it starts with.
                      cpus:
                        type: integer
                        description: The virtual CPUs that it starts with.
                      memoryMiB:
                        type: integer
                        description: The memory that it starts with.
                      disks:
                        type: array
                        items:
                          type: object
                          required:
                            - name
                            - sizeGiB
                            - format
                            - sparse
                          properties:
                            name:
                              type: string
                              description: Its name, which the guest sees as its serial number.
                              pattern: ^[A-Za-z0-9][A-Za-z0-9_-]{0,19}$
                            sizeGiB:
                              type: integer
                              description: Its size.
                              minimum: 1
                            format:
                              type: string
                              enum:
                                - qcow2
                                - raw
                              description: The format of its file.
                            sparse:
                              type: boolean
                              description: Whether its file takes space only as it is written.
                        description: The disks that it starts with.
                      defined:
                        type: boolean
                        description: libvirt has it, with its disks.
                  description: The Vino's VMs on the node.
                bridges:
                  type: array
                  items:
                    type: string
                  description: The bridges that the agent has made or changed.
