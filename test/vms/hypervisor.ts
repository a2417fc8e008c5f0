// The lab's node as a hypervisor: the shipped images under its kubelet, and a server for the guests to boot from.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify, stripVTControlCharacters } from 'node:util';
import { Node, Pod, Secret, secretValue } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import { AGENT_PORTS, Hypervisor, Vino } from '@plinth/api-vino';
import { findCondition, isTrue } from '@plinth/conditions';
import { mentioning, until } from '@plinth/lab';
import {
  ctr,
  GUEST_SHELL_PORT,
  importHypervisorImages,
  NODE_ADDRESS,
  nodeCache,
  startFullLab,
} from '@plinth/lab-node';
import { installVinoAgent, SimulatedMetal3 } from '@plinth/lab-stand-ins';
import { Agent, request } from 'undici';

export const RUNTIME = 'vino-system';
export const FILES = `http://${NODE_ADDRESS}:8090`;
export const REDFISH = `https://${NODE_ADDRESS}:${AGENT_PORTS.https}`;
export const VINO = { namespace: 'default', name: 'lab' };

export const run = async (...command) => (await promisify(execFile)(command[0], command.slice(1))).stdout;
export const eventually = (check) => until(check, { timeoutMs: 180_000 });

const SCRIPT =
  '#!ipxe\nkernel vmlinuz console=ttyS0 quiet mitigations=off initrd=initrd\ninitrd initrd\nboot\n';

