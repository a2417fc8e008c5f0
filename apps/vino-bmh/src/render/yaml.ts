import { escapeForYaml } from '@plinth/api-kubernetes';
import { stringify } from 'yaml';

/** With sorted keys. Every string is quoted: to Ansible, a bare `52:54:00:06:00:00` is a number. */
export const toYaml = (value: object): string =>
  escapeForYaml(
    stringify(value, {
      version: '1.1',
      defaultStringType: 'QUOTE_DOUBLE',
      defaultKeyType: 'PLAIN',
      doubleQuotedAsJSON: true,
      aliasDuplicateObjects: false,
      sortMapEntries: true,
      lineWidth: 0,
    }),
  );
