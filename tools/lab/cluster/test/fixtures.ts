import { Secret, secretData, secretValue } from '@plinth/api-kubernetes';
import { mentioning } from '../src/until';

export const object = ({ apiVersion, kind }, name, fields, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, ...metadata },
  ...fields,
});

export const secret = (name, values, metadata) =>
  object(Secret, name, { data: secretData(values) }, metadata);

export const valuesOf = (live) =>
  Object.fromEntries(Object.keys(live.data).map((key) => [key, secretValue(live, key)]));

/** Matches a condition whose message has all of `parts`. */
export const saying = (...parts) => ({ message: expect.stringMatching(mentioning(...parts)) });
