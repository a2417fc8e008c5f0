# Written by `npm run generate`. Change the source, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackclients.osp-director.openstack.org
spec:
  group: osp-director.openstack.org
  names:
    kind: OpenStackClient
    listKind: OpenStackClientList
    plural: openstackclients
    singular: openstackclient
    shortNames:
      - osclient
      - osclients
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          description: A pod on the cloud's networks, from which it is administered.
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
              properties:
                imageURL:
                  type: string
                  description: The image of the pod.
                cloudName:
                  type: string
                  description: The value of `OS_CLOUD` in the pod.
                networks:
                  type: array
                  items:
                    type: string
                  description: The subnets on which each host gets an address.
                  minItems: 1
                  default:
                    - ctlplane
                    - external
                storageClass:
                  type: string
                  description: The storage class of the pod's volumes.
                runUID:
                  type: integer
                  description: The user that the pod runs as.
                  default: 42401
                runGID:
                  type: integer
                  description: The group that the pod runs as.
                  default: 42401
                deploymentSSHSecret:
                  type: string
                  description: The Secret with the SSH keys of the user `cloud-admin`.
                domainName:
                  type: string
                  description: The DNS domain of the hosts.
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
                netStatus:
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
                  description: The pod, by hostname. An entry is a request for addresses, and removing it frees them.
                  x-kubernetes-map-type: atomic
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
