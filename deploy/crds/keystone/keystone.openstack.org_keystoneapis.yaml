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
                  description: The API container's resources.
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
                  description: Where Keystone announces changes. Absent means nowhere.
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
                  description: Digests of the pods' inputs, and of each Job that has succeeded.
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
