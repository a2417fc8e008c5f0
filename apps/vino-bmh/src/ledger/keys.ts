// What `allocatedTo` holds. A node's bridge is under the node's name, which has no slash.

export const firstKey = (host: string, network: string): string => `${host}/${network}`;

/** For a host's further interfaces on one network. */
export const furtherKey = (host: string, network: string, port: string): string =>
  `${host}/${network}/${port}`;

export const hostOfKey = (key: string): string | undefined =>
  key.includes('/') ? key.slice(0, key.indexOf('/')) : undefined;
