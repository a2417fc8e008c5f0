import { remembered, Secret, secretData, secretValue } from '@plinth/api-kubernetes';
import { NAME_LABEL } from '@plinth/api-vino';
import { awaiting, done, stalled, waiting } from '@plinth/conditions';
import { createIfAbsent, type Step } from '@plinth/runtime';
import type { Inputs } from '../inputs';
import { authorityNameOf, idOf, labelsOf } from '../names';
import { type Authority, authorityOf, newAuthority } from './certificates';

const parsed = remembered((secret: Secret) => ({
  authority: authorityOf(secretValue(secret, 'ca.crt'), secretValue(secret, 'ca.key')),
}));

export const authorityIn = (secret: Secret): Authority | undefined => parsed(secret).authority;

/** Ironic may trust the CA that signed the records' certificates, so no other takes its place unasked. */
export const needsNewAuthority = ({ vino, secrets, records }: Inputs): boolean =>
  !secrets.has(authorityNameOf(vino)) && ![...records.values()].some(({ spec }) => spec.certificate);

export function authorityStep(inputs: Inputs): Step {
  const { vino, secrets, settings, newKey, now } = inputs;
  const id = 'authority';
  const ref = { namespace: settings.namespace, name: authorityNameOf(vino) };
  const name = `Secret ${ref.namespace}/${ref.name}`;
  const live = secrets.get(ref.name);
  if (live && authorityIn(live)) return { id, outcome: done };
  if (live) {
    const cause = `${name} has no certificate in ca.crt with its RSA key in ca.key`;
    return { id, outcome: stalled('InvalidCA', cause, { remedy: 'restore it', awaited: awaiting(live) }) };
  }
  if (!newKey && needsNewAuthority(inputs)) return { id, outcome: waiting('RollingOut', `making ${name}`) };
  if (!newKey) {
    const remedy = `restore it, or get a new CA with: kubectl delete hypervisors -n ${ref.namespace} -l ${NAME_LABEL}=${labelsOf(vino)[NAME_LABEL] ?? ''}`;
    const awaited = { kind: Secret.kind, ...ref };
    return { id, outcome: stalled('CALost', `${name}, the CA of the BMCs, is gone`, { remedy, awaited }) };
  }
  const { certificate, key } = newAuthority(newKey, idOf(vino), now);
  const secret = {
    metadata: { ...ref, labels: labelsOf(vino) },
    type: 'Opaque',
    data: secretData({ 'ca.crt': certificate, 'ca.key': key }),
  };
  return {
    id,
    writes: [createIfAbsent(Secret, secret, live)],
    outcome: waiting('RollingOut', `making ${name}`),
  };
}
