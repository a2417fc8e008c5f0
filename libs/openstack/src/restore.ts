import { ConfigMap, controllerOf, labelOf, Secret } from '@plinth/api-kubernetes';
import { MariaDbAccount } from '@plinth/api-openstack';
import { type DurableState, stateRef } from '@plinth/runtime';
import { accountName } from './database/gather';
import type { ServiceInputs } from './gather';
import { recordName } from './release/record';

/** What a service has that cannot be made again: the record of its schema, and its generated database login. */
export function serviceState({
  subject,
  releases,
  database,
  config,
}: ServiceInputs): Required<Omit<DurableState, 'implied'>> {
  const { profile, owner } = subject;
  const hasAccount = database.protocol === 'account';
  const found = [releases.record, ...(hasAccount ? [database.account, database.secret] : [])];
  const login = [
    { kind: MariaDbAccount.kind, name: accountName(subject) },
    { kind: Secret.kind, name: database.secretName },
  ];
  const usual = [{ kind: ConfigMap.kind, name: recordName(subject) }, ...(hasAccount ? login : [])];
  const files = config.config;
  return {
    present: found.flatMap((object) => (object ? stateRef(object) : [])),
    // Velero's label stays for good, also on an object that has long been at work.
    expected: owner.status?.hash ? [] : usual,
    // Backups drop owner references, and keep labels.
    showsRestore:
      files !== undefined &&
      !controllerOf(files) &&
      labelOf(files, `${profile.name}.openstack.org/name`) === owner.metadata.name,
  };
}
