import { hash } from 'node:crypto';
import { digest } from '@plinth/api-kubernetes';
import { BoundedMap } from './bounded-map';

const known = new BoundedMap<string, string>(4000);

/** `digest`, for large plain data that comes up in pass after pass: it is recognised without sorting its keys. */
export function recurringDigest(value: object): string {
  return known.getOrCompute(hash('sha256', JSON.stringify(value), 'base64'), () => digest(value));
}
