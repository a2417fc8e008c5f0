import type { Files } from '../config/files';
import type { Subject } from '../service/subject';
import { PATHS } from '../workload/pod';

export interface DatabaseConnection {
  readonly host: string;
  readonly port?: number;
  readonly schema: string;
  readonly user: string;
  readonly password: string;
  /** Connect by TLS, trusting the pod's CA bundle or this certificate. */
  readonly trust?: 'bundle' | { readonly certificate: string };
}

/** It carries no credentials: the services hand it to a parser that rejects percent-encoding. */
export function connectionUrl({ host, port, schema }: DatabaseConnection): string {
  const authority = `${host.includes(':') ? `[${host}]` : host}${port === undefined ? '' : `:${port}`}`;
  return `mysql+pymysql://${authority}/${schema}?read_default_file=${PATHS.databaseOptions}`;
}

/** `my.cnf` as PyMySQL reads it: it takes one pair of quotes off, and knows no escapes. */
export function connectionFiles({ profile }: Subject, { user, password, trust }: DatabaseConnection): Files {
  const authority = trust === 'bundle' ? PATHS.caBundle : `/etc/${profile.name}/database-ca.crt`;
  const lines = [
    '[client]',
    `user="${user}"`,
    `password="${password}"`,
    ...(trust ? ['ssl=1', `ssl-ca=${authority}`] : ['ssl=0']),
  ];
  return {
    'my.cnf': `${lines.join('\n')}\n`,
    ...(typeof trust === 'object' && { 'database-ca.crt': trust.certificate }),
  };
}
