import { lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { Agent, buildConnector, type Dispatcher, interceptors } from 'undici';
import { addressFault } from './address';

const SILENCE_MS = 30_000;

/** Checks the addresses that are then dialled, so that a name cannot change its meaning in between. */
const checkedLookup: LookupFunction = (name, options, callback) =>
  lookup(name, { ...options, all: true }, (error, addresses) => {
    const [fault] = error ? [] : addresses.flatMap(({ address }) => addressFault(address) ?? []);
    callback(error ?? (fault ? new Error(fault) : null), addresses);
  });

/** Each redirect passes through here too. */
function checkedConnector(rejectUnauthorized: boolean): buildConnector.connector {
  const connect = buildConnector({ lookup: checkedLookup, autoSelectFamily: true, rejectUnauthorized });
  return (options, callback) => {
    const fault = isIP(options.hostname) ? addressFault(options.hostname) : undefined;
    if (fault) callback(new Error(fault), null);
    else connect(options, callback);
  };
}

/** Follows redirects, and never reaches the node's loopback. `verify` is about the server's certificate. */
export const downloadClient = ({ verify }: { verify: boolean }): Dispatcher =>
  new Agent({
    connect: checkedConnector(verify),
    headersTimeout: SILENCE_MS,
    bodyTimeout: SILENCE_MS,
  }).compose(interceptors.redirect({ maxRedirections: 5 }));
