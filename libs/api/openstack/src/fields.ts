// The fields that the kinds of OpenStack services share.
import {
  causes,
  choice,
  column,
  defaulted,
  type Filled,
  flag,
  integer,
  intOrString,
  list,
  map,
  object,
  openObject,
  optional,
  optionals,
  type Static,
  text,
  textList,
  textMap,
} from '@plinth/api-schema';
import { type Expose, networkPolicy } from './network-fields';
import { podFields } from './pod-fields';

export const ENDPOINTS = ['public', 'internal'] as const;
export type Endpoint = (typeof ENDPOINTS)[number];

export const reported = {
  causes,
  observedGeneration: integer('The generation of the spec that this status describes.', { format: 'int64' }),
  conditions: list(
    '`Ready` first, which copies the worst of the others; then one per step, and `Reconciling` or `Stalled` while true.',
    object('', {
      type: text('The step.'),
      status: text('`True`, `False`, or `Unknown` for a step that was not reached.'),
      reason: optional(
        text('`Init`, `Requested`, `Error` or `Ready`. `Reconciling` and `Stalled` name the cause instead.'),
      ),
      severity: optional(text('While false: `Info` for a wait, and `Warning` for an error.')),
      message: optional(text('The cause, and what to do next.')),
      lastTransitionTime: optional(text('When the condition last changed.', { format: 'date-time' })),
    }),
  ),
};

export const readyColumns = [
  column('Status', '.status.conditions[0].status'),
  column('Message', '.status.conditions[0].message'),
];

const topologyRef = (description: string) =>
  optionals(description, { name: text('Its name.'), namespace: text("Absent, or this object's own.") });

const serviceOverride = optionals('', {
  endpointURL: text("The URL to put in the catalog, in place of the Service's."),
  metadata: optionals("Added to the Service's metadata.", {
    labels: textMap('Its labels.'),
    annotations: textMap('Its annotations.'),
  }),
  spec: optionals("Added to the Service's spec. The fields are those of a Kubernetes Service.", {
    type: text('Such as `LoadBalancer`.'),
    externalName: text('The name that an `ExternalName` Service stands for.'),
    externalTrafficPolicy: text('`Cluster` or `Local`.'),
    internalTrafficPolicy: text('`Cluster` or `Local`.'),
    ipFamilyPolicy: text('Such as `PreferDualStack`.'),
    loadBalancerClass: text('Which load balancer serves it.'),
    loadBalancerSourceRanges: textList('The CIDRs that may connect.'),
    sessionAffinity: text('`None` or `ClientIP`.'),
    sessionAffinityConfig: optionals('How long an affinity lasts.', {
      clientIP: optionals('For `ClientIP`.', { timeoutSeconds: integer('In seconds.', { format: 'int32' }) }),
    }),
  }),
});
export type ServiceOverride = Static<typeof serviceOverride>;

const certificate = (endpoint: Endpoint) =>
  optionals(`The certificate of the ${endpoint} endpoint.`, {
    secretName: text('A Secret with `tls.crt` and `tls.key`.'),
  });

const seconds = (description: string, minimum = 1) => integer(description, { format: 'int32', minimum });

const probeOverride = (probe: string) =>
  optionals(`Changes to the ${probe} probe.`, {
    type: choice('`Exec` runs `command`. Otherwise it is an HTTP request.', ['HTTP', 'Exec', '']),
    command: textList('The command of an `Exec` probe.'),
    path: text('The path to request.', { pattern: '^(/.*)?$' }),
    port: integer('The port to request it on.', { format: 'int32', minimum: 1, maximum: 65535 }),
    scheme: text('`HTTP` or `HTTPS`.'),
    initialDelaySeconds: seconds('How long to wait before the first check.', 0),
    periodSeconds: seconds('How long to wait between checks.'),
    timeoutSeconds: seconds('How long a check may take.'),
    failureThreshold: integer('How many checks in a row must fail.', { format: 'int32', minimum: 1 }),
  });
export type ProbeOverride = Static<ReturnType<typeof probeOverride>>;

export const probeOverrides = optionals("Changes to the API container's probes.", {
  startupProbes: probeOverride('startup'),
  livenessProbes: probeOverride('liveness'),
  readinessProbes: probeOverride('readiness'),
});
export type ProbeOverrides = Static<typeof probeOverrides>;

