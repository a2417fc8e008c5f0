/** An object that has to appear or change. Without a namespace it is cluster-wide, or in the namespace of the reporter. */
export interface AwaitedObject {
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
}

/** Why something is as it is. No part holds a time, or the status would be rewritten for ever. */
export interface Cause {
  /** One word in CamelCase. */
  readonly reason: string;
  /** What is wrong or awaited, in words that name the object or field concerned. */
  readonly cause: string;
  /** What a person can do about it. */
  readonly remedy?: string;
  /** The path of the reporter's field that is at fault, such as `spec.networks[0].mtu`. */
  readonly field?: string;
  readonly awaited?: AwaitedObject;
  /** The line at fault, where `awaited` holds a text such as a template. */
  readonly line?: number;
}

export type Details = Omit<Cause, 'reason' | 'cause'>;

export const sentenceOf = ({ cause, remedy }: Cause): string => (remedy ? `${cause}; ${remedy}` : cause);

/** Names an object that exists, for `awaited`. */
export const awaiting = ({
  kind,
  metadata,
}: {
  kind: string;
  metadata: Omit<AwaitedObject, 'kind'>;
}): AwaitedObject => ({
  kind,
  name: metadata.name,
  namespace: metadata.namespace,
});
