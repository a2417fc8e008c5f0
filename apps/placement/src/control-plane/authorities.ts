import { type Kind, type KubeObject, type Manifest, nameOf, secretValue } from '@plinth/api-kubernetes';
import { Certificate, Issuer } from '@plinth/api-openstack';
import { DURATIONS } from '@plinth/api-placement';
import { done, type Outcome, waiting } from '@plinth/conditions';
import { certificatesIn, combine, ensure, missing, type PemCertificate, type Work } from '@plinth/openstack';
import { issuanceOf, ISSUED, issuerRef, secretOf } from './certificates';
import { generatedMetadata, isMadeFor } from './children';
import type { Inputs, Resources } from './gather';
import { authoritiesOf, type Authority } from './section';

export const SELF_SIGNED = 'selfsigned-issuer';

/** The CAs that the control plane can have: none without cert-manager. */
export const authoritiesIn = ({ plane, installed }: Resources): Authority[] =>
  installed.certManager ? authoritiesOf(plane) : [];

/** Whether the CA is ours to make. One that was there before us stays as it is. */
export function isGenerated({ settings, parent, issuers }: Inputs, { issuer, isCustom }: Authority): boolean {
  const live = issuers.get(issuer);
  return settings.mode === 'standalone' && !isCustom && (!live || isMadeFor(parent, live));
}

function ensureUnlessTheirs<T extends KubeObject>(
  { parent }: Inputs,
  kind: Kind<T>,
  manifest: Manifest<T>,
  live: T | undefined,
): Work {
  return live && !isMadeFor(parent, live) ? { outcome: done } : ensure(parent, kind, manifest, live);
}

function generate(inputs: Inputs, { endpoint, issuer: name, issuance: { ca } }: Authority): Work {
  const { parent, certificates, issuers } = inputs;
  // cert-manager would refuse to renew a CA whose key is of another type than it is told.
  const key = certificates.get(name)?.spec.privateKey ?? { algorithm: 'RSA', size: 3072 };
  const certificate = {
    metadata: generatedMetadata(parent, name),
    spec: {
      isCA: true,
      commonName: name,
      secretName: name,
      secretTemplate: { labels: { 'ca-cert': '' } },
      // With a new key at each renewal, what it has signed would stop being valid.
      privateKey: { ...key, rotationPolicy: 'Never' },
      issuerRef: issuerRef(SELF_SIGNED),
      duration: ca?.duration || DURATIONS.ca,
      renewBefore: ca?.renewBefore || undefined,
    },
  };
  const issuer = {
    metadata: generatedMetadata(parent, name, { [`osp-rootca-issuer-${endpoint}`]: '' }),
    spec: { ca: { secretName: name } },
  };
  return combine(
    ensureUnlessTheirs(inputs, Certificate, certificate, certificates.get(name)),
    ensure(parent, Issuer, issuer, issuers.get(name)),
  );
}

/** What a client must trust to accept the authority's certificates. */
export function rootsOf(
  { issuers, secrets, certificates }: Resources,
  { issuer }: Authority,
): PemCertificate[] {
  const keyPair = issuers.get(issuer)?.spec.ca?.secretName;
  if (keyPair !== undefined) {
    const secret = secrets.get(keyPair);
    return certificatesIn(secretValue(secret, 'ca.crt') || secretValue(secret, 'tls.crt'));
  }
  // An Issuer that signs elsewhere, such as Vault, shows its CA only in what it has issued.
  return Object.values(ISSUED)
    .filter((name) => certificates.get(name)?.spec.issuerRef.name === issuer)
    .flatMap((name) => certificatesIn(secretValue(secrets.get(secretOf(name)), 'ca.crt')));
}

function check(inputs: Inputs, authority: Authority): Outcome {
  const { issuer: name, isCustom } = authority;
  const issuer = inputs.issuers.get(name);
  if (!issuer && isCustom)
    return missing(`Issuer ${name} does not exist; create it, or remove customIssuer from spec.tls`);
  if (!issuer) return waiting('Requested', `Issuer ${name} does not exist yet`);
  if (!issuer.spec.ca || rootsOf(inputs, authority).length > 0) return done;
  if (isGenerated(inputs, authority)) {
    const issuance = issuanceOf(name, inputs.certificates.get(name));
    if (issuance.kind !== 'ready') return issuance;
  }
  return waiting('Requested', `Secret ${issuer.spec.ca.secretName} of ${nameOf(issuer)} holds no CA yet`);
}

/** Makes the CAs that are ours to make, and waits for them all. */
export function planAuthorities(inputs: Inputs): Work {
  const authorities = authoritiesIn(inputs);
  const generated = authorities.filter((authority) => isGenerated(inputs, authority));
  const signer = { metadata: generatedMetadata(inputs.parent, SELF_SIGNED), spec: { selfSigned: {} } };
  return combine(
    ...(generated.length > 0
      ? [ensureUnlessTheirs(inputs, Issuer, signer, inputs.issuers.get(SELF_SIGNED))]
      : []),
    ...generated.map((authority) => generate(inputs, authority)),
    ...authorities.map((authority) => ({ outcome: check(inputs, authority) })),
  );
}
