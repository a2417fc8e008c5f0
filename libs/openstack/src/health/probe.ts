// The requests of one check. What they find is data, which a pure function judges.
import { isRecord } from '@plinth/api-kubernetes';
import type { Http, HttpRequest } from '@plinth/keystone-client';
import { messageOf } from '@plinth/runtime';
import { MONITOR_PORT } from '../workload/pod';

export interface Login {
  /** Keystone's. */
  readonly url: string;
  readonly user: string;
  readonly password: string;
  /** Without one, the token has no scope. */
  readonly project?: string;
  /** The certificates to trust. */
  readonly ca: string | undefined;
  /** A URL to read with the token. */
  readonly then?: string;
}

export interface Probe {
  /** A pod to ask what it finds, and the name of its check. */
  readonly pod?: { readonly address: string; readonly check: string };
  readonly login?: Login;
}

/** A status, or why there was none. */
export type Answer = { readonly status: number } | { readonly error: string };

export interface Findings {
  /** Absent if no pod has answered. */
  readonly pod?: Readonly<Record<string, unknown>>;
  readonly login?: Answer;
  readonly request?: Answer;
}

/** Whether a pod or Keystone has said anything at all. */
export const isAnswered = ({ pod, login }: Findings): boolean =>
  pod !== undefined || (login !== undefined && 'status' in login);

const DEADLINE_MS = 9000;

async function ask(http: Http, request: HttpRequest): Promise<{ answer: Answer; token?: string }> {
  try {
    const { status, headers } = await http({ ...request, deadlineMs: DEADLINE_MS });
    return { answer: { status }, token: headers['x-subject-token']?.toString() };
  } catch (error) {
    // OpenSSL names its thread and its source file, which differ from one process to the next.
    return {
      answer: { error: messageOf(error).replace(/[0-9A-F]+:error:\w+:SSL routines:\w*:([^:]+).*/s, '$1') },
    };
  }
}

async function logIn(http: Http, { url, user, password, project, ca, then }: Login): Promise<Findings> {
  const domain = { id: 'default' };
  const auth = {
    identity: { methods: ['password'], password: { user: { name: user, domain, password } } },
    scope: project === undefined ? 'unscoped' : { project: { name: project, domain } },
  };
  const tokens = `${url.replace(/(\/v3)?\/*$/, '')}/v3/auth/tokens?nocatalog`;
  const { answer: login, token } = await ask(http, { method: 'POST', url: tokens, body: { auth }, ca });
  if (!token || !then) return { login };
  const { answer } = await ask(http, { method: 'GET', url: then, headers: { 'x-auth-token': token }, ca });
  return { login, request: answer };
}

async function askPod(http: Http, { address, check }: NonNullable<Probe['pod']>): Promise<Findings['pod']> {
  try {
    const url = `http://pod:${MONITOR_PORT}/${check}`;
    const found: unknown = JSON.parse(
      (await http({ method: 'GET', url, address, deadlineMs: DEADLINE_MS })).text,
    );
    return isRecord(found) ? found : undefined;
  } catch {
    // The login decides then.
    return undefined;
  }
}

/** It never rejects. No login is tried without a database, where it would only hold a worker. */
export async function runProbe(http: Http, probe: Probe): Promise<Findings> {
  const pod = probe.pod && (await askPod(http, probe.pod));
  const hasDatabase = pod?.databaseError === undefined && pod?.schema !== 'empty';
  return { pod, ...(probe.login && hasDatabase && (await logIn(http, probe.login))) };
}
