# Written by `npm run generate`. Change the source, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackversions.core.openstack.org
spec:
  group: core.openstack.org
  names:
    kind: OpenStackVersion
    listKind: OpenStackVersionList
    plural: openstackversions
    singular: openstackversion
    shortNames:
      - osv
      - osvs
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Target Version
          jsonPath: .spec.targetVersion
          type: string
        - name: Available Version
          jsonPath: .status.availableVersion
          type: string
        - name: Deployed Version
          jsonPath: .status.deployedVersion
          type: string
      schema:
        openAPIV3Schema:
          type: object
          description: The images of the control plane that has the same name.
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
                - targetVersion
              properties:
                targetVersion:
                  type: string
                  description: The version to run.
                customContainerImages:
                  type: object
                  properties:
                    placementAPIImage:
                      type: string
                      description: The image of Placement.
                  description: Images to use in place of that version's.
                  x-kubernetes-preserve-unknown-fields: true
              x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              properties:
                availableVersion:
                  type: string
                  description: The newest version that can be the target.
                deployedVersion:
                  type: string
                  description: The last version that has run.
                containerImages:
                  type: object
                  properties:
                    placementAPIImage:
                      type: string
                      description: The image of Placement.
                  description: The images of the target version.
                  x-kubernetes-preserve-unknown-fields: true
                containerImageVersionDefaults:
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      placementAPIImage:
                        type: string
                        description: The image of Placement.
                    x-kubernetes-preserve-unknown-fields: true
                  description: The images of each version that has been available.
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
              x-kubernetes-preserve-unknown-fields: true
