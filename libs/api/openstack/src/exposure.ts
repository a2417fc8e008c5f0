// The kinds that expose a service and give it certificates, typed only as far as Plinth uses them.
import type { KubeObject, Labels } from '@plinth/api-kubernetes';
import type { Condition } from '@plinth/conditions';
import { neighbour } from './neighbours';

export interface RouteTls {
  termination?: string;
  insecureEdgeTerminationPolicy?: string;
  certificate?: string;
  key?: string;
  caCertificate?: string;
  destinationCACertificate?: string;
  externalCertificate?: { name?: string };
}

export interface Route extends KubeObject {
  spec: {
    host?: string;
    subdomain?: string;
    to: { kind: string; name: string };
    port?: { targetPort: string | number };
    tls?: RouteTls;
  };
  status?: { ingress?: { host?: string; conditions?: Condition[] }[] };
}
export const Route = neighbour<Route>('route.openshift.io', 'Route', 'routes', 'v1');

export interface GatewayRef {
  namespace?: string;
  name: string;
}

export interface HttpRoute extends KubeObject {
  spec: {
    parentRefs: (GatewayRef & { group: string; kind: string; port: number })[];
    hostnames: string[];
    rules: object[];
  };
  status?: { parents?: { parentRef: GatewayRef; conditions?: Condition[] }[] };
}
export const HttpRoute = neighbour<HttpRoute>('gateway.networking.k8s.io', 'HTTPRoute', 'httproutes', 'v1');

export interface Certificate extends KubeObject {
  spec: {
    secretName: string;
    secretTemplate?: { labels?: Labels; annotations?: Labels };
    issuerRef: { group?: string; kind?: string; name: string };
    commonName?: string;
    dnsNames?: string[];
    isCA?: boolean;
    privateKey?: { algorithm: string; size: number; rotationPolicy: string };
    usages?: string[];
    duration?: string;
    renewBefore?: string;
  };
  status?: { conditions?: Condition[] };
}
export const Certificate = neighbour<Certificate>('cert-manager.io', 'Certificate', 'certificates', 'v1');

export interface Issuer extends KubeObject {
  spec: { selfSigned?: object; ca?: { secretName: string } };
}
export const Issuer = neighbour<Issuer>('cert-manager.io', 'Issuer', 'issuers', 'v1');
