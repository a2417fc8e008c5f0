import type { Change } from '../dry-run/outcome';
import { paint, printable } from './print';

const MAX_FIELDS = 12;
export const SIGNS = {
  create: paint('green', '+'),
  change: paint('yellow', '~'),
  delete: paint('red', '-'),
  issue: paint('green', '+'),
  preserve: paint('yellow', '~'),
  free: paint('red', '-'),
};

export function showChange({ action, kind, namespace, name, fields = [] }: Change): string[] {
  return [
    `${SIGNS[action]} ${kind} ${namespace ? `${namespace}/` : ''}${name}`,
    ...fields
      .slice(0, MAX_FIELDS)
      .map(({ field, from = 'nothing', to = 'nothing' }) => `    ${printable(`${field}: ${from} → ${to}`)}`),
    ...(fields.length > MAX_FIELDS
      ? [`    and ${fields.length - MAX_FIELDS} more, which -o yaml shows`]
      : []),
  ];
}
