# Written by `npm run generate`. Change the source, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackcontrolplanes.osp-director.openstack.org
spec:
  group: osp-director.openstack.org
  names:
    kind: OpenStackControlPlane
    listKind: OpenStackControlPlaneList
    plural: openstackcontrolplanes
    singular: openstackcontrolplane
    shortNames:
      - osctlplane
      - osctlplanes
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: false
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: VMSets Desired
          jsonPath: .status.provisioningStatus.desiredCount
          type: integer
        - name: VMSets Ready
          jsonPath: .status.provisioningStatus.readyCount
          type: integer
        - name: Client Ready
          jsonPath: .status.provisioningStatus.clientReady
          type: boolean
        - name: Status
          jsonPath: .status.provisioningStatus.state
          type: string
        - name: Reason
          jsonPath: .status.provisioningStatus.reason
          type: string
      schema:
        openAPIV3Schema:
          type: object
          description: "A cloud's virtual control plane: its roles, virtual IPs, passwords and client."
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
                - virtualMachineRoles
              properties:
                virtualMachineRoles:
                  type: object
                  additionalProperties:
                    type: object
                    required:
                      - roleCount
                      - roleName
                      - cores
                      - memory
                    properties:
                      roleCount:
                        type: integer
                        description: How many VMs to keep.
                        minimum: 0
                      isTripleoRole:
                        type: boolean
                        description: Whether TripleO deploys onto the VMs.
                        default: true
                      roleName:
                        type: string
                        description: The role, unique in the namespace. Hosts are named `<lower-cased role>-<n>`.
                        minLength: 1
                        maxLength: 63
                        x-kubernetes-validations:
                          - rule: self.matches('^[A-Za-z0-9][A-Za-z0-9-]{0,58}$')
                            message: must be at most 59 letters, digits and hyphens, since it starts the hostnames
                      cores:
                        type: integer
                        description: The CPU cores of each VM.
                        format: int32
                      memory:
                        type: integer
                        description: The memory of each VM, in Gi.
                        format: int32
                      ctlplaneInterface:
                        type: string
                        description: The interface on the control plane network, as the guest names it.
                        default: enp2s0
                      networks:
                        type: array
                        items:
                          type: string
                        description: The subnets on which each host gets an address.
                        minItems: 1
                        default:
                          - ctlplane
                          - external
                          - internalapi
                          - tenant
                          - storage
                          - storagemgmt
                      rootDisk:
                        type: object
                        required:
                          - diskSize
                        properties:
                          name:
                            type: string
                            description: The name of an additional disk.
                            maxLength: 63
                          diskSize:
                            type: integer
                            description: The size of the disk, in Gi.
                            format: int32
                          baseImageVolumeName:
                            type: string
                            description: The PersistentVolumeClaim to copy the disk from.
                            maxLength: 253
                          storageClass:
                            type: string
                            description: The disk's storage class. Absent means the cluster's default.
                            maxLength: 253
                          storageAccessMode:
                            type: string
                            enum:
                              - ReadWriteOnce
                              - ReadWriteMany
                            description: The disk's access mode.
                            default: ReadWriteMany
                          storageVolumeMode:
                            type: string
                            enum:
                              - Block
                              - Filesystem
                            description: The disk's volume mode.
                            default: Filesystem
                          dedicatedIOThread:
                            type: boolean
                            description: Give the disk an I/O thread of its own.
                            default: false
                        description: The boot disk. Without it, the five flat disk fields describe that disk.
                      diskSize:
                        type: integer
                        description: The size of the disk, in Gi.
                        format: int32
                      baseImageVolumeName:
                        type: string
                        description: The PersistentVolumeClaim to copy the disk from.
                        maxLength: 253
                      storageClass:
                        type: string
                        description: The disk's storage class. Absent means the cluster's default.
                        maxLength: 253
                      storageAccessMode:
                        type: string
                        enum:
                          - ReadWriteOnce
                          - ReadWriteMany
                        description: The disk's access mode. Absent means ReadWriteMany.
                      storageVolumeMode:
                        type: string
                        enum:
                          - Block
                          - Filesystem
                        description: The disk's volume mode. Absent means Filesystem.
                      additionalDisks:
                        type: array
                        items:
                          type: object
                          required:
                            - diskSize
                          properties:
                            name:
                              type: string
                              description: The name of an additional disk.
                              maxLength: 63
                            diskSize:
                              type: integer
                              description: The size of the disk, in Gi.
                              format: int32
                            baseImageVolumeName:
                              type: string
                              description: The PersistentVolumeClaim to copy the disk from.
                              maxLength: 253
                            storageClass:
                              type: string
                              description: The disk's storage class. Absent means the cluster's default.
                              maxLength: 253
                            storageAccessMode:
                              type: string
                              enum:
                                - ReadWriteOnce
                                - ReadWriteMany
                              description: The disk's access mode.
                              default: ReadWriteMany
                            storageVolumeMode:
                              type: string
                              enum:
                                - Block
                                - Filesystem
                              description: The disk's volume mode.
                              default: Filesystem
                            dedicatedIOThread:
                              type: boolean
                              description: Give the disk an I/O thread of its own.
                              default: false
                        description: Blank disks beside the root disk.
                        maxItems: 32
                        x-kubernetes-validations:
                          - rule: self.all(d, has(d.name) && d.name != 'rootdisk' && d.name.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'))
                            message: each disk needs a name of lower-case letters, digits and hyphens, other than rootdisk
                          - rule: self.all(d, !has(d.name) || self.exists_one(e, has(e.name) && e.name == d.name))
                            message: disk names must differ
                          - rule: self.all(d, oldSelf.all(e, !has(d.name) || !has(e.name) || d.name != e.name || (d.diskSize == e.diskSize && [d.?storageClass.orValue('')] == [e.?storageClass.orValue('')] && d.storageAccessMode == e.storageAccessMode && d.storageVolumeMode == e.storageVolumeMode)))
                            message: a disk's size, class and modes cannot be changed
                      ioThreadsPolicy:
                        type: string
                        enum:
                          - auto
                          - shared
                        description: KubeVirt's policy for I/O threads.
                      blockMultiQueue:
                        type: boolean
                        description: Give each disk one queue per core.
                        default: false
                      nodeSelector:
                        type: object
                        additionalProperties:
                          type: string
                        description: The labels of the nodes that may run the VMs.
                      evictionStrategy:
                        type: string
                        enum:
                          - None
                          - LiveMigrate
                        description: What happens to a VM when its node is drained.
                      runStrategy:
                        type: string
                        enum:
                          - Always
                          - Halted
                          - Manual
                          - RerunOnFailure
                        description: KubeVirt's run strategy.
                        default: Manual
                    x-kubernetes-validations:
                      - rule: "(has(self.rootDisk) ? self.rootDisk.?diskSize : self.?diskSize).orValue(0) > 0 && (has(self.rootDisk) ? self.rootDisk.?baseImageVolumeName : self.?baseImageVolumeName).orValue('') != ''"
                        message: the root disk needs a diskSize and a baseImageVolumeName
                      - rule: "(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?diskSize : oldSelf.?diskSize).orValue(0) == 0 || [(has(self.rootDisk) ? self.rootDisk.?diskSize : self.?diskSize).orValue(0)] == [(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?diskSize : oldSelf.?diskSize).orValue(0)]"
                        message: the root disk's diskSize cannot be changed
                      - rule: "(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?diskSize : oldSelf.?diskSize).orValue(0) == 0 || [(has(self.rootDisk) ? self.rootDisk.?baseImageVolumeName : self.?baseImageVolumeName).orValue('')] == [(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?baseImageVolumeName : oldSelf.?baseImageVolumeName).orValue('')]"
                        message: the root disk's baseImageVolumeName cannot be changed
                      - rule: "(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?diskSize : oldSelf.?diskSize).orValue(0) == 0 || [(has(self.rootDisk) ? self.rootDisk.?storageClass : self.?storageClass).orValue('')] == [(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?storageClass : oldSelf.?storageClass).orValue('')]"
                        message: the root disk's storageClass cannot be changed
                      - rule: "(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?diskSize : oldSelf.?diskSize).orValue(0) == 0 || [(has(self.rootDisk) ? self.rootDisk.?storageAccessMode : self.?storageAccessMode).orValue('ReadWriteMany')] == [(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?storageAccessMode : oldSelf.?storageAccessMode).orValue('ReadWriteMany')]"
                        message: the root disk's storageAccessMode cannot be changed
                      - rule: "(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?diskSize : oldSelf.?diskSize).orValue(0) == 0 || [(has(self.rootDisk) ? self.rootDisk.?storageVolumeMode : self.?storageVolumeMode).orValue('Filesystem')] == [(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?storageVolumeMode : oldSelf.?storageVolumeMode).orValue('Filesystem')]"
                        message: the root disk's storageVolumeMode cannot be changed
                      - rule: "(!has(self.additionalDisks) || self.additionalDisks.all(d, !has(d.name) || size(self.roleName) + size(d.name) + (self.roleCount > 100 ? 3 : self.roleCount > 10 ? 2 : 1) <= 56)) || (oldSelf.hasValue() && !(!has(oldSelf.value().additionalDisks) || oldSelf.value().additionalDisks.all(d, !has(d.name) || size(oldSelf.value().roleName) + size(d.name) + (oldSelf.value().roleCount > 100 ? 3 : oldSelf.value().roleCount > 10 ? 2 : 1) <= 56)))"
                        message: roleName, a VM's number and a disk's name may have 56 characters together, since KubeVirt takes no longer name
                        optionalOldSelf: true
                  description: The roles that run as VMs.
                  maxProperties: 32
                  x-kubernetes-validations:
                    - rule: self.all(a, self.exists_one(b, self[a].roleName.lowerAscii() == self[b].roleName.lowerAscii()))
                      message: role names must differ, ignoring case
                openStackRelease:
                  type: string
                  enum:
                    - train
                    - wallaby
                    - "16.2"
                    - "17.0"
                    - "17.1"
                  description: The OpenStack release.
                additionalServiceVIPs:
                  type: object
                  additionalProperties:
                    type: string
                  description: The subnet of each service with a virtual IP of its own. From release 17, absent means Redis and OVNDBs on `internal_api`.
                openStackClientImageURL:
                  type: string
                  description: The image of the client pod.
                openStackClientStorageClass:
                  type: string
                  description: The storage class of the client's volumes.
                openStackClientNetworks:
                  type: array
                  items:
                    type: string
                  description: The subnets of the client pod.
                  default:
                    - ctlplane
                    - external
                passwordSecret:
                  type: string
                  description: The Secret whose `NodeRootPassword` becomes root's password.
                enableFencing:
                  type: boolean
                  description: Stored for other controllers.
                domainName:
                  type: string
                  description: The DNS domain of the hosts.
                  maxLength: 253
                  x-kubernetes-validations:
                    - rule: self == '' || self.matches('^[^.]+([.][^.]+)+[.]?$')
                      message: domainName needs two or more labels
                idmSecret:
                  type: string
                  description: The Secret with the credentials to enrol the client in IdM.
                caConfigMap:
                  type: string
                  description: The ConfigMap with CA certificates for the client to trust.
                gitSecret:
                  type: string
                  description: The Secret with the URL and SSH key of the configuration repository.
                dnsServers:
                  type: array
                  items:
                    type: string
                  description: The DNS servers of the hosts.
                dnsSearchDomains:
                  type: array
                  items:
                    type: string
                  description: The DNS search domains of the hosts.
            status:
              type: object
              properties:
                vipStatus:
                  type: object
                  additionalProperties:
                    type: object
                    required:
                      - hostname
                    properties:
                      hostname:
                        type: string
                        description: The name of the host.
                      hostRef:
                        type: string
                        description: The VM or BareMetalHost that plays the host.
                        default: unassigned
                      ipaddresses:
                        type: object
                        additionalProperties:
                          type: string
                        description: The address and prefix length on each subnet.
                      heldAddresses:
                        type: object
                        additionalProperties:
                          type: string
                        description: The addresses that its machine still has, where `ipaddresses` has another or none.
                      image:
                        type: string
                        description: The URL or the volume of the image that its machine was given.
                      sshKeys:
                        type: string
                        description: The fingerprints of the SSH keys that its machine was given.
                      provisioningState:
                        type: string
                        description: How far the host has come.
                      annotatedForDeletion:
                        type: boolean
                        description: The host is marked to go at the next scale-down.
                        default: false
                      userDataSecretName:
                        type: string
                        description: The Secret with its cloud-init user data.
                      networkDataSecretName:
                        type: string
                        description: The Secret with its cloud-init network data.
                      ctlplaneIP:
                        type: string
                        description: Its address on the control plane network.
                  description: The virtual IPs, by hostname. An entry is a request for addresses, and removing it frees them.
                  x-kubernetes-map-type: atomic
                ospVersion:
                  type: string
                  description: The release in effect.
                provisioningStatus:
                  type: object
                  properties:
                    state:
                      type: string
                      description: The type of the true state condition.
                    reason:
                      type: string
                      description: That condition's message.
                    desiredCount:
                      type: integer
                      description: How many roles there are.
                    readyCount:
                      type: integer
                      description: How many of them are ready.
                    clientReady:
                      type: boolean
                      description: The client pod is running.
                  description: How far the control plane has come.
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
            - rule: "[self.spec.?domainName.orValue('')] == [oldSelf.spec.?domainName.orValue('')] || (!has(oldSelf.spec.domainName) && oldSelf.?status.provisioningStatus.state.orValue('') == 'Error')"
              message: domainName cannot be changed
              fieldPath: .spec.domainName
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.provisioningStatus) || !has(oldSelf.status.provisioningStatus.state) || !(oldSelf.status.provisioningStatus.state in ['Provisioning', 'Provisioned']) || self.spec.virtualMachineRoles.all(key, !(key in oldSelf.spec.virtualMachineRoles) || oldSelf.spec.virtualMachineRoles[key].roleCount == 0 || oldSelf.spec.virtualMachineRoles[key].roleName.lowerAscii() == self.spec.virtualMachineRoles[key].roleName.lowerAscii())"
              message: the roleName of a role that has VMs cannot be changed; add another role, and then remove this one
              fieldPath: .spec.virtualMachineRoles
    - name: v1beta2
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: VMSets Desired
          jsonPath: .status.provisioningStatus.desiredCount
          type: integer
        - name: VMSets Ready
          jsonPath: .status.provisioningStatus.readyCount
          type: integer
        - name: Client Ready
          jsonPath: .status.provisioningStatus.clientReady
          type: boolean
        - name: Status
          jsonPath: .status.provisioningStatus.state
          type: string
        - name: Reason
          jsonPath: .status.provisioningStatus.reason
          type: string
      schema:
        openAPIV3Schema:
          type: object
          description: "A cloud's virtual control plane: its roles, virtual IPs, passwords and client."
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
                - virtualMachineRoles
              properties:
                virtualMachineRoles:
                  type: object
                  additionalProperties:
                    type: object
                    required:
                      - roleCount
                      - roleName
                      - cores
                      - memory
                    properties:
                      roleCount:
                        type: integer
                        description: How many VMs to keep.
                        minimum: 0
                      isTripleoRole:
                        type: boolean
                        description: Whether TripleO deploys onto the VMs.
                        default: true
                      roleName:
                        type: string
                        description: The role, unique in the namespace. Hosts are named `<lower-cased role>-<n>`.
                        minLength: 1
                        maxLength: 63
                        x-kubernetes-validations:
                          - rule: self.matches('^[A-Za-z0-9][A-Za-z0-9-]{0,58}$')
                            message: must be at most 59 letters, digits and hyphens, since it starts the hostnames
                      cores:
                        type: integer
                        description: The CPU cores of each VM.
                        format: int32
                      memory:
                        type: integer
                        description: The memory of each VM, in Gi.
                        format: int32
                      ctlplaneInterface:
                        type: string
                        description: The interface on the control plane network, as the guest names it.
                        default: enp2s0
                      networks:
                        type: array
                        items:
                          type: string
                        description: The subnets on which each host gets an address.
                        minItems: 1
                        default:
                          - ctlplane
                          - external
                          - internalapi
                          - tenant
                          - storage
                          - storagemgmt
                      rootDisk:
                        type: object
                        required:
                          - diskSize
                        properties:
                          name:
                            type: string
                            description: The name of an additional disk.
                            maxLength: 63
                          diskSize:
                            type: integer
                            description: The size of the disk, in Gi.
                            format: int32
                          baseImageVolumeName:
                            type: string
                            description: The PersistentVolumeClaim to copy the disk from.
                            maxLength: 253
                          storageClass:
                            type: string
                            description: The disk's storage class. Absent means the cluster's default.
                            maxLength: 253
                          storageAccessMode:
                            type: string
                            enum:
                              - ReadWriteOnce
                              - ReadWriteMany
                            description: The disk's access mode.
                            default: ReadWriteMany
                          storageVolumeMode:
                            type: string
                            enum:
                              - Block
                              - Filesystem
                            description: The disk's volume mode.
                            default: Filesystem
                          dedicatedIOThread:
                            type: boolean
                            description: Give the disk an I/O thread of its own.
                            default: false
                        description: The boot disk. Without it, the five flat disk fields describe that disk.
                      diskSize:
                        type: integer
                        description: The size of the disk, in Gi.
                        format: int32
                      baseImageVolumeName:
                        type: string
                        description: The PersistentVolumeClaim to copy the disk from.
                        maxLength: 253
                      storageClass:
                        type: string
                        description: The disk's storage class. Absent means the cluster's default.
                        maxLength: 253
                      storageAccessMode:
                        type: string
                        enum:
                          - ReadWriteOnce
                          - ReadWriteMany
                        description: The disk's access mode. Absent means ReadWriteMany.
                      storageVolumeMode:
                        type: string
                        enum:
                          - Block
                          - Filesystem
                        description: The disk's volume mode. Absent means Filesystem.
                      additionalDisks:
                        type: array
                        items:
                          type: object
                          required:
                            - diskSize
                          properties:
                            name:
                              type: string
                              description: The name of an additional disk.
                              maxLength: 63
                            diskSize:
                              type: integer
                              description: The size of the disk, in Gi.
                              format: int32
                            baseImageVolumeName:
                              type: string
                              description: The PersistentVolumeClaim to copy the disk from.
                              maxLength: 253
                            storageClass:
                              type: string
                              description: The disk's storage class. Absent means the cluster's default.
                              maxLength: 253
                            storageAccessMode:
                              type: string
                              enum:
                                - ReadWriteOnce
                                - ReadWriteMany
                              description: The disk's access mode.
                              default: ReadWriteMany
                            storageVolumeMode:
                              type: string
                              enum:
                                - Block
                                - Filesystem
                              description: The disk's volume mode.
                              default: Filesystem
                            dedicatedIOThread:
                              type: boolean
                              description: Give the disk an I/O thread of its own.
                              default: false
                        description: Blank disks beside the root disk.
                        maxItems: 32
                        x-kubernetes-validations:
                          - rule: self.all(d, has(d.name) && d.name != 'rootdisk' && d.name.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'))
                            message: each disk needs a name of lower-case letters, digits and hyphens, other than rootdisk
                          - rule: self.all(d, !has(d.name) || self.exists_one(e, has(e.name) && e.name == d.name))
                            message: disk names must differ
                          - rule: self.all(d, oldSelf.all(e, !has(d.name) || !has(e.name) || d.name != e.name || (d.diskSize == e.diskSize && [d.?storageClass.orValue('')] == [e.?storageClass.orValue('')] && d.storageAccessMode == e.storageAccessMode && d.storageVolumeMode == e.storageVolumeMode)))
                            message: a disk's size, class and modes cannot be changed
                      ioThreadsPolicy:
                        type: string
                        enum:
                          - auto
                          - shared
                        description: KubeVirt's policy for I/O threads.
                      blockMultiQueue:
                        type: boolean
                        description: Give each disk one queue per core.
                        default: false
                      nodeSelector:
                        type: object
                        additionalProperties:
                          type: string
                        description: The labels of the nodes that may run the VMs.
                      evictionStrategy:
                        type: string
                        enum:
                          - None
                          - LiveMigrate
                        description: What happens to a VM when its node is drained.
                      runStrategy:
                        type: string
                        enum:
                          - Always
                          - Halted
                          - Manual
                          - RerunOnFailure
                        description: KubeVirt's run strategy.
                        default: Manual
                    x-kubernetes-validations:
                      - rule: "(has(self.rootDisk) ? self.rootDisk.?diskSize : self.?diskSize).orValue(0) > 0 && (has(self.rootDisk) ? self.rootDisk.?baseImageVolumeName : self.?baseImageVolumeName).orValue('') != ''"
                        message: the root disk needs a diskSize and a baseImageVolumeName
                      - rule: "(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?diskSize : oldSelf.?diskSize).orValue(0) == 0 || [(has(self.rootDisk) ? self.rootDisk.?diskSize : self.?diskSize).orValue(0)] == [(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?diskSize : oldSelf.?diskSize).orValue(0)]"
                        message: the root disk's diskSize cannot be changed
                      - rule: "(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?diskSize : oldSelf.?diskSize).orValue(0) == 0 || [(has(self.rootDisk) ? self.rootDisk.?baseImageVolumeName : self.?baseImageVolumeName).orValue('')] == [(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?baseImageVolumeName : oldSelf.?baseImageVolumeName).orValue('')]"
                        message: the root disk's baseImageVolumeName cannot be changed
                      - rule: "(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?diskSize : oldSelf.?diskSize).orValue(0) == 0 || [(has(self.rootDisk) ? self.rootDisk.?storageClass : self.?storageClass).orValue('')] == [(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?storageClass : oldSelf.?storageClass).orValue('')]"
                        message: the root disk's storageClass cannot be changed
                      - rule: "(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?diskSize : oldSelf.?diskSize).orValue(0) == 0 || [(has(self.rootDisk) ? self.rootDisk.?storageAccessMode : self.?storageAccessMode).orValue('ReadWriteMany')] == [(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?storageAccessMode : oldSelf.?storageAccessMode).orValue('ReadWriteMany')]"
                        message: the root disk's storageAccessMode cannot be changed
                      - rule: "(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?diskSize : oldSelf.?diskSize).orValue(0) == 0 || [(has(self.rootDisk) ? self.rootDisk.?storageVolumeMode : self.?storageVolumeMode).orValue('Filesystem')] == [(has(oldSelf.rootDisk) ? oldSelf.rootDisk.?storageVolumeMode : oldSelf.?storageVolumeMode).orValue('Filesystem')]"
                        message: the root disk's storageVolumeMode cannot be changed
                      - rule: "(!has(self.additionalDisks) || self.additionalDisks.all(d, !has(d.name) || size(self.roleName) + size(d.name) + (self.roleCount > 100 ? 3 : self.roleCount > 10 ? 2 : 1) <= 56)) || (oldSelf.hasValue() && !(!has(oldSelf.value().additionalDisks) || oldSelf.value().additionalDisks.all(d, !has(d.name) || size(oldSelf.value().roleName) + size(d.name) + (oldSelf.value().roleCount > 100 ? 3 : oldSelf.value().roleCount > 10 ? 2 : 1) <= 56)))"
                        message: roleName, a VM's number and a disk's name may have 56 characters together, since KubeVirt takes no longer name
                        optionalOldSelf: true
                  description: The roles that run as VMs.
                  maxProperties: 32
                  x-kubernetes-validations:
                    - rule: self.all(a, self.exists_one(b, self[a].roleName.lowerAscii() == self[b].roleName.lowerAscii()))
                      message: role names must differ, ignoring case
                openStackRelease:
                  type: string
                  enum:
                    - train
                    - wallaby
                    - "16.2"
                    - "17.0"
                    - "17.1"
                  description: The OpenStack release.
                additionalServiceVIPs:
                  type: object
                  additionalProperties:
                    type: string
                  description: The subnet of each service with a virtual IP of its own. From release 17, absent means Redis and OVNDBs on `internal_api`.
                openStackClientImageURL:
                  type: string
                  description: The image of the client pod.
                openStackClientStorageClass:
                  type: string
                  description: The storage class of the client's volumes.
                openStackClientNetworks:
                  type: array
                  items:
                    type: string
                  description: The subnets of the client pod.
                  default:
                    - ctlplane
                    - external
                passwordSecret:
                  type: string
                  description: The Secret whose `NodeRootPassword` becomes root's password.
                enableFencing:
                  type: boolean
                  description: Stored for other controllers.
                domainName:
                  type: string
                  description: The DNS domain of the hosts.
                  maxLength: 253
                  x-kubernetes-validations:
                    - rule: self == '' || self.matches('^[^.]+([.][^.]+)+[.]?$')
                      message: domainName needs two or more labels
                idmSecret:
                  type: string
                  description: The Secret with the credentials to enrol the client in IdM.
                caConfigMap:
                  type: string
                  description: The ConfigMap with CA certificates for the client to trust.
                gitSecret:
                  type: string
                  description: The Secret with the URL and SSH key of the configuration repository.
                dnsServers:
                  type: array
                  items:
                    type: string
                  description: The DNS servers of the hosts.
                dnsSearchDomains:
                  type: array
                  items:
                    type: string
                  description: The DNS search domains of the hosts.
            status:
              type: object
              properties:
                vipStatus:
                  type: object
                  additionalProperties:
                    type: object
                    required:
                      - hostname
                    properties:
                      hostname:
                        type: string
                        description: The name of the host.
                      hostRef:
                        type: string
                        description: The VM or BareMetalHost that plays the host.
                        default: unassigned
                      ipaddresses:
                        type: object
                        additionalProperties:
                          type: string
                        description: The address and prefix length on each subnet.
                      heldAddresses:
                        type: object
                        additionalProperties:
                          type: string
                        description: The addresses that its machine still has, where `ipaddresses` has another or none.
                      image:
                        type: string
                        description: The URL or the volume of the image that its machine was given.
                      sshKeys:
                        type: string
                        description: The fingerprints of the SSH keys that its machine was given.
                      provisioningState:
                        type: string
                        description: How far the host has come.
                      annotatedForDeletion:
                        type: boolean
                        description: The host is marked to go at the next scale-down.
                        default: false
                      userDataSecretName:
                        type: string
                        description: The Secret with its cloud-init user data.
                      networkDataSecretName:
                        type: string
                        description: The Secret with its cloud-init network data.
                      ctlplaneIP:
                        type: string
                        description: Its address on the control plane network.
                  description: The virtual IPs, by hostname. An entry is a request for addresses, and removing it frees them.
                  x-kubernetes-map-type: atomic
                ospVersion:
                  type: string
                  description: The release in effect.
                provisioningStatus:
                  type: object
                  properties:
                    state:
                      type: string
                      description: The type of the true state condition.
                    reason:
                      type: string
                      description: That condition's message.
                    desiredCount:
                      type: integer
                      description: How many roles there are.
                    readyCount:
                      type: integer
                      description: How many of them are ready.
                    clientReady:
                      type: boolean
                      description: The client pod is running.
                  description: How far the control plane has come.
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
            - rule: "[self.spec.?domainName.orValue('')] == [oldSelf.spec.?domainName.orValue('')] || (!has(oldSelf.spec.domainName) && oldSelf.?status.provisioningStatus.state.orValue('') == 'Error')"
              message: domainName cannot be changed
              fieldPath: .spec.domainName
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.provisioningStatus) || !has(oldSelf.status.provisioningStatus.state) || !(oldSelf.status.provisioningStatus.state in ['Provisioning', 'Provisioned']) || self.spec.virtualMachineRoles.all(key, !(key in oldSelf.spec.virtualMachineRoles) || oldSelf.spec.virtualMachineRoles[key].roleCount == 0 || oldSelf.spec.virtualMachineRoles[key].roleName.lowerAscii() == self.spec.virtualMachineRoles[key].roleName.lowerAscii())"
              message: the roleName of a role that has VMs cannot be changed; add another role, and then remove this one
              fieldPath: .spec.virtualMachineRoles
