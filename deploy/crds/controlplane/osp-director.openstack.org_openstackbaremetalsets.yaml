# Written by `npm run generate`. Change the source, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackbaremetalsets.osp-director.openstack.org
spec:
  group: osp-director.openstack.org
  names:
    kind: OpenStackBaremetalSet
    listKind: OpenStackBaremetalSetList
    plural: openstackbaremetalsets
    singular: openstackbaremetalset
    shortNames:
      - osbmset
      - osbmsets
      - osbms
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Desired
          jsonPath: .spec.count
          type: integer
        - name: Ready
          jsonPath: .status.provisioningStatus.readyCount
          type: integer
        - name: Status
          jsonPath: .status.provisioningStatus.state
          type: string
        - name: Reason
          jsonPath: .status.provisioningStatus.reason
          type: string
      schema:
        openAPIV3Schema:
          type: object
          description: The bare-metal machines of one role.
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
                - networks
                - ctlplaneInterface
                - deploymentSSHSecret
              properties:
                roleName:
                  type: string
                  description: The role, unique in the namespace. Hosts are named `<lower-cased role>-<n>`.
                  minLength: 1
                  maxLength: 63
                  x-kubernetes-validations:
                    - rule: self.matches('^[A-Za-z0-9][A-Za-z0-9-]{0,58}$')
                      message: must be at most 59 letters, digits and hyphens, since it starts the hostnames
                count:
                  type: integer
                  description: How many machines to claim.
                  minimum: 0
                  default: 0
                networks:
                  type: array
                  items:
                    type: string
                  description: The subnets on which each host gets an address.
                  minItems: 1
                ctlplaneInterface:
                  type: string
                  description: The interface on the control plane network.
                baseImageUrl:
                  type: string
                  description: Where the machines fetch their image.
                baseImageChecksum:
                  type: string
                  description: The SHA-256 or SHA-512 of that image, in hex. Without it, the machines fetch `<baseImageUrl>.md5sum`.
                  pattern: ^([0-9a-fA-F]{64}){0,2}$
                provisionServerName:
                  type: string
                  description: The OpenStackProvisionServer that serves the image.
                bmhLabelSelector:
                  type: object
                  additionalProperties:
                    type: string
                  description: The labels of the BareMetalHosts that may be claimed.
                hardwareReqs:
                  type: object
                  properties:
                    cpuReqs:
                      type: object
                      properties:
                        arch:
                          type: string
                          enum:
                            - x86_64
                            - ppc64le
                          description: Their architecture.
                        countReq:
                          type: object
                          properties:
                            count:
                              type: integer
                              description: How many.
                              minimum: 1
                            exactMatch:
                              type: boolean
                              description: Ask for exactly this value, not for at least it.
                          description: Their number.
                        mhzReq:
                          type: object
                          properties:
                            mhz:
                              type: integer
                              description: The clock rate in MHz.
                              minimum: 1
                            exactMatch:
                              type: boolean
                              description: Ask for exactly this value, not for at least it.
                          description: Their speed.
                      description: Its processors.
                    memReqs:
                      type: object
                      properties:
                        gbReq:
                          type: object
                          properties:
                            gb:
                              type: integer
                              description: The size in GiB.
                              minimum: 1
                            exactMatch:
                              type: boolean
                              description: Ask for exactly this value, not for at least it.
                          description: How much.
                      description: Its memory.
                    diskReqs:
                      type: object
                      properties:
                        gbReq:
                          type: object
                          properties:
                            gb:
                              type: integer
                              description: The size in GiB.
                              minimum: 1
                            exactMatch:
                              type: boolean
                              description: Ask for exactly this value, not for at least it.
                          description: Its size.
                        ssdReq:
                          type: object
                          properties:
                            ssd:
                              type: boolean
                              description: It must be solid-state.
                            exactMatch:
                              type: boolean
                              description: With `ssd` false, it must be rotational.
                          description: Its type.
                      description: One of its disks.
                  description: The hardware that a machine must have.
                deploymentSSHSecret:
                  type: string
                  description: The Secret with the SSH keys of the user `cloud-admin`.
                passwordSecret:
                  type: string
                  description: The Secret whose `NodeRootPassword` becomes root's password.
                bootstrapDns:
                  type: array
                  items:
                    type: string
                  description: The DNS servers of the hosts.
                dnsSearchDomains:
                  type: array
                  items:
                    type: string
                  description: The DNS search domains of the hosts.
              x-kubernetes-validations:
                - rule: self.?baseImageUrl.orValue('') != '' || self.?provisionServerName.orValue('') != ''
                  message: baseImageUrl or provisionServerName must be set
                - rule: oldSelf.count == 0 || (has(self.bmhLabelSelector) == has(oldSelf.bmhLabelSelector) && (!has(self.bmhLabelSelector) || self.bmhLabelSelector == oldSelf.bmhLabelSelector))
                  message: bmhLabelSelector can be changed only while count is 0
                - rule: oldSelf.count == 0 || (has(self.hardwareReqs) == has(oldSelf.hardwareReqs) && (!has(self.hardwareReqs) || self.hardwareReqs == oldSelf.hardwareReqs))
                  message: hardwareReqs can be changed only while count is 0
            status:
              type: object
              properties:
                baremetalHosts:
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
                  description: The machines, by hostname. An entry is a request for addresses, and removing it frees them.
                  x-kubernetes-map-type: atomic
                provisioningStatus:
                  type: object
                  properties:
                    state:
                      type: string
                      description: The type of the true state condition.
                    reason:
                      type: string
                      description: That condition's message.
                    readyCount:
                      type: integer
                      description: How many hosts are ready.
                  description: How far the set has come.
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
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.baremetalHosts) || size(oldSelf.status.baremetalHosts) == 0 || self.spec.roleName.lowerAscii() == oldSelf.spec.roleName.lowerAscii() || [self.spec.roleName.lowerAscii()].all(role, oldSelf.status.baremetalHosts.exists(host, host.startsWith(role + '-') || host == role))"
              message: roleName cannot be changed while the set has hosts; remove them first, or add another set
              fieldPath: .spec.roleName
