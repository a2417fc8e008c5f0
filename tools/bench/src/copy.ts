// An app's result, as the requests that would make a copy of it under other names.
import type { Kind, KubeObject } from '@plinth/api-kubernetes';
import { ownedPart } from '@plinth/runtime';
import { PREFIX } from './scenarios';

/** A placeholder in a request's body for the resourceVersion of the last reply. */
export const VERSION = '<version>';

export interface Request {
  readonly method: string;
  readonly path: string;
  readonly contentType: string;
  /** The path of the object. */
  readonly object: string;
  readonly body: string;
}

export type How = 'apply' | 'create' | 'update' | 'finalizers' | 'status';

/** What a client would send: the object without what the API server has filled in and would refuse. */
function bodyOf(stored: KubeObject, how: How, manager: string): unknown {
  const { name, namespace, labels, annotations, finalizers, ownerReferences } = stored.metadata;
  const metadata = {
    name,
    namespace,
    labels,
    annotations,
    finalizers,
    ownerReferences,
    resourceVersion: VERSION,
  };
  const { apiVersion, kind, status } = stored;
  if (how === 'apply') return ownedPart(stored, manager);
  if (how === 'finalizers') return { metadata: { finalizers } };
  return how === 'status'
    ? { apiVersion, kind, metadata, status }
    : { ...stored, metadata, status: undefined };
}

export class Copy {
  constructor(
    private readonly prefix: string,
    private readonly manager: string,
  ) {}

  rename(text: string): string {
    return text.replaceAll(PREFIX, this.prefix);
  }

  request(kind: Kind, stored: KubeObject, how: How): Request {
    const { namespace, name } = stored.metadata;
    const root = `${kind.group ? '/apis' : '/api'}/${kind.apiVersion}`;
    const collection = this.rename(`${root}${namespace ? `/namespaces/${namespace}` : ''}/${kind.plural}`);
    const object = `${collection}/${this.rename(name)}`;
    // As cheap as an apply can be: any other validation parses the body twice.
    const applying = `${object}?fieldManager=${this.manager}&force=true&fieldValidation=Ignore`;
    const [method, path, type] = (
      {
        apply: ['PATCH', applying, 'apply-patch+yaml'],
        create: ['POST', collection, 'json'],
        update: ['PUT', object, 'json'],
        finalizers: ['PATCH', object, 'merge-patch+json'],
        status: ['PUT', `${object}/status`, 'json'],
      } as const
    )[how];
    const isAssigned = (key: string) =>
      /^clusterIPs?$|controller-uid$/.test(key) || (kind.kind === 'Job' && key === 'selector');
    const body = JSON.stringify(bodyOf(stored, how, this.manager), (key, value: unknown) =>
      isAssigned(key) ? undefined : value,
    );
    return { method, path, contentType: `application/${type}`, object, body: this.rename(body) };
  }
}
