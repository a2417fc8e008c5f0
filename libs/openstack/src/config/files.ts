import { Secret, secretData, sortedEntries } from '@plinth/api-kubernetes';
import type { Outcome } from '@plinth/conditions';
import { beside, combine, ensure, type Reader, type Work } from '@plinth/runtime';
import { invalidSpec } from '../outcomes';
import { ownedMetadata, type Owner, ownerLabelsOf, type Subject } from '../service/subject';
import { LAUNCHER, wsgiScript } from './launcher';
import { osloSyntaxFault } from './oslo';

export type Files = Readonly<Record<string, string>>;

export const configSecretName = ({ owner }: Subject): string => `${owner.metadata.name}-config-data`;
export const scriptsSecretName = ({ owner }: Subject): string => `${owner.metadata.name}-scripts`;

export interface ConfigInputs {
  readonly config: Secret | undefined;
  readonly scripts: Secret | undefined;
}

export async function gatherConfig(subject: Subject, read: Reader): Promise<ConfigInputs> {
  const [config, scripts] = await Promise.all(
    [configSecretName, scriptsSecretName].map((name) =>
      read.get(Secret, beside(subject.owner, name(subject))),
    ),
  );
  return { config, scripts };
}

/** Why `defaultConfigOverwrite` cannot be delivered, if so. `taken` are the service's own names in its folder. */
export function overwriteProblems({ profile, owner }: Subject, taken: readonly string[] = []): Outcome[] {
  const generated = [
    `${profile.name}.conf`,
    `${profile.name}.conf.d`,
    'custom.conf',
    'httpd.conf',
    'my.cnf',
    'database-ca.crt',
    ...taken,
  ];
  return sortedEntries(owner.spec.defaultConfigOverwrite).flatMap(([name]) => {
    const field = `spec.defaultConfigOverwrite[${name}]`;
    if (generated.includes(name))
      return invalidSpec(
        field,
        `${field} would replace a generated file`,
        'put options in spec.customServiceConfig',
      );
    return /^(?!\.\.|\.$)[\w.-]{1,253}$/.test(name)
      ? []
      : invalidSpec(field, `${field} is not the name of a file`);
  });
}

/** Without the byte order mark of a file that was pasted in, which oslo.config would refuse. */
export const customConfigOf = ({ spec }: Owner): string =>
  (spec.customServiceConfig ?? '').replace(/^\ufeff/, '');

export function customConfigProblems({ owner }: Subject): Outcome[] {
  const field = 'spec.customServiceConfig';
  const found = osloSyntaxFault(customConfigOf(owner));
  return found ? [invalidSpec(field, `line ${found.line} of ${field} ${found.fault}`)] : [];
}

/** The generated files, with the user's beside them. */
export const withUsersFiles = ({ owner }: Subject, generated: Files): Files => ({
  ...owner.spec.defaultConfigOverwrite,
  ...generated,
  'custom.conf': customConfigOf(owner),
});

export const scriptsFor = ({ profile }: Subject): Files => ({
  'launch.sh': LAUNCHER,
  [`${profile.name}.wsgi`]: wsgiScript(profile.wsgi),
});

/** Both are Secrets: the configuration holds the database password. */
export function planConfig(subject: Subject, live: ConfigInputs, files: Files, scripts: Files): Work {
  const secret = (name: string, content: Files) => ({
    metadata: ownedMetadata(subject, name, ownerLabelsOf(subject)),
    data: secretData(content),
  });
  return combine(
    ensure(subject.owner, Secret, secret(scriptsSecretName(subject), scripts), live.scripts),
    ensure(subject.owner, Secret, secret(configSecretName(subject), files), live.config),
  );
}
