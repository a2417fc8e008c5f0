# Written by `npm run generate`. Change the source, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: keystoneapis.keystone.openstack.org
spec:
  group: keystone.openstack.org
  names:
    kind: KeystoneAPI
    listKind: KeystoneAPIList
    plural: keystoneapis
    singular: keystoneapi
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.readyCount
          labelSelectorPath: .status.selector
      additionalPrinterColumns:
        - name: NetworkAttachments
          jsonPath: .spec.networkAttachments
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
          description: A running Keystone, OpenStack's identity service. A namespace has one.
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
                - secret
              properties:
                secret:
                  type: string
                  description: The Secret with the administrator's password.
                containerImage:
                  type: string
                  description: The image of the service. It needs the service, PyMySQL, and Apache with mod_wsgi.
                replicas:
                  type: integer
                  description: How many API pods to run.
                  format: int32
                  minimum: 0
                  maximum: 32
                  default: 1
                databaseInstance:
                  type: string
                  description: The Galera or MariaDB object of mariadb-operator. Not needed with `externalDatabase`.
                databaseAccount:
                  type: string
                  description: The MariaDBAccount to log in with. Absent means the name of the service.
                externalDatabase:
                  type: object
                  required:
                    - host
                    - name
                    - secret
                  properties:
                    host:
                      type: string
                      description: Its host name or address.
                      pattern: ^[A-Za-z0-9_.:-]+$
                    port:
                      type: integer
                      description: Its port.
                      minimum: 1
                      maximum: 65535
                      default: 3306
                    name:
                      type: string
                      description: The name of the schema.
                      pattern: ^[A-Za-z0-9_-]+$
                    secret:
                      type: string
                      description: A Secret with `username` and `password`, and `ca.crt` to connect by TLS.
                      minLength: 1
                  description: A MariaDB or MySQL schema that exists already, to use without mariadb-operator.
                customServiceConfig:
                  type: string
                  description: Options in oslo.config format, which win over the generated ones.
                customServiceConfigSecrets:
                  type: array
                  items:
                    type: string
                    minLength: 1
                  description: Secrets whose every key holds more such options. They win over `customServiceConfig`, and a later one over an earlier one.
                  maxItems: 32
                defaultConfigOverwrite:
                  type: object
                  additionalProperties:
                    type: string
                  description: Files to put beside the service's configuration, such as `policy.yaml`.
                apiTimeout:
                  type: integer
                  description: How many seconds Apache gives a request.
                  minimum: 10
                  default: 60
                preserveJobs:
                  type: boolean
                  description: Keep finished Jobs, which otherwise go after ten minutes.
                  default: false
                nodeSelector:
                  type: object
                  additionalProperties:
                    type: string
                  description: The labels of the nodes that may run the pods and Jobs.
                tolerations:
                  type: array
                  items:
                    type: object
                    properties:
                      key:
                        type: string
                        description: The taint's key.
                      operator:
                        type: string
                        description: "`Equal` or `Exists`."
                      value:
                        type: string
                        description: The taint's value.
                      effect:
                        type: string
                        description: The taint's effect.
                      tolerationSeconds:
                        type: integer
                        description: How long the pod stays.
                        format: int64
                  description: The taints that the pods and Jobs tolerate.
                affinity:
                  type: object
                  properties:
                    nodeAffinity:
                      type: object
                      properties:
                        requiredDuringSchedulingIgnoredDuringExecution:
                          type: object
                          required:
                            - nodeSelectorTerms
                          properties:
                            nodeSelectorTerms:
                              type: array
                              items:
                                type: object
                                properties:
                                  matchExpressions:
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                        - operator
                                      properties:
                                        key:
                                          type: string
                                          description: The key.
                                        operator:
                                          type: string
                                          enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          description: How to compare.
                                        values:
                                          type: array
                                          items:
                                            type: string
                                          description: The values.
                                    description: Conditions on the node's labels.
                                  matchFields:
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                        - operator
                                      properties:
                                        key:
                                          type: string
                                          description: The key.
                                        operator:
                                          type: string
                                          enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          description: How to compare.
                                        values:
                                          type: array
                                          items:
                                            type: string
                                          description: The values.
                                    description: Conditions on the node's fields.
                              description: One of these.
                          description: What must hold.
                        preferredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            required:
                              - weight
                              - preference
                            properties:
                              weight:
                                type: integer
                                description: From 1 to 100.
                                format: int32
                                minimum: 1
                                maximum: 100
                              preference:
                                type: object
                                properties:
                                  matchExpressions:
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                        - operator
                                      properties:
                                        key:
                                          type: string
                                          description: The key.
                                        operator:
                                          type: string
                                          enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          description: How to compare.
                                        values:
                                          type: array
                                          items:
                                            type: string
                                          description: The values.
                                    description: Conditions on the node's labels.
                                  matchFields:
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                        - operator
                                      properties:
                                        key:
                                          type: string
                                          description: The key.
                                        operator:
                                          type: string
                                          enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          description: How to compare.
                                        values:
                                          type: array
                                          items:
                                            type: string
                                          description: The values.
                                    description: Conditions on the node's fields.
                                description: The rule.
                          description: What should hold.
                      description: By node.
                    podAffinity:
                      type: object
                      properties:
                        requiredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            required:
                              - topologyKey
                            properties:
                              topologyKey:
                                type: string
                                description: The label of the nodes that count as one place.
                              labelSelector:
                                type: object
                                properties:
                                  matchLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                    description: Labels that must be there.
                                  matchExpressions:
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                        - operator
                                      properties:
                                        key:
                                          type: string
                                          description: The key.
                                        operator:
                                          type: string
                                          enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          description: How to compare.
                                        values:
                                          type: array
                                          items:
                                            type: string
                                          description: The values.
                                    description: Conditions on the labels.
                                description: The other pods.
                              namespaces:
                                type: array
                                items:
                                  type: string
                                description: Their namespaces.
                              namespaceSelector:
                                type: object
                                properties:
                                  matchLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                    description: Labels that must be there.
                                  matchExpressions:
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                        - operator
                                      properties:
                                        key:
                                          type: string
                                          description: The key.
                                        operator:
                                          type: string
                                          enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          description: How to compare.
                                        values:
                                          type: array
                                          items:
                                            type: string
                                          description: The values.
                                    description: Conditions on the labels.
                                description: Their namespaces, by label.
                              matchLabelKeys:
                                type: array
                                items:
                                  type: string
                                description: Labels that they share with this pod.
                              mismatchLabelKeys:
                                type: array
                                items:
                                  type: string
                                description: Labels in which they differ from it.
                          description: What must hold.
                        preferredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            required:
                              - weight
                              - podAffinityTerm
                            properties:
                              weight:
                                type: integer
                                description: From 1 to 100.
                                format: int32
                                minimum: 1
                                maximum: 100
                              podAffinityTerm:
                                type: object
                                required:
                                  - topologyKey
                                properties:
                                  topologyKey:
                                    type: string
                                    description: The label of the nodes that count as one place.
                                  labelSelector:
                                    type: object
                                    properties:
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                        description: Labels that must be there.
                                      matchExpressions:
                                        type: array
                                        items:
                                          type: object
                                          required:
                                            - key
                                            - operator
                                          properties:
                                            key:
                                              type: string
                                              description: The key.
                                            operator:
                                              type: string
                                              enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                - Gt
                                                - Lt
                                              description: How to compare.
                                            values:
                                              type: array
                                              items:
                                                type: string
                                              description: The values.
                                        description: Conditions on the labels.
                                    description: The other pods.
                                  namespaces:
                                    type: array
                                    items:
                                      type: string
                                    description: Their namespaces.
                                  namespaceSelector:
                                    type: object
                                    properties:
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                        description: Labels that must be there.
                                      matchExpressions:
                                        type: array
                                        items:
                                          type: object
                                          required:
                                            - key
                                            - operator
                                          properties:
                                            key:
                                              type: string
                                              description: The key.
                                            operator:
                                              type: string
                                              enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                - Gt
                                                - Lt
                                              description: How to compare.
                                            values:
                                              type: array
                                              items:
                                                type: string
                                              description: The values.
                                        description: Conditions on the labels.
                                    description: Their namespaces, by label.
                                  matchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                                    description: Labels that they share with this pod.
                                  mismatchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                                    description: Labels in which they differ from it.
                                description: The rule.
                          description: What should hold.
                      description: Beside other pods.
                    podAntiAffinity:
                      type: object
                      properties:
                        requiredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            required:
                              - topologyKey
                            properties:
                              topologyKey:
                                type: string
                                description: The label of the nodes that count as one place.
                              labelSelector:
                                type: object
                                properties:
                                  matchLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                    description: Labels that must be there.
                                  matchExpressions:
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                        - operator
                                      properties:
                                        key:
                                          type: string
                                          description: The key.
                                        operator:
                                          type: string
                                          enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          description: How to compare.
                                        values:
                                          type: array
                                          items:
                                            type: string
                                          description: The values.
                                    description: Conditions on the labels.
                                description: The other pods.
                              namespaces:
                                type: array
                                items:
                                  type: string
                                description: Their namespaces.
                              namespaceSelector:
                                type: object
                                properties:
                                  matchLabels:
                                    type: object
                                    additionalProperties:
                                      type: string
                                    description: Labels that must be there.
                                  matchExpressions:
                                    type: array
                                    items:
                                      type: object
                                      required:
                                        - key
                                        - operator
                                      properties:
                                        key:
                                          type: string
                                          description: The key.
                                        operator:
                                          type: string
                                          enum:
                                            - In
                                            - NotIn
                                            - Exists
                                            - DoesNotExist
                                            - Gt
                                            - Lt
                                          description: How to compare.
                                        values:
                                          type: array
                                          items:
                                            type: string
                                          description: The values.
                                    description: Conditions on the labels.
                                description: Their namespaces, by label.
                              matchLabelKeys:
                                type: array
                                items:
                                  type: string
                                description: Labels that they share with this pod.
                              mismatchLabelKeys:
                                type: array
                                items:
                                  type: string
                                description: Labels in which they differ from it.
                          description: What must hold.
                        preferredDuringSchedulingIgnoredDuringExecution:
                          type: array
                          items:
                            type: object
                            required:
                              - weight
                              - podAffinityTerm
                            properties:
                              weight:
                                type: integer
                                description: From 1 to 100.
                                format: int32
                                minimum: 1
                                maximum: 100
                              podAffinityTerm:
                                type: object
                                required:
                                  - topologyKey
                                properties:
                                  topologyKey:
                                    type: string
                                    description: The label of the nodes that count as one place.
                                  labelSelector:
                                    type: object
                                    properties:
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                        description: Labels that must be there.
                                      matchExpressions:
                                        type: array
                                        items:
                                          type: object
                                          required:
                                            - key
                                            - operator
                                          properties:
                                            key:
                                              type: string
                                              description: The key.
                                            operator:
                                              type: string
                                              enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                - Gt
                                                - Lt
                                              description: How to compare.
                                            values:
                                              type: array
                                              items:
                                                type: string
                                              description: The values.
                                        description: Conditions on the labels.
                                    description: The other pods.
                                  namespaces:
                                    type: array
                                    items:
                                      type: string
                                    description: Their namespaces.
                                  namespaceSelector:
                                    type: object
                                    properties:
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                        description: Labels that must be there.
                                      matchExpressions:
                                        type: array
                                        items:
                                          type: object
                                          required:
                                            - key
                                            - operator
                                          properties:
                                            key:
                                              type: string
                                              description: The key.
                                            operator:
                                              type: string
                                              enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                - Gt
                                                - Lt
                                              description: How to compare.
                                            values:
                                              type: array
                                              items:
                                                type: string
                                              description: The values.
                                        description: Conditions on the labels.
                                    description: Their namespaces, by label.
                                  matchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                                    description: Labels that they share with this pod.
                                  mismatchLabelKeys:
                                    type: array
                                    items:
                                      type: string
                                    description: Labels in which they differ from it.
                                description: The rule.
                          description: What should hold.
                      description: Away from other pods. Jobs take only what is preferred.
                  description: Where the pods and Jobs run, in place of the Topology's affinity.
                topologySpreadConstraints:
                  type: array
                  items:
                    type: object
                    required:
                      - maxSkew
                      - topologyKey
                      - whenUnsatisfiable
                    properties:
                      maxSkew:
                        type: integer
                        description: How uneven they may be.
                        format: int32
                        minimum: 1
                      topologyKey:
                        type: string
                        description: The label of the nodes that count as one place.
                      whenUnsatisfiable:
                        type: string
                        enum:
                          - DoNotSchedule
                          - ScheduleAnyway
                        description: What happens beyond that.
                      labelSelector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must be there.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                    - Gt
                                    - Lt
                                  description: How to compare.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: The values.
                            description: Conditions on the labels.
                        description: The pods to count. Absent means the API pods.
                      matchLabelKeys:
                        type: array
                        items:
                          type: string
                        description: Labels that they share with this pod.
                      minDomains:
                        type: integer
                        description: How many places there must be.
                        format: int32
                        minimum: 1
                      nodeAffinityPolicy:
                        type: string
                        description: "`Honor` or `Ignore`."
                      nodeTaintsPolicy:
                        type: string
                        description: "`Honor` or `Ignore`."
                  description: How the pods and Jobs spread, in place of the Topology's constraints.
                priorityClassName:
                  type: string
                  description: The PriorityClass of the pods and Jobs.
                imagePullSecrets:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        description: The Secret.
                  description: The logins for pulling the image.
                podAnnotations:
                  type: object
                  additionalProperties:
                    type: string
                  description: Annotations of the pods, those of Jobs too.
                topologyRef:
                  type: object
                  properties:
                    name:
                      type: string
                      description: Its name.
                    namespace:
                      type: string
                      description: Absent, or this object's own.
                  description: The Topology that places the API pods.
                networkPolicy:
                  type: object
                  properties:
                    clients:
                      type: array
                      items:
                        type: object
                        properties:
                          namespaceSelector:
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                description: Labels that must be there.
                              matchExpressions:
                                type: array
                                items:
                                  type: object
                                  required:
                                    - key
                                    - operator
                                  properties:
                                    key:
                                      type: string
                                      description: The key.
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        - Gt
                                        - Lt
                                      description: How to compare.
                                    values:
                                      type: array
                                      items:
                                        type: string
                                      description: The values.
                                description: Conditions on the labels.
                            description: The namespaces. Absent means this one.
                          podSelector:
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                description: Labels that must be there.
                              matchExpressions:
                                type: array
                                items:
                                  type: object
                                  required:
                                    - key
                                    - operator
                                  properties:
                                    key:
                                      type: string
                                      description: The key.
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        - Gt
                                        - Lt
                                      description: How to compare.
                                    values:
                                      type: array
                                      items:
                                        type: string
                                      description: The values.
                                description: Conditions on the labels.
                            description: The pods in them.
                          ipBlock:
                            type: object
                            required:
                              - cidr
                            properties:
                              cidr:
                                type: string
                                description: The range.
                              except:
                                type: array
                                items:
                                  type: string
                                description: Ranges to leave out.
                            description: Addresses.
                      description: Who else may call the API, beside this namespace and the controller.
                    monitoring:
                      type: array
                      items:
                        type: object
                        properties:
                          namespaceSelector:
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                description: Labels that must be there.
                              matchExpressions:
                                type: array
                                items:
                                  type: object
                                  required:
                                    - key
                                    - operator
                                  properties:
                                    key:
                                      type: string
                                      description: The key.
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        - Gt
                                        - Lt
                                      description: How to compare.
                                    values:
                                      type: array
                                      items:
                                        type: string
                                      description: The values.
                                description: Conditions on the labels.
                            description: The namespaces. Absent means this one.
                          podSelector:
                            type: object
                            properties:
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                description: Labels that must be there.
                              matchExpressions:
                                type: array
                                items:
                                  type: object
                                  required:
                                    - key
                                    - operator
                                  properties:
                                    key:
                                      type: string
                                      description: The key.
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        - Gt
                                        - Lt
                                      description: How to compare.
                                    values:
                                      type: array
                                      items:
                                        type: string
                                      description: The values.
                                description: Conditions on the labels.
                            description: The pods in them.
                          ipBlock:
                            type: object
                            required:
                              - cidr
                            properties:
                              cidr:
                                type: string
                                description: The range.
                              except:
                                type: array
                                items:
                                  type: string
                                description: Ranges to leave out.
                            description: Addresses.
                      description: Who may read the metrics.
                    egress:
                      type: array
                      items:
                        type: object
                        properties:
                          to:
                            type: array
                            items:
                              type: object
                              properties:
                                namespaceSelector:
                                  type: object
                                  properties:
                                    matchLabels:
                                      type: object
                                      additionalProperties:
                                        type: string
                                      description: Labels that must be there.
                                    matchExpressions:
                                      type: array
                                      items:
                                        type: object
                                        required:
                                          - key
                                          - operator
                                        properties:
                                          key:
                                            type: string
                                            description: The key.
                                          operator:
                                            type: string
                                            enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                              - Gt
                                              - Lt
                                            description: How to compare.
                                          values:
                                            type: array
                                            items:
                                              type: string
                                            description: The values.
                                      description: Conditions on the labels.
                                  description: The namespaces. Absent means this one.
                                podSelector:
                                  type: object
                                  properties:
                                    matchLabels:
                                      type: object
                                      additionalProperties:
                                        type: string
                                      description: Labels that must be there.
                                    matchExpressions:
                                      type: array
                                      items:
                                        type: object
                                        required:
                                          - key
                                          - operator
                                        properties:
                                          key:
                                            type: string
                                            description: The key.
                                          operator:
                                            type: string
                                            enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                              - Gt
                                              - Lt
                                            description: How to compare.
                                          values:
                                            type: array
                                            items:
                                              type: string
                                            description: The values.
                                      description: Conditions on the labels.
                                  description: The pods in them.
                                ipBlock:
                                  type: object
                                  required:
                                    - cidr
                                  properties:
                                    cidr:
                                      type: string
                                      description: The range.
                                    except:
                                      type: array
                                      items:
                                        type: string
                                      description: Ranges to leave out.
                                  description: Addresses.
                            description: The destinations. Absent means all.
                          ports:
                            type: array
                            items:
                              type: object
                              properties:
                                port:
                                  description: The port.
                                  x-kubernetes-int-or-string: true
                                endPort:
                                  type: integer
                                  description: The last port of a range.
                                  format: int32
                                protocol:
                                  type: string
                                  enum:
                                    - TCP
                                    - UDP
                                    - SCTP
                                  description: Absent means TCP.
                            description: The ports. Absent means all.
                      description: What else the pods may connect to.
                  description: Makes a NetworkPolicy that allows the flows which the service needs, and these.
                networkAttachments:
                  type: array
                  items:
                    type: string
                  description: The NetworkAttachmentDefinitions that the API pods are attached to.
                resources:
                  type: object
                  properties:
                    limits:
                      type: object
                      additionalProperties:
                        x-kubernetes-int-or-string: true
                      description: The most that it may use.
                    requests:
                      type: object
                      additionalProperties:
                        x-kubernetes-int-or-string: true
                      description: What is reserved for it.
                    claims:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            type: string
                            description: The claim.
                          request:
                            type: string
                            description: The request in it.
                      description: Its resource claims.
                  description: The resources of the API container and of the Jobs. CPU and memory have requests by default.
                override:
                  type: object
                  properties:
                    service:
                      type: object
                      additionalProperties:
                        type: object
                        properties:
                          endpointURL:
                            type: string
                            description: The URL to put in the catalog, in place of the Service's.
                          metadata:
                            type: object
                            properties:
                              labels:
                                type: object
                                additionalProperties:
                                  type: string
                                description: Its labels.
                              annotations:
                                type: object
                                additionalProperties:
                                  type: string
                                description: Its annotations.
                            description: Added to the Service's metadata.
                          spec:
                            type: object
                            properties:
                              type:
                                type: string
                                description: Such as `LoadBalancer`.
                              externalName:
                                type: string
                                description: The name that an `ExternalName` Service stands for.
                              externalTrafficPolicy:
                                type: string
                                description: "`Cluster` or `Local`."
                              internalTrafficPolicy:
                                type: string
                                description: "`Cluster` or `Local`."
                              ipFamilyPolicy:
                                type: string
                                description: Such as `PreferDualStack`.
                              loadBalancerClass:
                                type: string
                                description: Which load balancer serves it.
                              loadBalancerSourceRanges:
                                type: array
                                items:
                                  type: string
                                description: The CIDRs that may connect.
                              sessionAffinity:
                                type: string
                                description: "`None` or `ClientIP`."
                              sessionAffinityConfig:
                                type: object
                                properties:
                                  clientIP:
                                    type: object
                                    properties:
                                      timeoutSeconds:
                                        type: integer
                                        description: In seconds.
                                        format: int32
                                    description: For `ClientIP`.
                                description: How long an affinity lasts.
                            description: Added to the Service's spec. The fields are those of a Kubernetes Service.
                      description: Changes to each Service, by endpoint.
                      maxProperties: 8
                      x-kubernetes-validations:
                        - rule: self.all(key, key in ['public', 'internal'])
                          message: the only keys are public and internal
                  description: Changes to generated objects.
                tls:
                  type: object
                  properties:
                    api:
                      type: object
                      properties:
                        public:
                          type: object
                          properties:
                            secretName:
                              type: string
                              description: A Secret with `tls.crt` and `tls.key`.
                          description: The certificate of the public endpoint.
                        internal:
                          type: object
                          properties:
                            secretName:
                              type: string
                              description: A Secret with `tls.crt` and `tls.key`.
                          description: The certificate of the internal endpoint.
                      description: The certificates that the API serves.
                    caBundleSecretName:
                      type: string
                      description: A Secret whose `tls-ca-bundle.pem` the pods trust.
                  description: Certificates. Both endpoints share a port, so both or neither need one.
                expose:
                  type: object
                  required:
                    - host
                  properties:
                    host:
                      type: string
                      description: The public host name.
                      pattern: ^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$
                      maxLength: 253
                    gateway:
                      type: object
                      required:
                        - name
                      properties:
                        name:
                          type: string
                          description: Its name.
                          minLength: 1
                        namespace:
                          type: string
                          description: Absent means this object's.
                      description: The Gateway for an HTTPRoute.
                    ingressClassName:
                      type: string
                      description: The class of an Ingress. Absent means the cluster's default.
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                      description: Annotations of the HTTPRoute or Ingress.
                    tls:
                      type: object
                      properties:
                        secretName:
                          type: string
                          description: The Secret of the certificate. With `issuerRef`, absent means `<service>-public-tls`.
                        issuerRef:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                              description: Its name.
                              minLength: 1
                            kind:
                              type: string
                              description: Absent means `Issuer`.
                            group:
                              type: string
                              description: Absent means `cert-manager.io`.
                          description: The cert-manager issuer that is to fill that Secret.
                      description: Makes it HTTPS. It may be empty where the Gateway or the ingress has a certificate.
                  description: Exposes the public endpoint through an HTTPRoute or, without `gateway`, an Ingress.
                  x-kubernetes-validations:
                    - rule: "!(has(self.gateway) && has(self.ingressClassName))"
                      message: set gateway or ingressClassName, not both
                ldapDomains:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - url
                      - userTreeDN
                    properties:
                      name:
                        type: string
                        description: The name of the domain. It is made if it does not exist.
                        pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]*$
                        maxLength: 64
                      url:
                        type: string
                        description: The `ldap://` or `ldaps://` URL of the server. Commas separate several.
                        pattern: ^ldaps?://[^\s,]+(,ldaps?://[^\s,]+)*$
                      bindDN:
                        type: string
                        description: The account that Keystone searches as. Absent means an anonymous bind.
                      secret:
                        type: string
                        description: A Secret with that account's `password`, and `ca.crt` to connect by TLS.
                      userTreeDN:
                        type: string
                        description: Where the users are.
                        minLength: 1
                      groupTreeDN:
                        type: string
                        description: Where the groups are. Absent means `userTreeDN`.
                      options:
                        type: object
                        additionalProperties:
                          type: string
                        description: More options of Keystone's section `[ldap]`, such as `user_name_attribute`.
                  description: Domains whose users and groups are in an LDAP directory.
                  maxItems: 32
                passwordSelectors:
                  type: object
                  properties:
                    admin:
                      type: string
                      description: The key of the administrator's password.
                      default: AdminPassword
                    database:
                      type: string
                      description: "Older manifests: the key of the database password. Absent means `KeystoneDatabasePassword`."
                  description: The keys of `secret`.
                  default: {}
                region:
                  type: string
                  description: The region of the cloud.
                  default: regionOne
                adminProject:
                  type: string
                  description: The administrator's project.
                  default: admin
                adminUser:
                  type: string
                  description: The administrator.
                  default: admin
                memcachedInstance:
                  type: string
                  description: The Memcached object to cache in.
                  default: memcached
                externalCache:
                  type: object
                  required:
                    - servers
                  properties:
                    servers:
                      type: array
                      items:
                        type: string
                        pattern: ^([A-Za-z0-9_.-]+|\[[0-9A-Fa-f:]+\]):[0-9]{1,5}$
                      description: Each is `host:port`. An empty list turns caching off.
                    tlsSecret:
                      type: string
                      description: A Secret with `ca.crt` to connect by TLS, and with `tls.crt` and `tls.key` as a client certificate.
                  description: memcached servers to use in place of a Memcached object.
                fernetRotationDays:
                  type: integer
                  description: How many days pass between rotations of the token keys.
                  format: int32
                  minimum: 1
                  default: 1
                fernetMaxActiveKeys:
                  type: integer
                  description: How many token keys to keep. More are kept if tokens would outlive their key.
                  format: int32
                  minimum: 3
                  maximum: 1024
                  default: 5
                trustFlushSchedule:
                  type: string
                  description: When expired trusts are purged, in cron format.
                  default: 1 * * * *
                trustFlushArgs:
                  type: string
                  description: Arguments for `keystone-manage trust_flush`, separated by spaces.
                  default: ""
                trustFlushSuspend:
                  type: boolean
                  description: Do not purge trusts.
                  default: false
                enableSecureRBAC:
                  type: boolean
                  description: Enforce token scopes and the new default policies. Older manifests never do.
                  default: true
                httpdCustomization:
                  type: object
                  properties:
                    processNumber:
                      type: integer
                      description: How many WSGI processes each endpoint has in a pod.
                      format: int32
                      minimum: 1
                      default: 3
                    customConfigSecret:
                      type: string
                      description: A Secret of Go templates, each of which gives directives for both virtual hosts.
                  description: Settings of Apache.
                  default: {}
                extraMounts:
                  type: array
                  items:
                    type: object
                    required:
                      - extraVol
                    properties:
                      name:
                        type: string
                        description: A name for the group.
                      region:
                        type: string
                        description: Not used.
                      extraVol:
                        type: array
                        items:
                          type: object
                          required:
                            - volumes
                            - mounts
                          properties:
                            extraVolType:
                              type: string
                              description: A note on what they are.
                            propagation:
                              type: array
                              items:
                                type: string
                              description: Whom they are for. Empty, `All` or the name of the service means the API pods.
                            volumes:
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                    description: The name of the volume.
                                x-kubernetes-preserve-unknown-fields: true
                              description: As in a pod's spec.
                            mounts:
                              type: array
                              items:
                                type: object
                                required:
                                  - name
                                  - mountPath
                                properties:
                                  name:
                                    type: string
                                    description: The volume.
                                  mountPath:
                                    type: string
                                    description: Where to mount it.
                                x-kubernetes-preserve-unknown-fields: true
                              description: As in a container's spec.
                        description: The volumes, with their mounts.
                  description: Volumes to add to the API pods.
                  default: []
                databaseUser:
                  type: string
                  description: "Older manifests: the database user, which must be `keystone`."
                debug:
                  type: object
                  properties:
                    dbSync:
                      type: boolean
                      description: The db-sync Job only sleeps, so that it can be entered.
                      default: false
                    bootstrap:
                      type: boolean
                      description: The bootstrap Job only sleeps, so that it can be entered.
                      default: false
                    service:
                      type: boolean
                      description: Each API pod, and the CronJob, only sleeps, so that it can be entered.
                      default: false
                  description: "Older manifests: containers to hold for debugging."
                externalEndpoints:
                  type: array
                  items:
                    type: object
                    required:
                      - endpoint
                      - ipAddressPool
                    properties:
                      endpoint:
                        type: string
                        enum:
                          - public
                          - internal
                        description: The endpoint.
                      ipAddressPool:
                        type: string
                        description: MetalLB's address pool.
                        minLength: 1
                      sharedIP:
                        type: boolean
                        description: Let other Services share the address.
                        default: true
                      sharedIPKey:
                        type: string
                        description: The key of the Services that share it. Empty means the name of the pool.
                        default: ""
                      loadBalancerIPs:
                        type: array
                        items:
                          type: string
                        description: The addresses to ask for.
                  description: "Older manifests: endpoints to expose through MetalLB."
                externalKeystoneAPI:
                  type: boolean
                  description: Run no Keystone, and use the one at the two `endpointURL`s of `override.service`.
                  default: false
                federatedRealmConfig:
                  type: string
                  description: A Secret whose `federation-config.json` maps file names to the JSON to put in `/var/lib/httpd/metadata`.
                rabbitMqClusterName:
                  type: string
                  description: The earlier spelling of `notificationsBus.cluster`.
                notificationsBus:
                  type: object
                  required:
                    - cluster
                  properties:
                    cluster:
                      type: string
                      description: The RabbitMQ cluster.
                      minLength: 1
                    user:
                      type: string
                      description: The user on it.
                    vhost:
                      type: string
                      description: The virtual host on it.
                  description: Where Keystone announces changes. Absent means nowhere, unless the original left a TransportURL.
              x-kubernetes-validations:
                - rule: (has(self.externalKeystoneAPI) && self.externalKeystoneAPI) || has(self.externalDatabase) || (has(self.databaseInstance) && self.databaseInstance != '')
                  message: set databaseInstance or externalDatabase
            status:
              type: object
              properties:
                apiEndpoints:
                  type: object
                  additionalProperties:
                    type: string
                  description: The `public` and `internal` URLs.
                region:
                  type: string
                  description: The region that has been bootstrapped.
                transportURLSecret:
                  type: string
                  description: The Secret with the login for notifications.
                credentialRotation:
                  type: string
                  description: The last value of the annotation `plinth.internal/rotate-credential-keys` whose rotation is complete.
                readyCount:
                  type: integer
                  description: How many API pods are ready.
                  format: int32
                selector:
                  type: string
                  description: The label selector of the API pods.
                databaseHostname:
                  type: string
                  description: The host of the database.
                hash:
                  type: object
                  additionalProperties:
                    type: string
                  description: Digests of the pods' inputs, and of each Job and check that has succeeded.
                release:
                  type: object
                  properties:
                    current:
                      type: string
                      description: The version that the schema was completed for.
                    requested:
                      type: string
                      description: The version in the spec's image, once it is known.
                    step:
                      type: string
                      description: The step that an upgrade has reached, while there is one.
                  description: The versions of the service.
                networkAttachments:
                  type: object
                  additionalProperties:
                    type: array
                    items:
                      type: string
                  description: The pods' addresses on each attachment.
                lastAppliedTopology:
                  type: object
                  properties:
                    name:
                      type: string
                      description: Its name.
                    namespace:
                      type: string
                      description: Absent, or this object's own.
                  description: The Topology in effect.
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
