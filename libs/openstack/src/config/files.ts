import { sortedEntries } from '@plinth/api-kubernetes';
import type { Outcome } from '@plinth/conditions';
import { invalidSpec } from '../outcomes';
import type { Owner, Subject } from '../service/subject';

/** The content of each file, by its path in its folder. */
export type Files = Readonly<Record<string, string>>;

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
    if (generated.includes(name) || name.startsWith(`${profile.name}.conf.d_`))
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

/** oslo.config would refuse the byte order mark of a file that was pasted in. */
export const withoutMark = (text = ''): string => text.replace(/^\ufeff/, '');

export const customConfigOf = ({ spec }: Owner): string => withoutMark(spec.customServiceConfig);

/** The generated files, with the user's beside them. */
export const withUsersFiles = ({ owner }: Subject, generated: Files): Files => ({
  ...owner.spec.defaultConfigOverwrite,
  ...generated,
  'custom.conf': customConfigOf(owner),
});
