import { collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Vms } from './vms';

export function createMetrics(vms: Vms) {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  new Gauge({
    name: 'plinth_vino_agent_vms',
    help: "The Vino's VMs on this node.",
    labelNames: ['power'],
    registers,
    collect() {
      const running = vms.ours.filter(({ isOn }) => isOn).length;
      this.set({ power: 'on' }, running);
      this.set({ power: 'off' }, vms.ours.length - running);
    },
  });
  const problems = new Gauge({
    name: 'plinth_vino_agent_problems',
    help: 'The problems that the last pass found.',
    registers,
  });
  const requests = new Histogram({
    name: 'plinth_vino_agent_redfish_request_seconds',
    help: 'The time of Redfish requests.',
    labelNames: ['method', 'code'],
    buckets: [0.001, 0.01, 0.1, 1, 10, 60],
    registers,
  });
  return { registry, problems, requests };
}
