// What an OpenStackControlPlane has for any of its services.
import type { KubeObject } from '@plinth/api-kubernetes';
import {
  choice,
  defaulted,
  flag,
  intOrString,
  list,
  object,
  openObject,
  optional,
  optionalFields,
  optionals,
  type Static,
  text,
  textMap,
  type TProperties,
} from '@plinth/api-schema';
import { serviceFields, type ServiceSpec } from './fields';

/** An object whose declared fields are optional, and whose others are kept. */
export const openOptionals = <Properties extends TProperties>(description: string, properties: Properties) =>
  openObject(description, optionalFields(properties));

const lifetime = (duration: string) => ({
  duration: text(`How long it is valid. Absent means \`${duration}\`.`),
  renewBefore: text('How long before its end it is renewed.'),
});

export const DURATIONS = { cert: '43800h', ca: '87600h' };

const issuance = {
  cert: optionals('The certificates.', lifetime(DURATIONS.cert)),
  ca: optionals('The CA that signs them.', {
    ...lifetime(DURATIONS.ca),
    customIssuer: text('A cert-manager Issuer in this namespace, to use in place of a generated CA.'),
  }),
};
export type Issuance = { [Field in keyof typeof issuance]?: Static<(typeof issuance)[Field]> };

const routeOverride = optionals('Changes to the Route. They win over what is generated.', {
  metadata: optionals('Added to its metadata.', {
    labels: textMap('Its labels.'),
    annotations: textMap('Its annotations.'),
  }),
  spec: openOptionals("Merged over its spec. The fields are those of OpenShift's Route.", {
    host: text('The public host name.'),
    subdomain: text("The host's first labels, before the router's domain."),
    port: object('The port of the Service.', { targetPort: intOrString('Its name or number.') }),
    to: openOptionals('The backend.', { kind: text('`Service`.'), name: text('Its name.') }),
    tls: openObject(
      'How the router handles TLS.',
      optionalFields({
        termination: choice('Where TLS ends.', ['edge', 'reencrypt', 'passthrough']),
        certificate: text('The certificate in PEM, in place of an issued one.'),
        key: text('Its key.'),
        caCertificate: text('Its chain.'),
      }),
      {
        rules: [
          {
            rule: 'has(self.certificate) == has(self.key)',
            message: 'set both certificate and key, or neither',
          },
        ],
      },
    ),
  }),
});

export const apiOverride = optionals('Changes to the public endpoint.', {
  route: routeOverride,
  tls: optionals("The Route's certificate.", {
    secretName: text(
      'A Secret with `tls.crt`, `tls.key` and optionally `ca.crt`, in place of an issued one.',
    ),
  }),
});

export const controlPlaneFields = {
  secret: text("The Secret with the services' passwords."),
  nodeSelector: textMap('The node selector of each service that has none of its own.'),
  topologyRef: serviceFields.topologyRef,
  tls: openOptionals('TLS. Both levels are on unless they are turned off.', {
    ingress: openOptionals('TLS from clients to the public endpoint.', {
      enabled: defaulted(true, flag('Use it.')),
      ...issuance,
    }),
    podLevel: openOptionals('TLS all the way to the pods.', {
      enabled: defaulted(true, flag('Use it.')),
      internal: optionals('The certificates of internal endpoints.', issuance),
    }),
    caBundleSecretName: text('A Secret with more CAs for the pods to trust. Each of its values is PEM.'),
  }),
};

export const tlsStatus = openOptionals('The CAs.', {
  caBundleSecretName: text('The Secret that holds them all.'),
  caList: list(
    'Each CA that signs certificates.',
    object('', { name: text('Its Issuer.'), expires: optional(text('When it ends.')) }),
  ),
});

export interface ControlPlaneObject extends KubeObject {
  spec: { [Field in keyof typeof controlPlaneFields]?: Static<(typeof controlPlaneFields)[Field]> };
  status?: { tls?: Static<typeof tlsStatus> };
}

/** One service's section of the spec. */
export interface SectionSpec {
  enabled?: boolean;
  template?: ServiceSpec & { secret?: string };
  apiOverride?: Static<typeof apiOverride>;
}
