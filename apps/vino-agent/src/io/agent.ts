import { existsSync, watch } from 'node:fs';
import { AGENT_PATHS, AGENT_PORTS, type HypervisorSpec } from '@plinth/api-vino';
import { failed, type Outcome, reportedCauses, textOf, waiting, withCauses } from '@plinth/conditions';
import { type ApiClient, messageOf, pause, serve } from '@plinth/runtime';
import type { Logger } from 'pino';
import type { Settings } from '../settings';
import { Authenticator } from './authenticator';
import { Bridges } from './bridges';
import { DhcpServers } from './dhcp-servers';
import { chooseCertificate, loadKey } from './identity';
import { type DomainEvent, libvirt } from './libvirt';
import { followLinks } from './links';
import { createMetrics } from './metrics';
import { readNodeFacts } from './node-facts';
import { Passes } from './passes';
import { NodeRecord } from './record';
import { RedfishListeners } from './redfish-listeners';
import { redfishRoutes } from './redfish-routes';
import { Vms } from './vms';

const RECONNECT_MS = 1000;

/** Brings the node in line with its record whenever that, libvirt or a bridge changes. Gives the way to stop. */
export async function startAgent(
  settings: Settings,
  client: ApiClient,
  log: Logger,
): Promise<() => Promise<void>> {
  const { node, address, vino } = settings;
  const stopping = new AbortController();
  const { signal } = stopping;
  const passes = new Passes(pass);
  const wake = () => passes.wake();
  const { key, publicKey } = await loadKey();
  const vms = new Vms(vino, node, log);
  const bridges = await Bridges.load(new DhcpServers(log, wake), node);
  const record = new NodeRecord(client, settings, log, wake);
  const authenticator = new Authenticator();
  const metrics = createMetrics(vms);
  /** `current` once a pass has seen what libvirt has. */
  let connection: 'none' | 'new' | 'current' = 'none';
  let lastProblems = '';
  /** It has a record, and Redfish is not open for it yet. */
  let isStarting = false;

  const routes = redfishRoutes({
    vms,
    authenticator,
    log,
    isCurrent: () => connection === 'current',
    onChange: wake,
    onResponse: (method, code, seconds) => metrics.requests.observe({ method, code }, seconds),
  });
  await routes.ready();
  const listeners = new RedfishListeners(routes, address);

  async function convergeVms(spec: HypervisorSpec): Promise<Outcome[]> {
    const isNew = connection === 'new';
    await vms.refresh();
    const removals = await vms.remove(spec);
    const ofBridges = await bridges.converge(
      spec,
      vms.ours.map(({ state }) => state.spec),
    );
    const facts = await readNodeFacts(node, spec.accelerator === 'kvm');
    const definitions = await vms.define(spec, facts, new Set(ofBridges.keys()));
    const changes = isNew ? await vms.applyStates() : [];
    const starts = await vms.restorePower();
    if (isNew && connection === 'new') connection = 'current';
    return [...removals, ...ofBridges.values(), ...definitions, ...changes, ...starts];
  }

  async function convergeRedfish(spec: HypervisorSpec): Promise<Outcome[]> {
    const { pair, problem } = await chooseCertificate(spec, { key, address, node });
    const needsPlain = vms.ours.some(({ state }) => state.spec.plainHttp);
    await listeners.converge(pair, needsPlain);
    return problem ? [problem] : [];
  }

  async function pass(): Promise<boolean> {
    const snapshot = await record.read();
    if (!snapshot) return true;
    const { spec, live } = snapshot;
    authenticator.accepted = spec.credentials;
    isStarting ||= connection !== 'current';
    const caught = (error: unknown) => [
      failed('AgentError', `the agent on node ${node}: ${messageOf(error)}`),
    ];
    const ofVms = connection === 'none' ? undefined : await convergeVms(spec).catch(caught);
    const noLibvirt = waiting('LibvirtUnavailable', `libvirt is not running on node ${node}`);
    const [first, ...others] = [...(ofVms ?? [noLibvirt]), ...(await convergeRedfish(spec).catch(caught))];
    isStarting = connection !== 'current';
    const overall = first && withCauses(first, others);
    const text = overall ? textOf(overall) : '';
    if (text !== lastProblems) log.info({ problems: (lastProblems = text) }, text ? 'not ready' : 'ready');
    metrics.problems.set(first ? others.length + 1 : 0);
    const status = {
      publicKey,
      vms: vms.status,
      bridges: bridges.names,
      causes: overall && reportedCauses(overall),
    };
    try {
      if (live) await record.report(live, status);
    } catch (error) {
      log.warn({ error }, 'cannot write the status');
      return false;
    }
    return !overall;
  }

  async function followLibvirt(): Promise<void> {
    const onOpen = () => {
      connection = 'new';
      wake();
    };
    const onEvent = (event: DomainEvent) => {
      vms.onEvent(event);
      wake();
    };
    while (!signal.aborted) {
      await libvirt
        .follow(onOpen, onEvent, signal)
        .catch((error: unknown) => signal.aborted || log.error({ error }, 'cannot run virsh'));
      if (connection !== 'none') wake();
      connection = 'none';
      await pause(RECONNECT_MS, signal);
    }
  }

  await vms.load();
  await record.start();
  void followLibvirt();
  followLinks((name) => bridges.isConcernedWith(name) && wake(), signal);
  if (existsSync(AGENT_PATHS.tls)) watch(AGENT_PATHS.tls, { signal }, wake);
  const probes = await serve({
    host: address,
    port: AGENT_PORTS.probes,
    registry: metrics.registry,
    problems: () => (connection === 'none' ? ['libvirt is not running'] : isStarting ? ['starting'] : []),
  });
  log.info({ url: probes.url, node, vino }, 'listening');
  wake();

  return async () => {
    await Promise.all([listeners.close(), passes.stop(), record.stop(), probes.close()]);
    stopping.abort();
  };
}
