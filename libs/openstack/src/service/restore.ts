import { ConfigMap, Secret } from '@plinth/api-kubernetes';
import { MariaDbAccount } from '@plinth/api-openstack';
import { type DurableState, stateRef } from '@plinth/runtime';
import { isRestoredRevision } from '../config/revision';
import { accountName } from '../database/gather';
import { recordName } from '../release/record';
import type { ServiceInputs } from './inputs';

export type ServiceState = Required<Omit<DurableState, 'implied'>>;

/** What a service has that cannot be made again: the record of its schema, and its generated database login. */
export function serviceState({ subject, release, database, revisions }: ServiceInputs): ServiceState {
  const { owner } = subject;
  const hasAccount = database.protocol === 'account';
  const found = [release.record, ...(hasAccount ? [database.account, database.secret] : [])];
  const login = [
    { kind: MariaDbAccount.kind, name: accountName(subject) },
    { kind: Secret.kind, name: database.secretName },
  ];
  const usual = [{ kind: ConfigMap.kind, name: recordName(subject) }, ...(hasAccount ? login : [])];
  return {
    present: found.flatMap((object) => (object ? stateRef(object) : [])),
    // Velero's label is never removed, so an object whose status shows that it has run expects nothing.
    expected: owner.status?.hash ? [] : usual,
    showsRestore: revisions.some((secret) => isRestoredRevision(subject, secret)),
  };
}
