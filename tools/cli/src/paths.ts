import { isList, isRecord, own } from '@plinth/api-kubernetes';

export type Path = readonly (string | number)[];

/** As messages name a field: `spec.networks[0].name`. */
export const showPath = (path: Path): string =>
  path
    .map((step, index) =>
      typeof step === 'number' || !/^[\w-]+$/.test(step) ? `[${step}]` : index === 0 ? step : `.${step}`,
    )
    .join('');

export const parsePath = (text: string): Path =>
  [...text.matchAll(/\[([^\]]*)\]|([^.[\]]+)/g)].map(([, key, name = '']) =>
    key === undefined ? name : /^\d+$/.test(key) ? Number(key) : key,
  );

export const valueAt = (root: unknown, ...path: Path): unknown =>
  path.reduce(
    (value, step) =>
      isList(value) ? value[Number(step)] : isRecord(value) ? own(value, String(step)) : undefined,
    root,
  );

export function textAt(root: unknown, ...path: Path): string | undefined {
  const value = valueAt(root, ...path);
  return typeof value === 'string' ? value : undefined;
}

export function listAt(root: unknown, ...path: Path): unknown[] {
  const value = valueAt(root, ...path);
  return isList(value) ? value : [];
}

export function recordAt(root: unknown, ...path: Path): Record<string, unknown> {
  const value = valueAt(root, ...path);
  return isRecord(value) ? value : {};
}