/** What every API service's spec has, all of it optional. */
export const serviceFields = {
  containerImage: text('The image of the service. It needs the service, PyMySQL, and Apache with mod_wsgi.'),
  replicas: defaulted(1, integer('How many API pods to run.', { format: 'int32', minimum: 0, maximum: 32 })),
  databaseInstance: text(
    'The Galera or MariaDB object of mariadb-operator. Not needed with `externalDatabase`.',
  ),
  databaseAccount: text('The MariaDBAccount to log in with. Absent means the name of the service.'),
  externalDatabase: object(
    'A MariaDB or MySQL schema that exists already, to use without mariadb-operator.',
    {
      host: text('Its host name or address.', { pattern: '^[A-Za-z0-9_.:-]+$' }),
      port: optional(defaulted(3306, integer('Its port.', { minimum: 1, maximum: 65535 }))),
      name: text('The name of the schema.', { pattern: '^[A-Za-z0-9_-]+$' }),
      secret: text('A Secret with `username` and `password`, and `ca.crt` to connect by TLS.', {
        minLength: 1,
      }),
    },
  ),
  customServiceConfig: text('Options in oslo.config format, which win over the generated ones.'),
  customServiceConfigSecrets: list(
    'Secrets whose every key holds more such options. They win over `customServiceConfig`, and a later one over an earlier one.',
    text('', { minLength: 1 }),
    { maxItems: 32 },
  ),
  defaultConfigOverwrite: textMap("Files to put beside the service's configuration, such as `policy.yaml`."),
  apiTimeout: defaulted(60, integer('How many seconds Apache gives a request.', { minimum: 10 })),
  preserveJobs: defaulted(false, flag('Keep finished Jobs, which otherwise go after ten minutes.')),
  nodeSelector: textMap('The labels of the nodes that may run the pods and Jobs.'),
  ...podFields,
  topologyRef: topologyRef('The Topology that places the API pods.'),
  networkPolicy,
  networkAttachments: textList('The NetworkAttachmentDefinitions that the API pods are attached to.'),
  resources: optionals(
    'The resources of the API container and of the Jobs. CPU and memory have requests by default.',
    {
      limits: map('The most that it may use.', intOrString('')),
      requests: map('What is reserved for it.', intOrString('')),
      claims: list(
        'Its resource claims.',
        object('', { name: text('The claim.'), request: optional(text('The request in it.')) }),
      ),
    },
  ),
  override: optionals('Changes to generated objects.', {
    service: map('Changes to each Service, by endpoint.', serviceOverride, {
      maxProperties: 8,
      rules: [
        {
          rule: "self.all(key, key in ['public', 'internal'])",
          message: 'the only keys are public and internal',
        },
      ],
    }),
  }),
  tls: optionals('Certificates. Both endpoints share a port, so both or neither need one.', {
    api: optionals('The certificates that the API serves.', {
      public: certificate('public'),
      internal: certificate('internal'),
    }),
    caBundleSecretName: text('A Secret whose `tls-ca-bundle.pem` the pods trust.'),
  }),
};

/** The fields of every service that the originals' CRDs lack. */
export const ADDED_SERVICE_FIELDS = [
  'externalDatabase',
  'customServiceConfigSecrets',
  'expose',
  'networkPolicy',
  ...Object.keys(podFields),
];

type ServiceSchema = ReturnType<typeof optionals<typeof serviceFields>>;
/** A control plane exposes its services itself, so `expose` is not among the fields of its templates. */
export type ServiceSpec = Static<ServiceSchema> & { expose?: Expose };
export type ServiceSpecWithDefaults = Filled<ServiceSchema> & { expose?: Expose };

/** What the spec of a service has that Keystone validates tokens for. */
export const serviceUserFields = (user: string, passwordKey: string) => ({
  serviceUser: defaulted(user, text('The Keystone user that the service validates tokens as.')),
  passwordSelectors: defaulted(
    {},
    optionals('The keys of `secret`.', {
      service: defaulted(passwordKey, text("The key of the service user's password.")),
    }),
  ),
  auth: optionals('Another way to log in to Keystone.', {
    applicationCredentialSecret: text(
      'A Secret with `AC_ID` and `AC_SECRET`, used in place of the password.',
    ),
  }),
});
export type ServiceUserSpec = Filled<ReturnType<typeof optionals<ReturnType<typeof serviceUserFields>>>>;

export const databaseRule = {
  rule: "has(self.externalDatabase) || (has(self.databaseInstance) && self.databaseInstance != '')",
  message: 'set databaseInstance or externalDatabase',
};

export const serviceStatusFields = {
  readyCount: integer('How many API pods are ready.', { format: 'int32' }),
  selector: text('The label selector of the API pods.'),
  databaseHostname: text('The host of the database.'),
  hash: textMap("Digests of the pods' inputs, and of each Job and check that has succeeded."),
  release: optionals('The versions of the service.', {
    current: text('The version that the schema was completed for.'),
    requested: text("The version in the spec's image, once it is known."),
    step: text('The step that an upgrade has reached, while there is one.'),
  }),
  networkAttachments: map("The pods' addresses on each attachment.", textList('')),
  lastAppliedTopology: topologyRef('The Topology in effect.'),
  ...reported,
};

export type ServiceStatus = {
  [Field in keyof typeof serviceStatusFields]?: Static<(typeof serviceStatusFields)[Field]>;
};

export const scale = {
  specReplicasPath: '.spec.replicas',
  statusReplicasPath: '.status.readyCount',
  labelSelectorPath: '.status.selector',
};

export const extraMounts = defaulted(
  [],
  list(
    'Volumes to add to the API pods.',
    object('', {
      name: optional(text('A name for the group.')),
      region: optional(text('Not used.')),
      extraVol: list(
        'The volumes, with their mounts.',
        object('', {
          extraVolType: optional(text('A note on what they are.')),
          propagation: optional(
            textList('Whom they are for. Empty, `All` or the name of the service means the API pods.'),
          ),
          volumes: list(
            "As in a pod's spec.",
            openObject('', { name: optional(text('The name of the volume.')) }),
          ),
          mounts: list(
            "As in a container's spec.",
            openObject('', { name: text('The volume.'), mountPath: text('Where to mount it.') }),
          ),
        }),
      ),
    }),
  ),
);

export const metalLbEndpoint = object('', {
  endpoint: choice('The endpoint.', ENDPOINTS),
  ipAddressPool: text("MetalLB's address pool.", { minLength: 1 }),
  sharedIP: optional(defaulted(true, flag('Let other Services share the address.'))),
  sharedIPKey: optional(
    defaulted('', text('The key of the Services that share it. Empty means the name of the pool.')),
  ),
  loadBalancerIPs: optional(textList('The addresses to ask for.')),
});
export type MetalLbEndpoint = Filled<typeof metalLbEndpoint>;
