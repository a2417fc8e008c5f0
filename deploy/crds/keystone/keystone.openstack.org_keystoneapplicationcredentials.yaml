# Written by `npm run generate`. Change the source, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: keystoneapplicationcredentials.keystone.openstack.org
spec:
  group: keystone.openstack.org
  names:
    kind: KeystoneApplicationCredential
    listKind: KeystoneApplicationCredentialList
    plural: keystoneapplicationcredentials
    singular: keystoneapplicationcredential
    shortNames:
      - appcred
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: ACID
          jsonPath: .status.acID
          type: string
        - name: SecretName
          jsonPath: .status.secretName
          type: string
        - name: LastRotated
          jsonPath: .status.lastRotated
          type: string
        - name: RotationEligible
          jsonPath: .status.rotationEligibleAt
          type: string
        - name: Status
          jsonPath: .status.conditions[0].status
          type: string
        - name: Message
          jsonPath: .status.conditions[0].message
          type: string
      schema:
        openAPIV3Schema:
          type: object
          description: An application credential of a service's user, kept in a Secret and replaced before it expires.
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
                - userName
                - secret
                - passwordSelector
                - roles
              properties:
                userName:
                  type: string
                  description: The user, in the domain `Default`. The credential is for the project `service`.
                secret:
                  type: string
                  description: The Secret with the user's password.
                  minLength: 1
                passwordSelector:
                  type: string
                  description: The key of that password.
                  minLength: 1
                roles:
                  type: array
                  items:
                    type: string
                  description: The roles of the credential. The user must have each of them.
                  minItems: 1
                accessRules:
                  type: array
                  items:
                    type: object
                    required:
                      - service
                      - path
                      - method
                    properties:
                      service:
                        type: string
                        description: The type of the service, such as `placement`.
                        minLength: 1
                      path:
                        type: string
                        description: The path of the request, in which `*` and `**` are wildcards.
                        minLength: 1
                      method:
                        type: string
                        enum:
                          - GET
                          - HEAD
                          - POST
                          - PUT
                          - PATCH
                          - DELETE
                        description: The method of the request.
                  description: The only requests that the credential may make.
                unrestricted:
                  type: boolean
                  description: Whether it may make further credentials and trusts.
                  default: false
                expirationDays:
                  type: integer
                  description: How long each credential lasts.
                  minimum: 2
                  default: 365
                gracePeriodDays:
                  type: integer
                  description: How long before its expiry a credential is replaced.
                  minimum: 1
                  default: 182
              x-kubernetes-validations:
                - rule: self.gracePeriodDays < self.expirationDays
                  message: gracePeriodDays must be smaller than expirationDays
            status:
              type: object
              properties:
                acID:
                  type: string
                  description: The current credential's id in Keystone.
                secretName:
                  type: string
                  description: The Secret of the current credential.
                previousSecretName:
                  type: string
                  description: The Secret of the credential before it, which still works.
                createdAt:
                  type: string
                  description: When the current credential was stored.
                  format: date-time
                expiresAt:
                  type: string
                  description: When it expires. A time in the past asks for a rotation.
                  format: date-time
                rotationEligibleAt:
                  type: string
                  description: When it will be replaced.
                  format: date-time
                lastRotated:
                  type: string
                  description: When it replaced another.
                  format: date-time
                securityHash:
                  type: string
                  description: A digest of the `roles`, `accessRules` and `unrestricted` that it was issued with.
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
