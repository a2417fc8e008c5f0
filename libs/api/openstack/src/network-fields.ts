// The fields that say who can reach a service.
import {
  choice,
  integer,
  intOrString,
  list,
  object,
  optional,
  optionals,
  type Static,
  text,
  textList,
  textMap,
} from '@plinth/api-schema';
import { labelSelector } from './pod-fields';

const peers = (description: string) =>
  list(
    description,
    optionals('', {
      namespaceSelector: labelSelector('The namespaces. Absent means this one.'),
      podSelector: labelSelector('The pods in them.'),
      ipBlock: object('Addresses.', {
        cidr: text('The range.'),
        except: optional(textList('Ranges to leave out.')),
      }),
    }),
  );

export const networkPolicy = optionals(
  'Makes a NetworkPolicy that allows the flows which the service needs, and these.',
  {
    clients: peers('Who else may call the API, beside this namespace and the controller.'),
    monitoring: peers('Who may read the metrics.'),
    egress: list(
      'What else the pods may connect to.',
      optionals('', {
        to: peers('The destinations. Absent means all.'),
        ports: list(
          'The ports. Absent means all.',
          optionals('', {
            port: intOrString('The port.'),
            endPort: integer('The last port of a range.', { format: 'int32' }),
            protocol: choice('Absent means TCP.', ['TCP', 'UDP', 'SCTP']),
          }),
        ),
      }),
    ),
  },
);

export const expose = object(
  'Exposes the public endpoint through an HTTPRoute or, without `gateway`, an Ingress.',
  {
    host: text('The public host name.', {
      pattern: '^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$',
      maxLength: 253,
    }),
    gateway: optional(
      object('The Gateway for an HTTPRoute.', {
        name: text('Its name.', { minLength: 1 }),
        namespace: optional(text("Absent means this object's.")),
      }),
    ),
    ingressClassName: optional(text("The class of an Ingress. Absent means the cluster's default.")),
    annotations: optional(textMap('Annotations of the HTTPRoute or Ingress.')),
    tls: optional(
      optionals('Makes it HTTPS. It may be empty where the Gateway or the ingress has a certificate.', {
        secretName: text(
          'The Secret of the certificate. With `issuerRef`, absent means `<service>-public-tls`.',
        ),
        issuerRef: object('The cert-manager issuer that is to fill that Secret.', {
          name: text('Its name.', { minLength: 1 }),
          kind: optional(text('Absent means `Issuer`.')),
          group: optional(text('Absent means `cert-manager.io`.')),
        }),
      }),
    ),
  },
  {
    rules: [
      {
        rule: '!(has(self.gateway) && has(self.ingressClassName))',
        message: 'set gateway or ingressClassName, not both',
      },
    ],
  },
);
export type Expose = Static<typeof expose>;
