import type { ServiceSpec } from '@plinth/api-openstack';
import type { Details } from '@plinth/conditions';

/** What to do about a MySQL client's error in a pod's log: 1044 and 1045 refuse the login, and 2002 and 2003 find no server. */
export function databaseRemedy(log: string, { externalDatabase }: ServiceSpec): Details | undefined {
  const field = externalDatabase ? 'spec.externalDatabase' : 'spec.databaseInstance';
  if (/\b200[23]\b.*connect/i.test(log))
    return { remedy: `check that the database runs, and ${field}`, field };
  if (!/\b104[45]\b|Access denied for user/.test(log)) return undefined;
  return {
    remedy: externalDatabase
      ? `correct username or password in Secret ${externalDatabase.secret}, or grant that user the schema`
      : "make the password in the database account's Secret the one that the database has",
  };
}
