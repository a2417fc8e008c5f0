import { stringify } from 'yaml';

export const NOTICE = 'Written by `npm run generate`. Change the source, not this file.';

// YAML 1.1 quotes words like `on`, which kubectl would read as booleans.
export const toYaml = (...documents: unknown[]): string =>
  `# ${NOTICE}\n${documents.map((document) => stringify(document, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 })).join('---\n')}`;
