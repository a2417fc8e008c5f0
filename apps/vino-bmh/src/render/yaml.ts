import { escapeForYaml } from '@plinth/api-kubernetes';
import { stringify } from 'yaml';

const MERGE = 'tag:yaml.org,2002:merge';

/** With sorted keys. Every string is quoted: to Ansible, a bare `52:54:00:06:00:00` is a number. */
export const toYaml = (value: object): string =>
  escapeForYaml(
    stringify(value, {
      version: '1.1',
      // Otherwise a user's key `<<` is written bare, and read as a merge.
      customTags: (tags) =>
        tags.map((tag) =>
          typeof tag === 'object' && tag.tag === MERGE ? { ...tag, identify: () => false } : tag,
        ),
      defaultStringType: 'QUOTE_DOUBLE',
      defaultKeyType: 'PLAIN',
      doubleQuotedAsJSON: true,
      aliasDuplicateObjects: false,
      sortMapEntries: true,
      lineWidth: 0,
    }),
  );
