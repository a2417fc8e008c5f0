import {
  type Kind,
  type KubeObject,
  type Manifest,
  nameOf,
  Secret,
  secretValue,
} from '@plinth/api-kubernetes';
import { Certificate, DURATIONS, Issuer } from '@plinth/api-openstack';
import { done, type Outcome, waiting } from '@plinth/conditions';
import { combine, ensure, update, type Work } from '@plinth/runtime';
import { absent } from '../outcomes';
import { certificatesIn, type PemCertificate } from '../pem';
import { issuanceOf } from '../network/issuance';
import { issuerRef } from './certificates';
import { generatedMetadata, isMadeFor } from './children';
import type { SectionInputs, SectionResources } from './inputs';
import { certificateNames, secretOf } from './section';
import { authoritiesOf, type Authority, issuerLabel } from './tls-levels';

export const SELF_SIGNED = 'selfsigned-issuer';

/** The CAs that the control plane can have: none without cert-manager. */
export const authoritiesIn = ({ plane, installed }: SectionResources): Authority[] =>
  installed.certManager ? authoritiesOf(plane) : [];

/** Whether the CA is ours to make. One that was there before us stays as it is. */
export function isGenerated(
  { settings, plane, issuers }: SectionInputs,
  { issuer, isCustom }: Authority,
): boolean {
  const live = issuers.get(issuer);
  return settings.keepsAuthorities && !isCustom && (!live || isMadeFor(plane, live));
}

function ensureUnlessTheirs<T extends KubeObject>(
  { plane }: SectionInputs,
  kind: Kind<T>,
  manifest: Manifest<T>,
  live: T | undefined,
): Work {
  return live && !isMadeFor(plane, live) ? { outcome: done } : ensure(plane, kind, manifest, live);
}

function generate(inputs: SectionInputs, { endpoint, issuer: name, issuance: { ca } }: Authority): Work {
  const { plane, certificates, issuers } = inputs;
  // cert-manager would refuse to renew a CA whose key is of another type than it is told.
  const key = certificates.get(name)?.spec.privateKey ?? { algorithm: 'RSA', size: 3072 };
  const certificate = {
    metadata: generatedMetadata(plane, name),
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
    metadata: generatedMetadata(plane, name, { [issuerLabel(endpoint)]: '' }),
    spec: { ca: { secretName: name } },
  };
  return combine(
    ensureUnlessTheirs(inputs, Certificate, certificate, certificates.get(name)),
    ensure(plane, Issuer, issuer, issuers.get(name)),
  );
}

/** What a client must trust to accept the authority's certificates. */
export function rootsOf(inputs: SectionResources, { issuer }: Authority): PemCertificate[] {
  const { issuers, secrets, certificates } = inputs;
  const keyPair = issuers.get(issuer)?.spec.ca?.secretName;
  if (keyPair !== undefined) {
    const secret = secrets.get(keyPair);
    return certificatesIn(secretValue(secret, 'ca.crt') || secretValue(secret, 'tls.crt'));
  }
  // An Issuer that signs elsewhere, such as Vault, shows its CA only in what it has issued.
  return Object.values(certificateNames(inputs))
    .filter((name) => certificates.get(name)?.spec.issuerRef.name === issuer)
    .flatMap((name) => certificatesIn(secretValue(secrets.get(secretOf(name)), 'ca.crt')));
}

function check(inputs: SectionInputs, authority: Authority): Outcome {
  const { issuer: name, isCustom } = authority;
  const issuer = inputs.issuers.get(name);
  if (!issuer && isCustom) return absent(Issuer, name, 'create it, or remove customIssuer from spec.tls');
  if (!issuer)
    return waiting('WaitingForIssuer', `Issuer ${name} does not exist yet`, {
      awaited: { kind: Issuer.kind, name },
    });
  if (!issuer.spec.ca || rootsOf(inputs, authority).length > 0) return done;
  if (isGenerated(inputs, authority)) {
    const issuance = issuanceOf(name, inputs.certificates.get(name));
    if (issuance.kind !== 'ready') return issuance;
  }
  const awaited = { kind: Secret.kind, name: issuer.spec.ca.secretName };
  return waiting('WaitingForIssuer', `Secret ${awaited.name} of ${nameOf(issuer)} holds no CA yet`, {
    awaited,
  });
}

/** Gives each label to the Issuer in use alone. Those that lose one come first, as a look-up fails on two. */
function planLabels(inputs: SectionInputs): Work {
  const { issuers, labelledIssuers, settings } = inputs;
  if (!settings.keepsAuthorities) return { outcome: done };
  // A label stays where it is while its next Issuer does not exist, as the name may be a typo.
  const wanted = authoritiesIn(inputs).filter(({ issuer }) => issuers.get(issuer));
  const labels = wanted.map(({ endpoint }) => issuerLabel(endpoint));
  const generated = wanted.filter((authority) => isGenerated(inputs, authority)).map(({ issuer }) => issuer);
  const inUse = wanted.flatMap(({ issuer }) => issuers.get(issuer) ?? []);
  const retired = labelledIssuers.filter(
    ({ metadata }) => !wanted.some(({ issuer }) => issuer === metadata.name),
  );
  const byName = new Map([...retired, ...inUse].map((issuer) => [issuer.metadata.name, issuer]));
  const writes = [...byName].flatMap(([name, live]) => {
    const kept = Object.entries(live.metadata.labels ?? {}).filter(([key]) => !labels.includes(key));
    const own = wanted
      .filter(({ issuer }) => issuer === name)
      .map(({ endpoint }) => [issuerLabel(endpoint), ''] as const);
    const next = { ...live, metadata: { ...live.metadata, labels: Object.fromEntries([...kept, ...own]) } };
    // A generated Issuer gets its own label with the rest of it.
    const isLeftToApply =
      generated.includes(name) && !labelledIssuers.some(({ metadata }) => metadata.name === name);
    return isLeftToApply ? [] : update(Issuer, next, live);
  });
  return { writes, outcome: done };
}

/** Makes the CAs that are ours to make, and waits for them all. */
export function planAuthorities(inputs: SectionInputs): Work {
  const authorities = authoritiesIn(inputs);
  const generated = authorities.filter((authority) => isGenerated(inputs, authority));
  const signer = { metadata: generatedMetadata(inputs.plane, SELF_SIGNED), spec: { selfSigned: {} } };
  return combine(
    planLabels(inputs),
    ...(generated.length > 0
      ? [ensureUnlessTheirs(inputs, Issuer, signer, inputs.issuers.get(SELF_SIGNED))]
      : []),
    ...generated.map((authority) => generate(inputs, authority)),
    ...authorities.map((authority) => ({ outcome: check(inputs, authority) })),
  );
}