async function serveFiles(lab) {
  const server = createServer(({ url }, response) => {
    const file = join(nodeCache().guest, url);
    if (url === '/dualboot.ipxe') response.end(SCRIPT);
    else if (url === '/to-loopback')
      response.writeHead(302, { location: 'http://127.0.0.1:8090/ipxe.iso' }).end();
    else if (url === '/huge') response.writeHead(200, { 'content-length': 2 ** 40 }).write('x');
    else if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  await once(server.listen(8090), 'listening');
  lab.onStop(() => server.close().closeAllConnections());
}

export class LabHypervisor {
  static async start() {
    const lab = await startFullLab({ crds: ['deploy/crds/vino-bmh'], foreignKinds: [BareMetalHost] });
    const hypervisor = new LabHypervisor(lab);
    await Promise.all([importHypervisorImages(), installVinoAgent(lab), serveFiles(lab)]);
    hypervisor.metal3 = await SimulatedMetal3.start(lab);
    await hypervisor.labelNode('true');
    await lab.startApp('vino-bmh');
    return hypervisor;
  }

  /** `vino` names the Vino on the lab's node. */
  constructor(lab, vino = VINO) {
    this.vino = vino;
    this.lab = lab;
    this.client = lab.client;
    // The test files share the lab's /var/lib.
    lab.onStop(() => rmSync('/var/lib/vino', { recursive: true, force: true }));
  }

  labelNode(value) {
    return this.client.mergePatch(Node, { name: 'lab' }, { metadata: { labels: { hypervisor: value } } });
  }

  setSpec(spec) {
    return this.client.mergePatch(Vino, this.vino, { spec });
  }

  /** Waits until the Vino's current `Ready` has this status, and a message with all of `parts`. */
  reports(status, ...parts) {
    return eventually(async () => {
      const vino = await this.client.get(Vino, this.vino);
      expect(findCondition(vino.status?.conditions, 'Ready')).toEqual(
        expect.objectContaining({
          status,
          observedGeneration: vino.metadata.generation,
          message: expect.stringMatching(mentioning(...parts)),
        }),
      );
    });
  }

  ready() {
    return this.reports('True');
  }

  record() {
    return this.client.get(Hypervisor, { namespace: RUNTIME, name: 'lab' });
  }

  hostRef(vm) {
    return { namespace: RUNTIME, name: `${this.vino.namespace}-${this.vino.name}-lab-${vm}` };
  }

  host(vm) {
    return this.client.get(BareMetalHost, this.hostRef(vm));
  }

  async secret(name, key) {
    return secretValue(await this.client.get(Secret, { namespace: RUNTIME, name }), key);
  }

  vinoCa() {
    return eventually(() =>
      this.secret(`${this.vino.namespace}-${this.vino.name}-ca`, 'ca.crt').then((ca) => ca.toString()),
    );
  }

  /** The ready pod with the container `agent` or `libvirt`. */
  pod(container) {
    return eventually(async () => {
      const pods = (await this.client.list(Pod, { namespace: RUNTIME })).items.filter(
        ({ metadata, spec, status }) =>
          spec.containers[0].name === container &&
          !metadata.deletionTimestamp &&
          isTrue(status.conditions, 'Ready'),
      );
      expect(pods).toHaveLength(1);
      return pods[0];
    });
  }

  async inLibvirt(...command) {
    const { metadata } = await this.pod('libvirt');
    return (await this.lab.kubectl(['exec', '-n', RUNTIME, metadata.name, '--', ...command])).trim();
  }

  /** Sends a signal to the container `agent` or `libvirt`, and gives its pod. */
  kill(container, signal = 'SIGKILL') {
    return eventually(async () => {
      const pod = (await this.client.list(Pod, { namespace: RUNTIME })).items.find(
        ({ metadata, spec }) => spec.containers[0].name === container && !metadata.deletionTimestamp,
      );
      const { containerID } = pod.status.containerStatuses[0];
      await ctr('tasks', 'kill', `--signal=${signal}`, containerID.replace('containerd://', ''));
      return pod;
    });
  }

  /** Freezes it, so that it ends by SIGKILL when its pod is deleted. A pod that stayed would wait longer after each kill. */
  async killAndReplaceAgent() {
    const { metadata } = await this.kill('agent', 'SIGSTOP');
    await this.lab.kubectl(['delete', 'pod', '-n', RUNTIME, metadata.name, '--grace-period=1']);
  }

  /** What the agent has made on the node. */
  async leftovers() {
    const bridges = JSON.parse(await run('ip', '-json', 'link', 'show', 'type', 'bridge'));
    return {
      vms: readdirSync('/var/lib/vino/vms'),
      domains: readdirSync('/var/lib/vino/qemu').filter((name) => name.endsWith('.xml')),
      bridges: bridges.map(({ ifname }) => ifname).filter((name) => name && !['lab0', 'cni0'].includes(name)),
    };
  }

  async deleteVino() {
    await this.client.delete(Vino, this.vino);
    await eventually(async () => expect(await this.client.get(Vino, this.vino)).toBeUndefined());
    await eventually(async () =>
      expect((await this.client.list(Pod, { namespace: RUNTIME })).items).toEqual([]),
    );
    this.ca = undefined;
  }

  async domains() {
    return (await this.inLibvirt('virsh', 'list', '--all', '--name')).split('\n').filter(Boolean).sort();
  }

  /** With the credentials that metal3 would use now, and the Vino's CA, unless others are given. */
  async redfish(method, path, body, { login, origin = REDFISH, ca } = {}) {
    const stored = async () =>
      `admin:${await this.secret(`${this.hostRef('bios-0').name}-credentials`, 'password')}`;
    const dispatcher = new Agent({
      connect: { ca: ca ?? (this.ca ??= await this.vinoCa()) },
    });
    const reply = await request(`${origin}/redfish/v1${path}`, {
      method,
      dispatcher,
      headers: {
        authorization:
          login === '' ? undefined : `Basic ${Buffer.from(login ?? (await stored())).toString('base64')}`,
        'content-type': body && 'application/json',
      },
      body: JSON.stringify(body),
    });
    const answer = await reply.body.text();
    await dispatcher.close();
    return { status: reply.statusCode, ...(answer && JSON.parse(answer)) };
  }

  system(vm) {
    return this.redfish('GET', `/Systems/${vm}`);
  }

  async reset(vm, ResetType) {
    expect(await this.redfish('POST', `/Systems/${vm}/Actions/ComputerSystem.Reset`, { ResetType })).toEqual({
      status: 204,
    });
  }

  async bootFrom(vm, BootSourceOverrideTarget, BootSourceOverrideEnabled) {
    const Boot = { BootSourceOverrideTarget, BootSourceOverrideEnabled };
    expect(await this.redfish('PATCH', `/Systems/${vm}`, { Boot })).toEqual({ status: 204 });
  }

  /** Makes a change, and gives the match of `pattern` in what the VM then prints on its console. */
  async printsAfter(vm, change, pattern) {
    const file = `/var/lib/vino/vms/${vm}/console.log`;
    const start = existsSync(file) ? readFileSync(file).length : 0;
    await change();
    return eventually(async () => {
      const printed = stripVTControlCharacters(await text(createReadStream(file, { start })));
      expect(printed).toMatch(pattern);
      return pattern.exec(printed);
    });
  }

  /** Gives the guest that comes up after the change. */
  async guestAfter(vm, change) {
    const [, address] = await this.printsAfter(vm, change, /GUEST UP .*inet ([\d.]+)/);
    const guest = new Guest(address);
    await eventually(async () => expect(await guest.run('echo up')).toBe('up'));
    return guest;
  }
}

export class Guest {
  constructor(address) {
    this.address = address;
  }

  async run(command) {
    const socket = connect({
      port: GUEST_SHELL_PORT,
      host: this.address,
      signal: AbortSignal.timeout(60_000),
    });
    socket.write(`${command}; exit\n`);
    return (await text(socket)).trim();
  }

  /** For commands after which nothing answers. */
  send(command) {
    return this.run(`(sleep 1; ${command}) >/dev/null 2>&1 </dev/null & true`);
  }

  /** Pings five times a second during `work`, and expects an answer to each but the one under way at the end. */
  async answersThroughout(work) {
    const ping = spawn(join(nodeCache().guest, 'busybox'), ['ping', '-i', '0.2', this.address]);
    const output = text(ping.stdout);
    await work().finally(() => ping.kill('SIGINT'));
    const answered = [...(await output).matchAll(/seq=(\d+)/g)].map(([, number]) => Number(number));
    const [, sent] = /(\d+) packets transmitted/.exec(await output);
    expect(answered).toEqual(answered.map((_, index) => index));
    expect([answered.length > 0, Number(sent) - answered.length <= 1]).toEqual([true, true]);
  }
}
