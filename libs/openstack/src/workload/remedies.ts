import type { ServiceSpec } from '@plinth/api-openstack';
import type { Details } from '@plinth/conditions';
import { ALLOW_NEW_SCHEMA } from '../release/course';

const databaseField = ({ externalDatabase }: ServiceSpec) =>
  externalDatabase ? 'spec.externalDatabase' : 'spec.databaseInstance';

export const REMEDIES = {
  unreachable: (spec: ServiceSpec): Details => ({
    remedy: `check that the database runs, and ${databaseField(spec)}`,
    field: databaseField(spec),
  }),
  refused: ({ externalDatabase }: ServiceSpec): Details => ({
    remedy: externalDatabase
      ? `correct username or password in Secret ${externalDatabase.secret}, or grant that user the schema`
      : "make the password in the database account's Secret the one that the database has",
  }),
  noTls: (): Details => ({ remedy: 'give the database a certificate from that CA, or take the CA away' }),
  lostSchema: (): Details => ({
    remedy: `restore the database from a backup, or annotate this object with ${ALLOW_NEW_SCHEMA}=true to start with a new schema`,
  }),
  olderSchema: (): Details => ({
    remedy: `use the image of the schema's release, restore a later backup, or annotate this object with ${ALLOW_NEW_SCHEMA}=true to migrate it`,
  }),
  newerSchema: (): Details => ({
    remedy: "use the image of the schema's release, or restore an earlier backup",
    field: 'spec.containerImage',
  }),
  movedTag: (): Details => ({
    remedy: 'name an image by its digest, or by a tag of its own release',
    field: 'spec.containerImage',
  }),
};

/** MySQL's client says 1044 and 1045 for a refused login, 2002 and 2003 for no server, and 2026 for a fault in TLS. */
const SIGNS: readonly (readonly [RegExp, (spec: ServiceSpec) => Details])[] = [
  [/\b2026\b.*(TLS|SSL)|\b2003\b.*\bSSL\b/, REMEDIES.noTls],
  [/\b200[23]\b.*connect/i, REMEDIES.unreachable],
  [/\b104[45]\b|Access denied for user/, REMEDIES.refused],
  [/the schema in the database is empty/, REMEDIES.lostSchema],
  [/the schema in the database is of an older/, REMEDIES.olderSchema],
  [/the schema in the database is of a newer/, REMEDIES.newerSchema],
  [/the tag of the image has moved/, REMEDIES.movedTag],
];

/** What to do about the line of a pod's log that says why it ended. */
export const remedyFor = (log: string, spec: ServiceSpec): Details | undefined =>
  SIGNS.find(([sign]) => sign.test(log))?.[1](spec);
