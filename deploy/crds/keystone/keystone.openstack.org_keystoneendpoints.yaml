# Written by `npm run generate`. Change the source, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: keystoneendpoints.keystone.openstack.org
spec:
  group: keystone.openstack.org
  names:
    kind: KeystoneEndpoint
    listKind: KeystoneEndpointList
    plural: keystoneendpoints
    singular: keystoneendpoint
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Status
          jsonPath: .status.conditions[0].status
          type: string
        - name: Message
          jsonPath: .status.conditions[0].message
          type: string
      schema:
        openAPIV3Schema:
          type: object
          description: The URLs of a service in Keystone's catalog.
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
                - serviceName
                - endpoints
              properties:
                serviceName:
                  type: string
                  description: The name of the KeystoneService object.
                endpoints:
                  type: object
                  additionalProperties:
                    type: string
                  description: The URL of each interface.
                  maxProperties: 8
                  x-kubernetes-validations:
                    - rule: self.all(key, key in ["admin","internal","public"])
                      message: the only keys are admin, internal and public
            status:
              type: object
              properties:
                serviceID:
                  type: string
                  description: The service's id in the catalog.
                endpointIDs:
                  type: object
                  additionalProperties:
                    type: string
                  description: The id of each interface's endpoint.
                endpoints:
                  type: array
                  items:
                    type: object
                    required:
                      - interface
                      - url
                      - id
                    properties:
                      interface:
                        type: string
                        description: The interface.
                      url:
                        type: string
                        description: Its URL.
                      id:
                        type: string
                        description: Its id.
                  description: The endpoints as registered.
                formerIDs:
                  type: array
                  items:
                    type: string
                    description: An id in the catalog.
                  description: Its endpoints of a former region or service. They stay until they are let go.
                unmanagedIDs:
                  type: array
                  items:
                    type: string
                    description: An id in the catalog.
                  description: The entries that someone else made. They are used as they are, and never changed or deleted.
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
                        description: The step.
                      status:
                        type: string
                        description: "`True`, `False`, or `Unknown` for a step that was not reached."
                      reason:
                        type: string
                        description: "`Init`, `Requested`, `Error` or `Ready`. `Reconciling` and `Stalled` name the cause instead."
                      severity:
                        type: string
                        description: "While false: `Info` for a wait, and `Warning` for an error."
                      message:
                        type: string
                        description: The cause, and what to do next.
                      lastTransitionTime:
                        type: string
                        description: When the condition last changed.
                        format: date-time
                  description: "`Ready` first, which copies the worst of the others; then one per step, and `Reconciling` or `Stalled` while true."
