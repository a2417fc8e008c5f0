import {
  annotationOf,
  complete,
  digest,
  type ObjectRef,
  Secret,
  secretData,
  secretValue,
} from '@plinth/api-kubernetes';
import { Certificate, Issuer } from '@plinth/api-openstack';
import { type Lab, NotYet, simulate } from '@plinth/lab';
import type { ApiClient } from '@plinth/runtime';
import { report } from './common';
import { type KeyPair, signCertificate } from './sign';

export const CERT_MANAGER_KINDS = [Certificate, Issuer];

const REQUEST = 'simulated.cert-manager.io/request';

const keyOf = ({ namespace = '', name }: ObjectRef) => `${namespace}/${name}`;

/** Stands in for cert-manager, with self-signed and CA Issuers. Its certificates are real, and all have EC keys. */
export class SimulatedCertManager {
  private readonly held = new Set<string>();
  private readonly renewals = new Map<string, number>();
  private wake: (ref: ObjectRef) => void = () => undefined;

  static async start(lab: Lab): Promise<SimulatedCertManager> {
    const manager = new SimulatedCertManager();
    manager.wake = await simulate(lab, 'cert-manager', Certificate, (certificate, client) =>
      manager.issue(certificate, client),
    );
    return manager;
  }

  /** Keeps a Certificate from being issued, until the function that this returns is called. */
  hold(ref: ObjectRef): () => void {
    this.held.add(keyOf(ref));
    return () => {
      this.held.delete(keyOf(ref));
      this.wake(ref);
    };
  }

  renew(ref: ObjectRef): void {
    this.renewals.set(keyOf(ref), (this.renewals.get(keyOf(ref)) ?? 0) + 1);
    this.wake(ref);
  }

  private async issue(certificate: Certificate, client: ApiClient): Promise<void> {
    const { metadata, spec } = certificate;
    const say = (status: string, message: string) =>
      report(client, Certificate, certificate, {
        conditions: [{ type: 'Ready', status, message, observedGeneration: metadata.generation }],
      });
    if (this.held.has(keyOf(metadata))) return say('False', 'Simulated delay');

    const ref = { namespace: metadata.namespace, name: spec.secretName };
    const request = digest([
      spec.dnsNames,
      spec.issuerRef.name,
      spec.duration,
      this.renewals.get(keyOf(metadata)),
    ]);
    const secret = await client.get(Secret, ref);
    if (!secret || annotationOf(secret, REQUEST) !== request) {
      const data = secretData(signCertificate(spec, await signerOf(certificate, client)));
      const { labels, annotations } = spec.secretTemplate ?? {};
      await client.apply(
        Secret,
        complete(Secret, {
          metadata: { ...ref, labels, annotations: { ...annotations, [REQUEST]: request } },
          data,
        }),
      );
    }
    await say('True', 'Simulated');
  }
}

async function signerOf(
  { metadata: { namespace }, spec }: Certificate,
  client: ApiClient,
): Promise<KeyPair | undefined> {
  const issuer = await client.get(Issuer, { namespace, name: spec.issuerRef.name });
  if (!issuer) throw new NotYet('there is no such Issuer yet');
  if (!issuer.spec.ca) return undefined;
  const secret = await client.get(Secret, { namespace, name: issuer.spec.ca.secretName });
  const [certificate, key, root] = ['tls.crt', 'tls.key', 'ca.crt'].map((name) => secretValue(secret, name));
  if (!certificate || !key) throw new NotYet('the Issuer has no key yet');
  return { 'tls.crt': certificate, 'tls.key': key, 'ca.crt': root ?? certificate };
}
